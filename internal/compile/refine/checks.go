package refine

import (
	"slices"

	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/opt"
)

// dropTableChecks guesses that a table has an entry for every value of a short index, such as a
// byte or a masked hash. An If on data is probably there because it has not.
func (r *round) dropTableChecks() {
	var dropped []*ir.Node
	greatest := map[*ir.Node]int64{} // index, by length
	ir.WalkGuarded(r.Func.Body, func(n *ir.Node, guards []ir.Guard) {
		if !isBoundsCheck(n) || slices.ContainsFunc(guards, func(g ir.Guard) bool { return g.If == nil || r.inputs.Of(g.If.Args[0])&^ir.FromLoop != 0 }) {
			return
		}
		index, length := n.Args[0].Args[0], n.Args[0].Args[1]
		most := int64(1<<16 - 2) // a table of a uint16 is seldom full
		if length.Op != ir.Const && r.inputs.Of(length) == 0 && r.inputs.Of(index)&ir.FromData != 0 && r.ranges.Of(index).Within(opt.Interval{Hi: most}) {
			dropped, greatest[length] = append(dropped, n), max(greatest[length], r.ranges.Of(index).Hi)
		}
	})
	if len(dropped) == 0 {
		return
	}
	r.rebuild(func(n *ir.Node, _ bool) bool { return !slices.Contains(dropped, n) })
	r.guessAtStart(func() *ir.Node {
		all, copies := r.Bool(true), map[*ir.Node]*ir.Node{}
		for _, check := range dropped {
			length := check.Args[0].Args[1]
			all = r.Op(ir.And, all, r.Op(ir.LtU, r.Int(ir.I64, greatest[length]), r.again(length, func(*ir.Node) bool { return false }, copies)))
		}
		return all
	})
}

// mergeChecks tests neighbouring indexes at once, and as early as it can, so that nothing
// stands between their loads.
func (r *round) mergeChecks() {
	early := r.earlyNodes()
	var merged func(body []*ir.Node) []*ir.Node
	merged = func(body []*ir.Node) []*ir.Node {
		return r.Builder.Body(func() {
			for len(body) > 0 {
				end := slices.IndexFunc(body, func(n *ir.Node) bool { return !early[n] || !n.Op.IsPure() && n.Op != ir.Load && n.Op != ir.Check })
				if end < 0 {
					end = len(body) - 1
				}
				r.mergeRun(body[:end])
				n := body[end]
				n.Body, n.Else = merged(n.Body), merged(n.Else)
				r.Append(n)
				body = body[end+1:]
			}
		})
	}
	r.Func.Body = merged(r.Func.Body)
}

// A neighbourhood is some checks of one length, at constant offsets from one base.
type neighbourhood struct {
	base, length *ir.Node
	offsets      opt.Interval
	checks       []*ir.Node
}

const maxSpan = 64

func neighbourhoods(run []*ir.Node) (all []*neighbourhood) {
	for _, n := range run {
		if !isBoundsCheck(n) {
			continue
		}
		base, offset := ir.SplitOffset(n.Args[0].Args[0])
		own, length := opt.Interval{Lo: offset, Hi: offset}, n.Args[0].Args[1]
		at := slices.IndexFunc(all, func(h *neighbourhood) bool {
			both := h.offsets.Union(own)
			return h.base == base && h.length == length && uint64(both.Hi-both.Lo) < maxSpan
		})
		if at < 0 {
			at, all = len(all), append(all, &neighbourhood{base: base, length: length, offsets: own})
		}
		all[at].offsets, all[at].checks = all[at].offsets.Union(own), append(all[at].checks, n)
	}
	return slices.DeleteFunc(all, func(h *neighbourhood) bool { return len(h.checks) < 2 })
}

// mergeRun appends a run of loads, checks and pure nodes.
func (r *round) mergeRun(run []*ir.Node) {
	waiting, later, dropped := neighbourhoods(run), map[*ir.Node]bool{}, map[*ir.Node]bool{}
	for _, n := range run {
		later[n] = true
	}
	for _, h := range waiting {
		for _, n := range h.checks {
			dropped[n] = true
		}
	}
	for _, n := range run {
		if r.Pos = n.Pos; n.Op == ir.Load || dropped[n] {
			waiting = slices.DeleteFunc(waiting, func(h *neighbourhood) bool { return r.tryMerging(h, later) })
		}
		if delete(later, n); !dropped[n] {
			r.Append(n)
		}
	}
}

// tryMerging appends one test for a neighbourhood, unless that needs a load that comes later.
func (r *round) tryMerging(h *neighbourhood, later map[*ir.Node]bool) bool {
	known, copies := map[*ir.Node]bool{}, map[*ir.Node]*ir.Node{}
	if !movable(h.base, later, known) || !movable(h.length, later, known) {
		return false
	}
	done := func(n *ir.Node) bool { return !later[n] }
	span := h.offsets.Hi - h.offsets.Lo
	room := r.with(ir.Sub, r.with(ir.MaxU, r.again(h.length, done, copies), span), span)
	r.guess(r.Op(ir.LtU, r.with(ir.Add, r.again(h.base, done, copies), h.offsets.Lo), room))
	return true
}

// dropTestedChecks drops those of an index that is never negative, and has been tested against the same length.
func (r *round) dropTestedChecks() {
	dropped := map[*ir.Node]bool{}
	ir.WalkGuarded(r.Func.Body, func(n *ir.Node, guards []ir.Guard) {
		if !isBoundsCheck(n) || r.ranges.Of(n.Args[0].Args[0]).Lo < 0 {
			return
		}
		index, length := n.Args[0].Args[0], n.Args[0].Args[1]
		for _, g := range guards {
			if g.If == nil {
				continue
			}
			ir.Conjuncts(g.If.Args[0], g.Value, func(cond *ir.Node, holds bool) {
				if holds && cond.Op == ir.Lt && cond.Args[0] == index && cond.Args[1] == length || !holds && cond.Op == ir.Le && cond.Args[0] == length && cond.Args[1] == index {
					dropped[n], r.changed = true, true
				}
			})
		}
	})
	r.rebuild(func(n *ir.Node, _ bool) bool { return !dropped[n] })
}
