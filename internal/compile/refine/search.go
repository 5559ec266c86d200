package refine

import (
	"cmp"
	"slices"

	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/opt"
)

const maxSearchNodes, minSearchTrips = 100, 8

// skipAhead starts a search along a row at the trip that ends it. It finds that trip by a loop which
// collects a bit for each of many, and which the vectoriser runs at once.
func (r *round) skipAhead() {
	r.rebuild(func(loop *ir.Node, _ bool) bool {
		if c, found := r.searchCounter(loop); found {
			if loop.Trips = 1; hasOwnEnds(c, r.inputs) {
				loop.Trips = minSearchTrips / 2
			}
			loop.Args[0], r.changed = search{r, c, ir.RegionOf(loop)}.firstToLeave(), true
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
	s := search{r, c, ir.RegionOf(c.Param.Target)}
	return ir.Escapes(rest) && s.onlyReads(rest) && len(alongRows(c, r.polys, r.inputs, MaxStep)) > 0
}

type search struct {
	*round
	ir.Counter
	inside ir.Region
}

// leaves reports whether no trip that enters an arm goes on to the next.
func (s search) leaves(arm []*ir.Node) bool {
	within := ir.Region{}
	return !ir.Contains(arm, func(n *ir.Node) bool {
		within[n] = true
		return n.Op == ir.Break && !within[n.Target] && s.inside[n.Target] && n.Target != s.Param.Target
	})
}

// onlyReads reports whether the trips that go on from some nodes have done no more in them than vectors along the row can.
func (s search) onlyReads(nodes []*ir.Node) bool {
	return !slices.ContainsFunc(nodes, func(n *ir.Node) bool {
		switch n.Op {
		case ir.If, ir.Block:
			return slices.ContainsFunc([][]*ir.Node{n.Body, n.Else}, func(arm []*ir.Node) bool { return !s.leaves(arm) && !s.onlyReads(arm) })
		case ir.Load:
			slope, from := s.polys.Of(n.Args[0]).Split(s.Param)
			step, even := slope.Constant()
			return (!even || step < 0 || step > MaxStep || from.Find(s.inside.Defines) != nil) &&
				!s.ranges.Of(n.Args[0]).Within(opt.Interval{Hi: MaxTableEntries - 1})
		}
		return !n.Op.IsPure() && n.Op != ir.Check && !n.Op.IsTerminator()
	})
}

// firstToLeave appends the search, and returns the counter from which its loop can start. The last block of trips overlaps the one before.
func (s search) firstToLeave() *ir.Node {
	found := s.Construct(ir.Block)
	tryFrom := func(from, count *ir.Node) {
		bits := s.collectBits(count, func(place *ir.Node) *ir.Node { return s.wouldLeave(s.Op(ir.Add, from, place)) })
		before := s.Op(ir.PopCount, s.Op(ir.And, s.with(ir.Sub, bits, 1), s.Op(ir.Not, bits)))
		s.breakIf(s.with(ir.Ne, bits, 0), found, s.Op(ir.Add, from, before))
	}
	found.Body = s.Builder.Body(func() {
		trips := s.Op(ir.Sub, s.Limit, s.Start)
		s.breakIf(s.Op(ir.Or, s.Op(ir.Le, s.Limit, s.Start), s.with(ir.LtU, trips, minSearchTrips)), found, s.Start)
		short := s.Construct(ir.If, s.with(ir.LtU, trips, opt.BitsAtOnce))
		short.Body = s.Builder.Body(func() {
			tryFrom(s.Start, s.Op(ir.Within, trips, s.Int(ir.I64, minSearchTrips), s.Int(ir.I64, opt.BitsAtOnce-1)))
			s.Exit(ir.Break, found, s.Limit)
		})
		short.Else = s.Builder.Body(func() { s.Exit(ir.Break, short) })
		last := s.with(ir.Sub, s.Limit, opt.BitsAtOnce)
		blocks := s.Construct(ir.Loop, s.Start)
		blocks.Trips, blocks.Body = 1, s.Builder.Body(func() {
			from := blocks.Params[0]
			tryFrom(from, s.Int(ir.I64, opt.BitsAtOnce))
			s.breakIf(s.Op(ir.Eq, from, last), found, s.Limit)
			s.Exit(ir.Continue, blocks, s.Op(ir.Min, s.with(ir.Add, from, opt.BitsAtOnce), last))
		})
		s.Exit(ir.Unreachable, nil)
	})
	return s.AddResult(found, ir.I64)
}

// collectBits appends a loop that sets each of so many bits for which a condition holds.
func (r *round) collectBits(count *ir.Node, holds func(place *ir.Node) *ir.Node) *ir.Node {
	zero := r.Int(ir.I64, 0)
	loop := r.Construct(ir.Loop, zero, zero)
	loop.Body = r.Builder.Body(func() {
		place, bits := loop.Params[0], loop.Params[1]
		r.breakIf(r.Op(ir.Le, count, place), loop, bits)
		wanted := holds(place)
		set := r.Op(ir.Or, bits, r.Op(ir.Shl, r.Int(ir.I64, 1), place))
		r.Exit(ir.Continue, loop, r.with(ir.Add, place, 1), r.Op(ir.Select, wanted, set, bits))
	})
	return r.AddResult(loop, ir.I64)
}

// wouldLeave appends a copy of a trip, without what it does on leaving. A check that fails counts as leaving, and so is left to the loop.
func (s search) wouldLeave(counter *ir.Node) *ir.Node {
	copies := map[*ir.Node]*ir.Node{s.Param: counter}
	trip := s.Construct(ir.Block)
	var copyAll func(nodes []*ir.Node)
	copyArm := func(arm []*ir.Node) []*ir.Node {
		return s.Builder.Body(func() {
			if len(arm) > 0 && s.leaves(arm) {
				s.Exit(ir.Break, trip, s.Bool(true))
			} else {
				copyAll(arm)
			}
		})
	}
	copyAll = func(nodes []*ir.Node) {
		for _, n := range nodes {
			switch {
			case n.Op == ir.Check:
				s.breakIf(s.Op(ir.Not, cmp.Or(copies[n.Args[0]], n.Args[0])), trip, s.Bool(true))
			case n.Op.IsTerminator() && s.leaves([]*ir.Node{n}):
				s.Exit(ir.Break, trip, s.Bool(true))
			default:
				bare := *n
				bare.Body, bare.Else = nil, nil
				s.clone(&bare, copies)
				copies[n] = copies[&bare]
				copies[n].Body, copies[n].Else = copyArm(n.Body), copyArm(n.Else)
			}
		}
	}
	trip.Body = s.Builder.Body(func() {
		copyAll(slices.Concat(s.Parts()))
		s.Exit(ir.Break, trip, s.Bool(false))
	})
	return s.AddResult(trip, ir.Bool)
}

func (r *round) breakIf(cond, target *ir.Node, values ...*ir.Node) {
	test := r.Construct(ir.If, cond)
	test.Body = r.Builder.Body(func() { r.Exit(ir.Break, target, values...) })
	test.Else = r.Builder.Body(func() { r.Exit(ir.Break, test) })
}
