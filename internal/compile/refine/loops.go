package refine

import (
	"slices"

	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/opt"
	"github.com/volley-hpc/volley/internal/compile/poly"
)

const (
	// The least trips and bytes to expect of a loop along a row if the launch sets its length, and the trips if the data does.
	rowTrips, rowBytes, raggedTrips = 128, 512, 16
	searchTrips                     = 32 // of a loop along a row that the data may end early
	// pieceBytes is how much of its row each lane loads at once, and wordBytes how much under a mask.
	pieceBytes, wordBytes               = 16, 4
	maxStretchedNodes, maxStretchedStep = 800, 4
	lineBytes                           = 64
)

// A rowAccess moves along a row that is its item's own, by so many bytes in each trip.
type rowAccess struct {
	*ir.Node
	step int
}

// innermostRowAccesses is rowAccesses for a loop that can be stretched.
func innermostRowAccesses(loop *ir.Node, polys poly.Reader, inputs ir.InputsOf) []rowAccess {
	if countLoops(loop.Body) > 0 {
		return nil
	}
	return rowAccesses(loop, polys, inputs, maxStretchedStep)
}

// rowAccesses returns those in a plain loop's own body. Steps of over so many elements, and over half a piece, do not count.
func rowAccesses(loop *ir.Node, polys poly.Reader, inputs ir.InputsOf, mostElements int64) []rowAccess {
	if c, plain := ir.Stepping(loop); plain {
		return alongRows(c, polys, inputs, mostElements)
	}
	return nil
}

// alongRows is rowAccesses for the loop of any counter.
func alongRows(c ir.Counter, polys poly.Reader, inputs ir.InputsOf, mostElements int64) (found []rowAccess) {
	loop := c.Param.Target
	inside := ir.RegionOf(loop)
	for _, n := range loop.Body {
		if n.Op != ir.Load && n.Op != ir.Store {
			continue
		}
		slope, rest := polys.Of(n.Args[0]).Split(c.Param)
		step, constant := slope.Constant()
		if step = max(step, -step); !constant || step < 1 || step > mostElements && step*int64(n.Accessed().Size()) > pieceBytes/2 || rest.Find(inside.Defines) != nil {
			continue
		}
		if inputs.Of(c.Start)&ir.FromData != 0 || slices.ContainsFunc(rest, func(t poly.Term) bool { return leaps(t, inputs) }) {
			found = append(found, rowAccess{n, int(step) * n.Accessed().Size()})
		}
	}
	return found
}

// leastStep returns 0 if there are no accesses.
func leastStep(accesses []rowAccess) (bytes int) {
	for _, a := range accesses {
		if bytes == 0 || a.step < bytes {
			bytes = a.step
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
	return hasOwnEnds(c, inputs)
}

func hasOwnEnds(c ir.Counter, inputs ir.InputsOf) bool {
	return (inputs.Of(c.Start)|inputs.Of(c.Limit))&(ir.FromX|ir.FromData) != 0
}

// markRows tells the cost model how long the loops along rows are.
func (r *round) markRows() {
	ir.Walk(r.Func.Body, func(n *ir.Node) {
		if q := r.quietTrip(n); q != nil && hasOwnEnds(q.Counter, r.inputs) {
			n.Trips, r.changed = quietTrips, true
		} else if step := leastStep(rowAccesses(n, r.polys, r.inputs, lineBytes)); step > 0 {
			if n.Trips, r.changed = max(rowTrips, rowBytes/step), true; isRagged(n, r.inputs) {
				n.Trips = raggedTrips
			}
		} else if s := r.searchOf(n); s != nil && !s.isRagged() {
			n.Trips, r.changed = searchTrips, true
		}
	})
}

// MaxStep bounds the steps of loads that vectors along a loop can make with shuffles.
const MaxStep = 8

// MaxTableEntries bounds a table that is looked up in registers.
const MaxTableEntries = 256

// A Step is how an access moves from one trip of a loop to the next.
type Step struct {
	Elements int64 // 0 for a lookup in a small table
	// Roams is set for a load whose place depends on more than the loop's counter and what lies outside.
	Roams bool
}

// Steps returns a plain loop's accesses, and how each moves. It fails unless vectors along the loop suit all that are not free to roam.
func Steps(c ir.Counter, polys poly.Reader, ranges opt.Ranges, free func(*ir.Node) bool) (accesses []*ir.Node, steps map[*ir.Node]Step, ok bool) {
	inside, steps := ir.RegionOf(c.Param.Target), map[*ir.Node]Step{}
	differs := differingByTrip(c)
	irregular := ir.Contains(c.Param.Target.Body, func(n *ir.Node) bool {
		if !n.Op.IsAccess() {
			return n.Op == ir.Loop && ir.Contains(n.Body, changesMemory)
		}
		slope, rest := polys.Of(n.Args[0]).Split(c.Param)
		step, constant := slope.Constant()
		roams := rest.Find(inside.Defines) != nil
		if accesses = append(accesses, n); !constant || rest.Find(func(atom *ir.Node) bool { return differs[atom] }) != nil {
			steps[n] = Step{Roams: true}
			if n.Op == ir.Accumulate && n.Accessed().IsInt() && len(slope) == 0 && rest.Find(func(atom *ir.Node) bool { return differs[atom] && !isWordOf(atom, c) }) == nil {
				return false
			}
			return !free(n) && (n.Op != ir.Load || !ranges.Of(n.Args[0]).Within(opt.Interval{Hi: MaxTableEntries - 1}))
		}
		steps[n], ok = Step{step, roams}, ok || step != 0
		return step < -1 || step > MaxStep || n.Op.IsWrite() && (roams || n.Op == ir.Atomic || step == 0 || step != 1 && n.Op != ir.Store)
	})
	return accesses, steps, ok && !irregular
}

// isWordOf reports whether n is a counter over a power of two that a gang's lanes fit in, as for a word of a bitmap.
func isWordOf(n *ir.Node, c ir.Counter) bool {
	if len(n.Args) != 2 || n.Args[0] != c.Param || n.Args[1].Op != ir.Const {
		return false
	}
	by := n.Args[1].Imm
	if n.Op == ir.Shr || n.Op == ir.ShrU {
		by = 1 << by
	} else if n.Op != ir.DivU {
		return false
	}
	return by >= opt.BitsAtOnce && by&(by-1) == 0
}

// differingByTrip returns the values of a loop that may not be the same in each trip. The counters of loops
// within are the same, if they start alike.
func differingByTrip(c ir.Counter) map[*ir.Node]bool {
	differs := map[*ir.Node]bool{}
	ir.Walk([]*ir.Node{c.Param.Target}, func(n *ir.Node) {
		differs[n] = slices.ContainsFunc(n.Args, func(arg *ir.Node) bool { return differs[arg] })
		for _, member := range slices.Concat(n.Params, n.Results) {
			differs[member] = true
		}
		if inner, plain := ir.Stepping(n); plain && n != c.Param.Target {
			differs[inner.Param] = differs[inner.Start]
		}
	})
	return differs
}

// isElementwise reports whether a plain loop carries nothing, checks nothing and keeps to slices, so that each item can run it in vectors.
func isElementwise(k *ir.Kernel, loop *ir.Node, polys poly.Reader, ranges opt.Ranges) bool {
	c, _ := ir.Stepping(loop)
	accesses, _, regular := Steps(c, polys, ranges, never)
	return regular && len(loop.Params) == 1 && !checks(loop) && !slices.ContainsFunc(accesses, func(n *ir.Node) bool { return k.Buffers[n.Imm].Space == ir.Private })
}

func never(*ir.Node) bool       { return false }
func isCheck(n *ir.Node) bool   { return n.Op == ir.Check }
func checks(loop *ir.Node) bool { return ir.Contains(loop.Body, isCheck) }

// onlyWalks reports whether a plain loop writes nothing and moves by single elements, so that its lanes can read ahead by themselves.
func onlyWalks(loop *ir.Node, polys poly.Reader) bool {
	c, _ := ir.Stepping(loop)
	return !ir.Contains(loop.Body, func(n *ir.Node) bool {
		if n.Op != ir.Load {
			return n.Op.ChangesMemory()
		}
		slope, _ := polys.Of(n.Args[0]).Split(c.Param)
		return len(slope) > 0 && len(slope.Plus(-1)) > 0
	})
}

// stretchRows has each trip of a loop along a row take several neighbouring elements, which one load can bring.
func stretchRows(k *ir.Kernel, f *ir.Func) *ir.Func {
	factors, polys, inputs, ranges := map[*ir.Node]int{}, poly.Reader{}, ir.InputsOf{}, opt.RangesOf(f)
	ir.Walk(f.Body, func(n *ir.Node) {
		step := leastStep(innermostRowAccesses(n, polys, inputs))
		if step == 0 || isElementwise(k, n, polys, ranges) && !isRagged(n, inputs) || (isRagged(n, inputs) || checks(n)) && onlyWalks(n, polys) {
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
