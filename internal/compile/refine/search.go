package refine

import (
	"cmp"
	"slices"

	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/opt"
)

const maxSearchNodes = 60

// skipAhead starts a search along a row at the trip that ends it. It finds that trip by a loop which
// collects a bit for each of many, and which the vectoriser runs at once.
func (r *round) skipAhead() {
	r.rebuild(func(loop *ir.Node, _ bool) bool {
		if c, found := r.searchCounter(loop); found {
			if !hasOwnEnds(c, r.inputs) {
				loop.Trips = 1
			}
			loop.Args[0], r.changed = r.firstToLeave(c), true
		}
		return true
	})
}

// searchCounter returns the counter of a loop that is a search, and carries nothing else.
func (r *round) searchCounter(loop *ir.Node) (c ir.Counter, found bool) {
	if loop.Op != ir.Loop || len(loop.Params) != 1 || ir.Count(loop.Body) > maxSearchNodes {
		return c, false
	}
	for _, c = range ir.Counters(loop) {
		found = r.isSearch(c)
	}
	return c, found
}

// isSearch reports whether a counter's loop reads along the item's own row, and does nothing else until the data makes it leave.
func (r *round) isSearch(c ir.Counter) bool {
	head, rest := c.Parts()
	if c.Param.Type != ir.I64 || !c.IsUnit() || slices.ContainsFunc(head, func(n *ir.Node) bool { return !n.Op.IsPure() }) {
		return false
	}
	exits, inside := 0, ir.RegionOf(c.Param.Target)
	for _, n := range rest {
		switch _, exit := leavesWhen(n); {
		case exit:
			exits++
		case n.Op == ir.Load:
			slope, from := r.polys.Of(n.Args[0]).Split(c.Param)
			if step, even := slope.Constant(); !even || step != 0 && step != 1 || from.Find(inside.Defines) != nil {
				return false
			}
		case !n.Op.IsPure():
			return false
		}
	}
	return exits > 0 && len(alongRows(c, r.polys, r.inputs, 1)) > 0
}

// leavesWhen recognises an If with one arm that does nothing and one that never comes back, and gives the condition's value for the latter.
func leavesWhen(n *ir.Node) (value, ok bool) {
	for _, value := range []bool{true, false} {
		if n.Op == ir.If && len(n.Results) == 0 && len(n.Arm(!value)) == 1 && n.Arm(!value)[0].Target == n &&
			!ir.Contains(n.Arm(value), func(exit *ir.Node) bool { return exit.Target == n }) {
			return value, true
		}
	}
	return false, false
}

// firstToLeave appends the search, and returns the counter from which its loop can start. The last block of trips overlaps the one before.
func (r *round) firstToLeave(c ir.Counter) *ir.Node {
	long := r.Op(ir.And, r.Op(ir.Lt, c.Start, c.Limit), r.Op(ir.LeU, r.Int(ir.I64, opt.BitsAtOnce), r.Op(ir.Sub, c.Limit, c.Start)))
	search := r.Construct(ir.Block)
	search.Body = r.Builder.Body(func() {
		r.breakIf(r.Op(ir.Not, long), search, c.Start)
		last := r.with(ir.Sub, c.Limit, opt.BitsAtOnce)
		blocks := r.Construct(ir.Loop, c.Start)
		blocks.Trips, blocks.Body = 1, r.Builder.Body(func() {
			from := blocks.Params[0]
			bits := r.collectBits(opt.BitsAtOnce, func(place *ir.Node) *ir.Node { return r.wouldLeave(c, r.Op(ir.Add, from, place)) })
			before := r.Op(ir.PopCount, r.Op(ir.And, r.with(ir.Sub, bits, 1), r.Op(ir.Not, bits)))
			r.breakIf(r.with(ir.Ne, bits, 0), search, r.Op(ir.Add, from, before))
			r.breakIf(r.Op(ir.Eq, from, last), search, c.Limit)
			r.Exit(ir.Continue, blocks, r.Op(ir.Min, r.with(ir.Add, from, opt.BitsAtOnce), last))
		})
		r.Exit(ir.Unreachable, nil)
	})
	return r.AddResult(search, ir.I64)
}

// collectBits appends a loop that sets each of so many bits for which a condition holds.
func (r *round) collectBits(count int64, holds func(place *ir.Node) *ir.Node) *ir.Node {
	zero := r.Int(ir.I64, 0)
	loop := r.Construct(ir.Loop, zero, zero)
	loop.Body = r.Builder.Body(func() {
		place, bits := loop.Params[0], loop.Params[1]
		r.breakIf(r.Op(ir.Le, r.Int(ir.I64, count), place), loop, bits)
		wanted := holds(place)
		set := r.Op(ir.Or, bits, r.Op(ir.Shl, r.Int(ir.I64, 1), place))
		r.Exit(ir.Continue, loop, r.with(ir.Add, place, 1), r.Op(ir.Select, wanted, set, bits))
	})
	return r.AddResult(loop, ir.I64)
}

// wouldLeave appends a copy of a search's trip, without what it does on leaving.
func (r *round) wouldLeave(c ir.Counter, counter *ir.Node) *ir.Node {
	copies := map[*ir.Node]*ir.Node{c.Param: counter}
	trip := r.Construct(ir.Block)
	trip.Body = r.Builder.Body(func() {
		for _, n := range slices.Concat(c.Parts()) {
			args := slices.Clone(n.Args)
			for i, arg := range args {
				args[i] = cmp.Or(copies[arg], arg)
			}
			if value, exit := leavesWhen(n); exit {
				r.breakIf(r.Op(ir.Eq, args[0], r.Bool(value)), trip, r.Bool(true))
			} else {
				copies[n] = r.Append(r.New(n.Op, n.Type, args...))
				copies[n].Imm, copies[n].Safe = n.Imm, n.Safe
			}
		}
		r.Exit(ir.Break, trip, r.Bool(false))
	})
	return r.AddResult(trip, ir.Bool)
}

func (r *round) breakIf(cond, target *ir.Node, values ...*ir.Node) {
	test := r.Construct(ir.If, cond)
	test.Body = r.Builder.Body(func() { r.Exit(ir.Break, target, values...) })
	test.Else = r.Builder.Body(func() { r.Exit(ir.Break, test) })
}
