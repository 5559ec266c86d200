package speculate

import (
	"math"
	"slices"

	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/opt"
	"github.com/volley-hpc/volley/internal/compile/poly"
)

// borderWidth is the greatest constant that is taken for the width of a border.
// A larger one is taken for the size of a range.
const borderWidth = 16

// straighten guesses that an item is away from every border, so that indexes
// become polynomials and border tests vanish.
func (r *round) straighten(n *ir.Node) {
	switch {
	case n.Op.IsCompare():
		r.guardsOf[n] = slices.Clone(r.guards)
	case n.Op == ir.If:
		r.guessBranch(n)
	case n.Op == ir.Min && r.takesFromRest(n):
		rest, count, _ := r.sides(n)
		r.guessWinner(n, count, rest)
	case (n.Op == ir.Min || n.Op == ir.Max) && r.bounds[n] && !r.indexes[n] && !r.fixedInRow(n):
		r.unclampBound(n)
	case !r.indexes[n] || !n.Type.IsInt() || r.fixedInRow(n):
	case n.Op == ir.SignExt, n.Op == ir.ZeroExt:
		r.widen(n)
	case n.Op == ir.Min, n.Op == ir.Max:
		r.unclamp(n)
	case n.Op == ir.Rem, n.Op == ir.RemU, n.Op == ir.And:
		r.unwrap(n)
	case n.Op == ir.Select:
		r.guessSelect(n)
	case n.Op == ir.Add, n.Op == ir.Sub:
		r.rejoin(n)
	}
}

// rejoin puts a flat index together again: i/w*w + i%w is i.
func (r *round) rejoin(n *ir.Node) {
	p := r.polys.Of(n)
	remainder := p.Find(func(atom *ir.Node) bool { return (atom.Op == ir.Rem || atom.Op == ir.RemU) && atom.Type == n.Type })
	if remainder == nil {
		return
	}
	quotient := p.Find(func(atom *ir.Node) bool {
		return atom.Op == remainder.Op-ir.Rem+ir.Div && slices.Equal(atom.Args, remainder.Args)
	})
	if quotient == nil {
		return
	}
	slope, rest := p.Split(remainder)
	whole := r.polys.Of(remainder.Args[0]).Sub(r.polys.Of(remainder.Args[1]).Mul(poly.Atom(quotient)))
	if p = slope.Mul(whole).Add(rest); whole.Small() && p.Small() && p.Find(func(atom *ir.Node) bool { return atom == quotient }) == nil {
		r.replaceByPoly(n, p)
	}
}

// widen does 32-bit index arithmetic in 64 bits, where it is affine.
func (r *round) widen(n *ir.Node) {
	p, bounds := r.polys.Of(n.Args[0]), opt.Whole(ir.I32)
	if n.Op == ir.ZeroExt {
		bounds = opt.Interval{Hi: math.MaxUint32}
	}
	if n.Args[0].Type == ir.I32 && (n.Op == ir.ZeroExt || !isAtomOf(p, ir.I32)) && r.assume(nil, func(c *claim) { c.within(p, bounds) }) {
		r.replaceByPoly(n, p)
	}
}

// sides splits two operands into one that follows X and one that is the same for all items.
func (r *round) sides(n *ir.Node) (moving, fixed *ir.Node, ok bool) {
	moving, fixed = n.Args[0], n.Args[1]
	if r.inputs.Of(fixed) != 0 {
		moving, fixed = fixed, moving
	}
	return moving, fixed, fixed.Type.IsInt() && r.inputs.Of(fixed) == 0 && len(r.slope(moving)) > 0
}

func isBorderWidth(n *ir.Node) bool { return n.Op == ir.Const && n.Int() <= borderWidth }

// takesFromRest reports whether a Min is of a fixed count and of what is left of a slice, as in copy(row, a[it.X*n:]).
func (r *round) takesFromRest(n *ir.Node) bool {
	moving, _, ok := r.sides(n)
	if !ok {
		return false
	}
	slope := r.slope(moving)
	return slope[len(slope)-1].Coefficient < 0 && r.polys.Of(moving).Find(func(atom *ir.Node) bool { return atom.Op == ir.Len }) != nil
}

func (r *round) unclamp(n *ir.Node) {
	if moving, fixed, ok := r.sides(n); ok && (n.Op == ir.Max || !isBorderWidth(fixed)) {
		r.guessWinner(n, moving, fixed)
	}
}

// unclampBound takes a loop's end to follow the item if it is near it, as a window's are. The
// ends of a filter's taps, min(x, taps-1) and max(x-len(a)+1, 0), are usually fixed.
func (r *round) unclampBound(n *ir.Node) {
	moving, fixed, ok := r.sides(n)
	if !ok {
		return
	}
	_, rest := r.polys.Of(moving).Split(r.x)
	if len(rest) == 0 || rest.Find(func(atom *ir.Node) bool { return atom.Op == ir.Len || atom.Op == ir.Size }) != nil {
		r.guessWinner(n, fixed, moving)
	} else {
		r.unclamp(n)
	}
}

// guessWinner guesses which operand a Min or a Max gives.
func (r *round) guessWinner(n, winner, loser *ir.Node) {
	less, greater := winner, loser
	if n.Op == ir.Max {
		less, greater = loser, winner
	}
	if r.assume(nil, func(c *claim) { c.compares(ir.Le, less, greater, true) }) {
		r.replace(n, winner)
	}
}

// unwrap handles a periodic neighbour: (x+1) % n, (x-1+n) % n or (x+1) & (n-1). A bare x % n more
// likely splits a flat index, and a short mask picks from a table, so those are left.
func (r *round) unwrap(n *ir.Node) {
	moving, period, ok := r.sides(n)
	isMask := n.Op == ir.And
	if !ok || !isMask && moving != n.Args[0] || isBorderWidth(period) || r.inputs.Of(moving)&(ir.FromY|ir.FromZ) != 0 ||
		isMask && period.Op == ir.Const && (period.Int() <= math.MaxUint8 || period.Imm&(period.Imm+1) != 0) {
		return
	}
	whole, modulus := r.polys.Of(moving), r.polys.Of(period)
	if slope, rest := whole.Split(r.x); len(rest) == 0 || len(slope.Plus(-1)) > 0 {
		return
	}
	if isMask {
		modulus = modulus.Plus(1)
	}
	p := whole
	_, offset := whole.Offset()
	if shorter := whole.Sub(modulus); len(shorter.Plus(-offset)) < len(whole.Plus(-offset)) && period.Op != ir.Const ||
		period.Op == ir.Const && offset > period.Int()/2 {
		p = shorter
	}
	if r.assume(nil, func(c *claim) {
		c.fits(whole, n.Type)
		c.fits(modulus, n.Type)
		c.atLeast(p, nil)
		c.atLeast(modulus, p.Plus(1))
	}) {
		if isMask {
			r.interior.requireMask(period)
		}
		r.replaceByPoly(n, p)
	}
}

// guessBranch takes the arm with much more work for the usual one.
func (r *round) guessBranch(n *ir.Node) {
	if exit, _, ok := ir.Exits(n); r.tests[n] || ok && exit.Target.Op == ir.Loop {
		return
	}
	weight := func(arm []*ir.Node) int {
		if last := ir.Last(arm); last.Target == n && r.leavesEarly(n) {
			return ir.Count(arm) + r.after[n]
		}
		return ir.Count(arm)
	}
	if then, otherwise := weight(n.Body), weight(n.Else); max(then, otherwise) >= 2*min(then, otherwise) {
		ir.Conjuncts(n.Args[0], then > otherwise, func(cond *ir.Node, value bool) {
			if inputs := r.inputs.Of(cond); inputs&ir.FromY != 0 && r.fixedInRow(cond) && cond.Op.IsCompare() && !slices.ContainsFunc(cond.Args, r.isCyclic) {
				r.guessRow(cond, value)
			} else {
				r.guessComparison(cond, &value)
			}
		})
	}
	r.guessEach(n.Args[0], map[*ir.Node]bool{})
}

// isCyclic reports whether a value comes round again and again, like a row's parity, so that none is usual.
func (r *round) isCyclic(n *ir.Node) bool {
	return n.Type.IsInt() && r.polys.Of(n).Find(func(atom *ir.Node) bool {
		return atom.Op == ir.Rem || atom.Op == ir.RemU || atom.Op == ir.And || atom.Op == ir.Xor
	}) != nil
}

// guessRow decides a comparison that is fixed for a row. The usual row is no particular one, and lies
// between the borders. Where it can, it claims an inequality, which keeps the interior convex.
func (r *round) guessRow(cond *ir.Node, value bool) {
	op, a, b, holds := cond.Op, cond.Args[0], cond.Args[1], value
	if op == ir.Eq || op == ir.Ne {
		row, fixed := a, b
		if r.inputs.Of(fixed) != 0 {
			row, fixed = fixed, row
		}
		value, holds = op == ir.Ne, true
		switch _, offset := ir.SplitOffset(fixed); {
		case row.Op != ir.Item || r.inputs.Of(fixed) != 0:
		case isBorderWidth(fixed):
			op, a, b = ir.Lt, fixed, row
		case offset < 0:
			op, a, b = ir.Lt, row, fixed
		}
	}
	r.decide(cond, value, func() bool {
		if op == ir.Eq || op == ir.Ne || !a.Type.IsInt() || op >= ir.LtU || !r.assume(nil, func(c *claim) { c.compares(op, a, b, holds) }) {
			r.interior.requireThat(nil, condition{cond, value})
		}
		return true
	})
}

func (r *round) leavesEarly(n *ir.Node) bool {
	return ir.Last(n.Body).Target != n || ir.Last(n.Else).Target != n
}

// guessSelect takes the operand that the condition tests for the usual one.
func (r *round) guessSelect(n *ir.Node) {
	if cond := n.Args[0]; cond.Op.IsCompare() {
		if moving, _, ok := r.sides(cond); ok {
			isTested := func(arm *ir.Node) bool { return len(r.polys.Of(arm).Sub(r.polys.Of(moving))) == 0 }
			if value := isTested(n.Args[1]); value || isTested(n.Args[2]) {
				r.guessComparison(cond, &value)
			}
		}
	}
	r.guessEach(n.Args[0], map[*ir.Node]bool{})
}

// guessEach guesses, with no hint, the comparisons that a condition is made of.
func (r *round) guessEach(cond *ir.Node, seen map[*ir.Node]bool) {
	if seen[cond] {
		return
	}
	seen[cond] = true
	r.guessComparison(cond, nil)
	if cond.Op == ir.And || cond.Op == ir.Or || cond.Op == ir.Not {
		for _, arg := range cond.Args {
			r.guessEach(arg, seen)
		}
	}
}

// guessComparison decides a test of X against a border. The usual item is above a
// small constant and below anything that looks like a size; otherwise the hint decides.
func (r *round) guessComparison(cond *ir.Node, hint *bool) {
	if !cond.Op.IsCompare() {
		return
	}
	moving, fixed, ok := r.sides(cond)
	if !ok {
		return
	}
	equality, op := cond.Op == ir.Eq || cond.Op == ir.Ne, cond.Op
	slope := r.slope(moving)
	rising := slope[len(slope)-1].Coefficient > 0
	_, offset := r.polys.Of(moving).Sub(r.polys.Of(fixed)).Offset()
	holdsBelow := moving == cond.Args[0]
	var below bool
	switch {
	case equality && r.polys.Of(moving).Find(func(atom *ir.Node) bool { return r.counters[atom].Test != nil }) != nil:
		return
	case isBorderWidth(fixed) && (rising || equality):
	case equality:
		below = true
	case hint != nil:
		below = *hint == holdsBelow
	case rising && (offset != 0 && fixed.Op != ir.Const || fixed.Op == ir.Len || fixed.Op == ir.Size):
		below = true
	default:
		return
	}
	a, b, value := cond.Args[0], cond.Args[1], below == holdsBelow
	outcome := value
	if equality {
		op, a, b, value, outcome = ir.Lt, fixed, moving, true, cond.Op == ir.Ne
		if below {
			a, b = b, a
		}
	}
	r.decide(cond, outcome, func() bool {
		defer func(guards []ir.Guard) { r.guards = guards }(r.guards)
		r.guards = r.guardsOf[cond]
		return r.assume(nil, func(c *claim) { c.compares(op, a, b, value) })
	})
}

// decide makes cond a constant, unless it is one already or assume fails.
func (r *round) decide(cond *ir.Node, value bool, assume func() bool) {
	if r.changes[cond] == nil && assume() {
		r.changes[cond] = func() *ir.Node { return r.rewriter.Bool(value) }
	}
}

// lookThrough reads the extension of a counter as the counter.
func (r *round) lookThrough(n *ir.Node) {
	if n.Op == ir.SignExt && n.Args[0].Op == ir.Param {
		r.polys[n] = poly.Atom(n.Args[0])
	}
}
