package refine

import (
	"slices"

	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/opt"
	"github.com/volley-hpc/volley/internal/compile/poly"
)

const (
	// The trips to expect of a loop along a row, if the launch sets its length and if the data does.
	rowTrips, raggedTrips = 128, 16
	// pieceBytes is how much of its row each lane loads at once, and wordBytes how much under a mask.
	pieceBytes, wordBytes = 16, 4
	maxStretchedNodes     = 800
)

// rowStep returns the bytes by which an innermost loop moves along a row that is its item's own, or else 0.
func rowStep(loop *ir.Node, polys poly.Reader, inputs ir.InputsOf) (bytes int) {
	c, plain := ir.Stepping(loop)
	if !plain || ir.Contains(loop.Body, func(n *ir.Node) bool { return n.Op == ir.Loop }) {
		return 0
	}
	inside := nodesOf(loop)
	for _, n := range loop.Body {
		if n.Op != ir.Load && n.Op != ir.Store {
			continue
		}
		slope, rest := polys.Of(n.Args[0]).Split(c.Param)
		step, constant := slope.Constant()
		if !constant || step < 1 || step > 4 || rest.Find(func(atom *ir.Node) bool { return inside[atom] || inside[atom.Target] }) != nil {
			continue
		}
		if (inputs.Of(c.Start)&ir.FromData != 0 || slices.ContainsFunc(rest, func(t poly.Term) bool { return leaps(t, inputs) })) &&
			(bytes == 0 || int(step)*n.Accessed().Size() < bytes) {
			bytes = int(step) * n.Accessed().Size()
		}
	}
	return bytes
}

// leaps reports whether a term of an index puts neighbouring items far apart.
func leaps(t poly.Term, inputs ir.InputsOf) bool {
	return slices.ContainsFunc(t.Factors, func(atom *ir.Node) bool {
		if atom.Op == ir.Item && atom.Imm == 0 {
			return len(t.Factors) > 1 || t.Coefficient > 4 || t.Coefficient < -4
		}
		return inputs.Of(atom)&ir.FromX != 0
	})
}

func isRagged(loop *ir.Node, inputs ir.InputsOf) bool {
	c, _ := ir.Stepping(loop)
	return (inputs.Of(c.Start)|inputs.Of(c.Limit))&(ir.FromX|ir.FromData) != 0
}

// markRows tells the cost model how long the loops along rows are.
func (r *round) markRows() {
	ir.Walk(r.Func.Body, func(n *ir.Node) {
		if rowStep(n, r.polys, r.inputs) > 0 {
			if n.Trips, r.changed = rowTrips, true; isRagged(n, r.inputs) {
				n.Trips = raggedTrips
			}
		}
	})
}

// MaxStep bounds the steps of loads that vectors along a loop can make with shuffles.
const MaxStep = 8

// Steps returns a plain loop's accesses, and by how many elements each moves in a trip. It fails unless
// vectors along the loop suit them all.
func Steps(c ir.Counter, polys poly.Reader) (accesses []*ir.Node, steps map[*ir.Node]int64, ok bool) {
	inside, steps := nodesOf(c.Param.Target), map[*ir.Node]int64{}
	irregular := ir.Contains(c.Param.Target.Body, func(n *ir.Node) bool {
		if !n.Op.IsAccess() {
			return false
		}
		slope, rest := polys.Of(n.Args[0]).Split(c.Param)
		step, constant := slope.Constant()
		steps[n], accesses, ok = step, append(accesses, n), ok || step != 0
		return !constant || step < -1 || step > MaxStep || n.Op.IsWrite() && (n.Op == ir.Atomic || step != 1) ||
			rest.Find(func(atom *ir.Node) bool { return inside[atom] || inside[atom.Target] }) != nil
	})
	return accesses, steps, ok && !irregular
}

// isElementwise reports whether a plain loop carries nothing and checks nothing, so that each item can run it in vectors.
func isElementwise(loop *ir.Node, polys poly.Reader) bool {
	c, _ := ir.Stepping(loop)
	_, _, regular := Steps(c, polys)
	return regular && len(loop.Params) == 1 && !ir.Contains(loop.Body, func(n *ir.Node) bool { return n.Op == ir.Check })
}

// stretchRows has each trip of a loop along a row take several neighbouring elements, which one load can bring.
func stretchRows(f *ir.Func) *ir.Func {
	factors, polys, inputs := map[*ir.Node]int{}, poly.Reader{}, ir.InputsOf{}
	ir.Walk(f.Body, func(n *ir.Node) {
		step := rowStep(n, polys, inputs)
		if step == 0 || isElementwise(n, polys) && !isRagged(n, inputs) {
			return
		}
		for _, bytes := range []int{wordBytes, pieceBytes} {
			factor := bytes / min(step&-step, bytes)
			if factor > 1 && factor*ir.Count(n.Body) <= maxStretchedNodes && (bytes == wordBytes || !isRagged(n, inputs)) {
				factors[n] = factor
			}
		}
	})
	if len(factors) == 0 {
		return f
	}
	return opt.Stretch(f, factors)
}

// widenCounters counts in 64 bits where a narrower counter would be extended in every trip.
func (r *round) widenCounters() {
	r.rebuild(func(loop *ir.Node, _ bool) bool {
		c, plain := ir.Stepping(loop)
		if !plain || c.Param.Type == ir.I64 {
			return true
		}
		var wide *ir.Node
		ir.Walk(loop.Body, func(n *ir.Node) {
			if n.Op == ir.SignExt && n.Type == ir.I64 && n.Args[0] == c.Param {
				if wide == nil {
					wide = r.AddLoopParam(loop, r.Convert(ir.SignExt, ir.I64, c.Start))
				}
				r.same[n], r.changed = wide, true
			}
		})
		if wide == nil {
			return true
		}
		limit, next := r.Convert(ir.SignExt, ir.I64, c.Limit), ir.Last(loop.Body)
		_, leaves, _ := ir.Exits(c.Test)
		loop.Body = slices.Concat(r.Builder.Body(func() {
			if c.Test.Args[0] = r.Op(ir.Lt, wide, limit); leaves {
				c.Test.Args[0] = r.Op(ir.Le, limit, wide)
			}
			next.Args = append(next.Args, r.with(ir.Add, wide, 1))
		}), loop.Body)
		return true
	})
}

// countFromZero gives all items one counter in a loop over a window, whose ends move a little, and alike, from item to item.
func (r *round) countFromZero() {
	followsX := func(n *ir.Node) bool { return r.inputs.Of(n)&(ir.FromX|ir.FromData) != 0 }
	r.rebuild(func(loop *ir.Node, early bool) bool {
		if loop.Op != ir.Loop || !early {
			return true
		}
		for _, c := range ir.Counters(loop) {
			length := r.polys.Of(c.Limit).Sub(r.polys.Of(c.Start))
			if c.Param.Type != ir.I64 || c.Offset != 0 || max(c.Step, -c.Step) > maxPart || !followsX(c.Start) || length.Find(followsX) != nil ||
				slices.ContainsFunc(r.polys.Of(c.Start), func(t poly.Term) bool { return leaps(t, r.inputs) }) {
				continue
			}
			limit := length.Build(r, func(atom *ir.Node) *ir.Node { return atom })
			r.guessSmall(c.Start, r.Int(ir.I64, farFromWrapping))
			r.guessSmall(limit, r.Int(ir.I64, farFromWrapping))
			count, next := r.AddLoopParam(loop, r.Int(ir.I64, 0)), ir.Last(loop.Body)
			retest(c, count, limit)
			loop.Body = slices.Concat(r.Builder.Body(func() {
				r.same[c.Param] = r.Op(ir.Add, c.Start, count)
				next.Args = append(next.Args, r.with(ir.Add, count, c.Step))
			}), loop.Body)
			break
		}
		return true
	})
}

// retest has a loop compare another value with another limit, wherever it compares a counter with its own.
func retest(c ir.Counter, value, limit *ir.Node) {
	ir.Walk(c.Param.Target.Body, func(n *ir.Node) {
		if at := slices.Index(n.Args, c.Limit); at >= 0 && (n.Op == ir.Lt || n.Op == ir.Le) && n.Args[1-at] == c.Param {
			n.Args[at], n.Args[1-at] = limit, value
		}
	})
}
