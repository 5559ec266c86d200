package refine

import (
	"slices"

	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/opt"
	"github.com/volley-hpc/volley/internal/compile/poly"
)

// A loop that folds one row after another into the same place, as a sparse product does, waits for memory between them. So several
// of its trips share one pass along the place. They make all their checks first, and if one would fail the loop as written takes over.

// jamFolds returns f with one such loop so changed, or nil. Its items must run one at a time.
func jamFolds(k *ir.Kernel, f *ir.Func) *ir.Func {
	fold := findFold(f, 1)
	if fold == nil || ir.Count(fold.loop.Body) > maxJammedNodes || findFold(f, jammedTrips) != nil { // the last could be taken for the stretched one
		return nil
	}
	if _, plain := ir.Stepping(fold.loop); !plain {
		return nil
	}
	stretched := opt.Stretch(f, map[*ir.Node]int{fold.loop: jammedTrips})
	if jammed := apply(k, stretched, (*round).joinPasses); jammed != stretched {
		return apply(k, jammed, (*round).delayStores)
	}
	return nil
}

// A rowFold is a counted loop whose inner loops pass along one row, with the same fixed ends. Each of their trips may touch
// its own element of the row, and nothing else touches that buffer. All else only loads, checks and computes.
type rowFold struct {
	ir.Counter
	loop   *ir.Node
	passes []ir.Counter
	buffer uint64
}

// findFold returns the last that has so many passes and counts in such steps, or nil.
func findFold(f *ir.Func, passes int) (found *rowFold) {
	polys, ranges := poly.Reader{}, opt.RangesOf(f)
	ir.Walk(f.Body, func(n *ir.Node) {
		if n.Op != ir.Loop {
			return
		}
		for _, c := range ir.Counters(n) {
			fold := &rowFold{Counter: c, loop: n}
			if c.Step == int64(passes) && c.IsOnlyWayOut() && fold.findPasses(polys, ranges) && len(fold.passes) == passes && fold.findRow(polys) {
				found = fold
			}
		}
	})
	return found
}

func (f *rowFold) findPasses(polys poly.Reader, ranges opt.Ranges) bool {
	inside := ir.RegionOf(f.loop)
	return !slices.ContainsFunc(slices.Concat(f.Parts()), func(n *ir.Node) bool {
		pass, plain := ir.Stepping(n)
		if !plain {
			return !n.Op.IsPure() && n.Op != ir.Load && !faults(n)
		}
		f.passes = append(f.passes, pass)
		_, _, regular := Steps(pass, polys, ranges, never)
		return !regular || len(n.Params) > 1 || len(n.Results) > 0 || countLoops(n.Body) > 0 || inside.Defines(pass.Start) || inside.Defines(pass.Limit) ||
			!sameValue(pass.Start, f.passes[0].Start) || !sameValue(pass.Limit, f.passes[0].Limit)
	})
}

func (f *rowFold) findRow(polys poly.Reader) bool {
	var write *ir.Node
	inside, starts := ir.RegionOf(f.loop), map[*ir.Node]poly.Poly{}
	for _, pass := range f.passes {
		ir.Walk(pass.Param.Target.Body, func(n *ir.Node) {
			if !n.Op.IsAccess() {
				return
			}
			if step, start := polys.Of(n.Args[0]).Split(pass.Param); len(step.Plus(-1)) == 0 && start.Find(inside.Defines) == nil {
				starts[n] = start
			}
			if isPlainWrite(n) {
				write, f.buffer = n, n.Imm
			}
		})
	}
	return write != nil && !ir.Contains(f.loop.Body, func(n *ir.Node) bool {
		if n.Op != ir.Load && !isPlainWrite(n) || n.Imm != f.buffer {
			return n.Op.ChangesMemory()
		}
		start, along := starts[n]
		return !along || len(start.Sub(starts[write])) > 0 || n.Accessed() != write.Accessed()
	})
}

// joinPasses makes one of the passes of a stretched fold, at its end.
func (r *round) joinPasses() {
	fold, apart := findFold(r.Func, jammedTrips), r.newSeparation()
	if fold == nil || ir.Contains(fold.loop.Body, func(n *ir.Node) bool {
		return n.Op == ir.Load && n.Imm != fold.buffer && !apart.wholly(n.Imm, fold.buffer)
	}) {
		return
	}
	c := fold.Counter
	head, rest := c.Parts()
	exit, _, _ := ir.Exits(c.Test)
	body := r.Builder.Body(func() {
		for _, n := range rest {
			switch pass, isPass := ir.Stepping(n); {
			case n.Op == ir.Check:
				r.leaveUnless(n.Args[0], fold.loop, exit.Args)
			case !isPass:
				r.Append(n)
			default:
				if passes := apart.takeChecks(pass); passes != nil {
					r.leaveUnless(passes, fold.loop, exit.Args)
				}
			}
		}
	})
	first, joined := fold.passes[0], fuser{separation: apart}
	for _, pass := range fold.passes[1:] {
		joined.join(first, pass)
	}
	fold.loop.Body = slices.Concat(head, []*ir.Node{c.Test}, body, []*ir.Node{first.Param.Target, ir.Last(fold.loop.Body)})
	inside := ir.RegionOf(fold.loop)
	r.updateInPlace(func(n *ir.Node) bool { return inside[n] })
	apart.guessApart()
	r.changed = !checks(first.Param.Target)
}

// leaveUnless appends a way out of a loop.
func (r *round) leaveUnless(cond, loop *ir.Node, results []*ir.Node) {
	test := r.Construct(ir.If, cond)
	test.Body = r.Builder.Body(func() { r.Exit(ir.Break, test) })
	test.Else = r.Builder.Body(func() { r.Exit(ir.Break, loop, slices.Clone(results)...) })
}
