package speculate

import (
	"math"
	"slices"

	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/opt"
	"github.com/volley-hpc/volley/internal/compile/poly"
)

// prove guesses that checks pass and that coordinates are small.
func (r *round) prove(n *ir.Node) {
	switch {
	case n.Op == ir.Check:
		r.dropCheck(n)
	case n.Op == ir.Load:
		r.markSafe(n)
	case n.Op == ir.IntToFloat, n.Op == ir.UintToFloat, n.Op >= ir.Div && n.Op <= ir.RemU:
		r.shorten(n)
	}
}

// conditions returns those of the guards in hand that are fixed for a row, and the tests of a window's rows. If
// another depends on X or a counter alone, it is probably there to keep an index
// in bounds, and a guess that ignored it would fail everywhere: then ok is false.
func (r *round) conditions() (given []condition, tests []rowTest, ok bool) {
	ok = true
	for _, g := range r.guards {
		if g.If == nil || r.tests[g.If] {
			continue
		}
		ir.Conjuncts(g.If.Args[0], g.Value, func(cond *ir.Node, value bool) {
			if r.fixedInRow(cond) {
				given = append(given, condition{cond, value})
			} else if t, isTest := r.rowTestOf(cond, value); isTest {
				tests = append(tests, t)
			} else if r.inputs.Of(cond)&ir.FromData == 0 && !r.isIrregular(cond) && !r.isDiagonal(cond) {
				ok = false
			}
		})
	}
	return given, tests, ok
}

// isDiagonal reports whether a comparison is of X with Y, as for half of a symmetric matrix.
func (r *round) isDiagonal(cond *ir.Node) bool {
	if !cond.Op.IsCompare() {
		return false
	}
	a, b := r.inputs.Of(cond.Args[0]), r.inputs.Of(cond.Args[1])
	return min(a, b) == ir.FromX && max(a, b) == ir.FromY
}

// isIrregular reports whether a comparison is of something other than polynomials.
func (r *round) isIrregular(cond *ir.Node) bool {
	return cond.Op.IsCompare() && slices.ContainsFunc(cond.Args, func(side *ir.Node) bool {
		return !side.Type.IsInt() || r.polys.Of(side).Find(func(atom *ir.Node) bool { return atom.Op != ir.Param && r.movesApartFromX(atom) }) != nil
	})
}

func (r *round) dropCheck(n *ir.Node) {
	given, tests, ok := r.conditions()
	switch cond := n.Args[0]; {
	case !ok || cond.Op == ir.Const:
		return
	case (cond.Op == ir.LtU || cond.Op == ir.LeU) && r.inputs.Of(cond)&^ir.FromZ != 0 && // an inequality keeps the interior convex
		r.assume(given, func(c *claim) {
			c.rowTests = tests
			c.compares(cond.Op, cond.Args[0], cond.Args[1], true)
		}):
	case r.fixedInRow(cond):
		r.interior.requireThat(given, condition{cond, true})
	default:
		return
	}
	r.changes[n] = func() *ir.Node { return n }
}

// markSafe frees a load that only some items make from its mask, which lets the
// branch around it become a Select. It also lets a load leave a loop.
func (r *round) markSafe(n *ir.Node) {
	gains := slices.ContainsFunc(r.guards, func(g ir.Guard) bool {
		if r.tests[g.If] && (r.escapes[g.If] || r.inputs.Of(n.Args[0])&(ir.FromLoop|ir.FromData) == 0) {
			return true
		}
		return g.If == nil || r.inputs.Of(g.If.Args[0])&(ir.FromX|ir.FromData) != 0 || r.kernel.OfGroups && !r.tests[g.If]
	})
	if given, tests, ok := r.conditions(); !gains || !ok || len(given)+len(tests) > 0 {
		return
	}
	index, buffer := r.polys.Of(n.Args[0]), r.kernel.Buffers[n.Imm]
	length := poly.Const(int64(buffer.Count))
	if buffer.Space == ir.Global {
		length = r.interior.length(n.Imm)
	}
	byLane := ir.FromX | ir.FromY
	if r.kernel.OfGroups {
		byLane |= ir.FromLoop // a group's items are the trips of a loop
	}
	if r.assume(nil, func(c *claim) {
		c.plain = true
		c.atLeast(index, nil)
		c.atLeast(length.Mul(poly.Const(int64(buffer.ElemSize/n.Type.Size()))), index.Plus(1))
		for atom := range c.ends { // an item that has left its loop would count on past its limit
			counter := r.counters[atom]
			c.failed = c.failed || (r.inputs.Of(counter.Start)|r.inputs.Of(counter.Limit))&byLane != 0
		}
	}) {
		r.changes[n] = func() *ir.Node {
			load := r.rewriter.Load(n.Type, int(n.Imm), r.rewriter.Copy(n.Args[0]))
			load.Safe = true
			return load
		}
	}
}

// shorten does a division or a conversion of coordinates in 32 bits, which
// vectors do far better than 64.
func (r *round) shorten(n *ir.Node) {
	if n.Args[0].Type != ir.I64 || r.inputs.Of(n)&(ir.FromX|ir.FromData) == 0 {
		return
	}
	short := opt.Interval{Lo: -math.MaxInt32, Hi: math.MaxInt32}
	if n.Op != ir.IntToFloat && n.Op != ir.Div && n.Op != ir.Rem {
		short.Lo = 0
	}
	guessed := map[*ir.Node]opt.Interval{}
	if !r.assume(nil, func(c *claim) {
		for i, arg := range n.Args {
			if r.ranges.Of(arg).Within(opt.Whole(ir.I32)) {
				continue
			}
			p, bounds := r.polys.Of(arg), short
			isWidth := i == 1 && r.inputs.Of(arg) == 0
			if n.Op != ir.IntToFloat && (isWidth || !slices.ContainsFunc(p, func(t poly.Term) bool { return t.Coefficient < 0 })) {
				bounds.Lo = 0
			}
			c.within(p, bounds)
			c.failed = c.failed || arg.Op == ir.Const
			guessed[arg] = bounds
		}
	}) || len(guessed) == 0 {
		return
	}
	r.changes[n] = func() *ir.Node {
		b := r.rewriter
		var args []*ir.Node
		for _, arg := range n.Args {
			v := b.Copy(arg)
			if bounds, ok := guessed[arg]; ok {
				v = b.Op(ir.Within, v, b.Int(ir.I64, bounds.Lo), b.Int(ir.I64, bounds.Hi))
			}
			args = append(args, v)
		}
		return b.Make(n.Op, n.Type, args...)
	}
}
