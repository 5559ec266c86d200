package refine

import (
	"slices"

	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/opt"
	"github.com/volley-hpc/volley/internal/compile/poly"
)

// A loop along an item's own row pays for transposing the row, and waits for its sum. Loops that run as one
// share the first cost and overlap the second. They may be written one after another, or be trips of an outer loop.

const (
	jammedTrips, maxJammedNodes = 4, 80
	maxFusedParams              = 9
	maxFusions                  = 24
)

// fuseRows fuses what it can, and then the trips of each loop that keeps going along one row, as to compare it with several others.
func fuseRows(k *ir.Kernel, f *ir.Func) *ir.Func {
	f = fused(k, f)
	var outer []*ir.Node
	polys, inputs := poly.Reader{}, ir.InputsOf{}
	ir.Walk(f.Body, func(n *ir.Node) {
		if rereadsRow(n, polys, inputs) {
			outer = append(outer, n)
		}
	})
	if len(outer) == 0 {
		return f
	}
	loop := ir.Last(outer)
	if jammed := fused(k, opt.Stretch(f, map[*ir.Node]int{loop: jammedTrips})); countLoops(jammed.Body) <= countLoops(f.Body)+1+countLoops(loop.Body) {
		return jammed
	}
	return f
}

func countLoops(body []*ir.Node) (count int) {
	ir.Walk(body, func(n *ir.Node) {
		if n.Op == ir.Loop {
			count++
		}
	})
	return count
}

// rereadsRow reports whether every trip of a small loop has an inner loop go along the same row.
func rereadsRow(loop *ir.Node, polys poly.Reader, inputs ir.InputsOf) bool {
	c, plain := ir.Stepping(loop)
	if !plain || isRagged(loop, inputs) || ir.Count(loop.Body) > maxJammedNodes {
		return false
	}
	return ir.Contains(loop.Body, func(inner *ir.Node) bool {
		return slices.ContainsFunc(innermostRowAccesses(inner, polys, inputs), func(a rowAccess) bool {
			return a.Op == ir.Load && polys.Of(a.Args[0]).Find(func(atom *ir.Node) bool { return atom == c.Param }) == nil
		})
	})
}

// fused returns f with its loops along rows joined, two at a time.
func fused(k *ir.Kernel, f *ir.Func) *ir.Func {
	for i := 0; i < maxFusions && countLoops(f.Body) > 1; i++ {
		next := apply(k, f, (*round).fusePairs)
		if next == f {
			break
		}
		f = next
	}
	return f
}

// fusePairs fuses at most one pair of loops in each body.
func (r *round) fusePairs() {
	f := fuser{separation: r.newSeparation(), early: r.earlyNodes()}
	r.Func.Body = f.region(r.Func.Body)
	f.guessApart()
}

type fuser struct {
	separation
	early map[*ir.Node]bool
}

func (f *fuser) region(body []*ir.Node) []*ir.Node {
	for i, first := range body {
		a, ok := f.fusible(first)
		for j := i + 1; ok && j < len(body); j++ {
			b, ok := f.fusible(body[j])
			if !ok || !sameValue(a.Start, b.Start) || !sameValue(a.Limit, b.Limit) || len(first.Params)+len(body[j].Params) > maxFusedParams+1 {
				continue
			}
			if before, after, ok := f.divide(first, body[i+1:j], body[j]); ok {
				f.join(a, b)
				return slices.Concat(body[:i], before, []*ir.Node{first}, after, body[j+1:])
			}
		}
	}
	for _, n := range body {
		n.Body, n.Else = f.region(n.Body), f.region(n.Else)
	}
	return body
}

func sameValue(a, b *ir.Node) bool {
	return a == b || a.Op.IsLeaf() && a.Op == b.Op && a.Type == b.Type && a.Imm == b.Imm
}

// fusible returns the counter of a plain loop that only reads, and is or has a loop along a row.
func (f *fuser) fusible(n *ir.Node) (ir.Counter, bool) {
	c, plain := ir.Stepping(n)
	return c, plain && !ir.Contains(n.Body, changesMemory) &&
		ir.Contains([]*ir.Node{n}, func(n *ir.Node) bool { return innermostRowAccesses(n, f.polys, f.inputs) != nil })
}

// divide parts the nodes between two loops into those that can come before both, and the writes and users of the first, which can follow both.
func (f *fuser) divide(first *ir.Node, between []*ir.Node, second *ir.Node) (before, after []*ir.Node, ok bool) {
	late, trial := ir.RegionOf(first), f.trial()
	var writes []*ir.Node
	for _, n := range append(slices.Clone(between), second) {
		whole := []*ir.Node{n}
		waits := ir.Contains(whole, func(n *ir.Node) bool {
			return n.Op.ChangesMemory() || slices.ContainsFunc(n.Args, late.Defines)
		})
		if ir.Escapes(whole) || waits && n == second || ir.Contains(whole, func(n *ir.Node) bool {
			if n.Op == ir.Store || n.Op == ir.Accumulate {
				writes = append(writes, n)
				return false
			}
			return waits && (n.Op == ir.Check || n.Op.ChangesMemory()) || !waits && !trial.passes(n, writes)
		}) {
			return nil, nil, false
		}
		if waits {
			late[n], after = true, append(after, n)
		} else {
			before = append(before, n)
		}
	}
	if checks(first) && ir.Contains(before, mayNotEnd) {
		return nil, nil, false
	}
	if checks(first) && ir.Contains(before, faults) { // which fault comes first is left to the fast function
		if !f.early[first] {
			return nil, nil, false
		}
		ir.Walk(before, func(n *ir.Node) {
			if n.Op == ir.Check {
				n.MakeRetry()
			}
		})
	}
	f.separation = trial
	return before[:len(before)-1], after, true
}

// faults reports whether n is a check that is no guess.
func faults(n *ir.Node) bool { return n.Op == ir.Check && !n.IsRetry() }

func mayNotEnd(n *ir.Node) bool {
	_, plain := ir.Stepping(n)
	return n.Op == ir.Loop && !plain
}

// join moves all that b's loop does into a's.
func (f *fuser) join(a, b ir.Counter) {
	first, second := a.Param.Target, b.Param.Target
	next := ir.Last(first.Body)
	for i, param := range second.Params {
		if f.same[param] = a.Param; param != b.Param {
			f.same[param], next.Args = f.AddLoopParam(first, second.Args[i]), append(next.Args, ir.Last(second.Body).Args[i])
		}
	}
	exit, _, _ := ir.Exits(a.Test)
	other, _, _ := ir.Exits(b.Test)
	for i, result := range second.Results {
		f.same[result], exit.Args = f.AddResult(first, result.Type), append(exit.Args, other.Args[i])
	}
	head, rest := a.Parts()
	otherHead, otherRest := b.Parts()
	first.Body, f.changed = slices.Concat(head, otherHead, []*ir.Node{a.Test}, rest, otherRest, []*ir.Node{next}), true
}
