package refine

import (
	"cmp"
	"math"
	"slices"

	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/opt"
	"github.com/volley-hpc/volley/internal/compile/poly"
)

const maxSearchNodes, minSearchTrips = 100, 8

// skipAhead starts a search along a row at the trip that ends it. It finds that trip by a loop which
// collects a bit for each of many, and which the vectoriser runs at once.
func (r *round) skipAhead() {
	r.rebuild(func(loop *ir.Node, _ bool) bool {
		if s := r.searchOf(loop); s != nil {
			if loop.Trips = 1; s.isRagged() {
				loop.Trips = minSearchTrips / 2
			}
			trip, copies := s.firstToLeave(), map[*ir.Node]*ir.Node{}
			s.moveTo(trip, copies)
			for i, param := range loop.Params {
				loop.Args[i] = copies[param]
			}
			r.changed = true
		}
		return true
	})
}

// A search is a loop that reads along the item's own row, and only moves its parameters evenly until the data makes it leave.
type search struct {
	*round
	loop      *ir.Node
	inside    ir.Region
	trip      []*ir.Node  // the loop's nodes, less its counter's test and its Continue
	counter   *ir.Counter // or nil
	positions []position
	even      []*ir.Node // the loads whose indexes move evenly
	backwards bool       // whether the loads go down the row
}

// A position is a value that each trip moves by a step.
type position struct {
	value, start *ir.Node
	step         int64
}

// searchOf returns nil unless a loop is a search.
func (r *round) searchOf(loop *ir.Node) *search {
	if loop.Op != ir.Loop || ir.Last(loop.Body).Op != ir.Continue || ir.Count(loop.Body) > maxSearchNodes {
		return nil
	}
	s := &search{round: r, loop: loop, inside: ir.RegionOf(loop), trip: loop.Body[:len(loop.Body)-1]}
	for i, param := range loop.Params {
		base, step := ir.SplitOffset(ir.Last(loop.Body).Args[i])
		if base != param || step == 0 || step < -maxPart || step > maxPart {
			return nil
		}
		s.positions = append(s.positions, position{param, loop.Args[i], step})
	}
	if s.findCounter(); s.findRow() && ir.Escapes(s.trip) && s.onlyReads(s.trip) {
		return s
	}
	return nil
}

// findCounter finds one whose test needs no copy.
func (s *search) findCounter() {
	for _, c := range ir.Counters(s.loop) {
		head, rest := c.Parts()
		if !c.Test.Args[0].Op.IsCompare() || slices.ContainsFunc(head, func(n *ir.Node) bool { return !n.Op.IsPure() }) {
			continue
		}
		s.counter, s.trip = &c, slices.Concat(head, rest)
		for _, n := range s.trip {
			if n.Op == ir.SignExt && n.Type == ir.I64 && n.Args[0] == c.Param && c.Offset == 0 { // it cannot wrap before the limit
				s.positions = append(s.positions, position{n, c.Start, c.Step})
			}
		}
		return
	}
}

// findRow finds which way the loop goes along its row, and reports whether it has one.
func (s *search) findRow() bool {
	for _, n := range s.trip {
		if n.Op != ir.Load {
			continue
		}
		first, step, even := s.courseOf(n.Args[0])
		fromData := slices.ContainsFunc(s.loop.Args, func(start *ir.Node) bool { return s.inputs.Of(start)&ir.FromData != 0 })
		if even && step != 0 && (fromData || slices.ContainsFunc(first, func(t poly.Term) bool { return leaps(t, s.inputs) })) {
			s.backwards = step < 0
			return true
		}
	}
	return false
}

// courseOf returns an index in the first trip, and its step, if it moves evenly.
func (s *search) courseOf(index *ir.Node) (first poly.Poly, step int64, even bool) {
	rest := s.polys.Of(index)
	for _, p := range s.positions {
		var slope poly.Poly
		slope, rest = rest.Split(p.value)
		factor, constant := slope.Constant()
		if !constant || factor != int64(int32(factor)) {
			return nil, 0, false
		}
		first, step = first.Add(slope.Mul(s.polys.Of(p.start))), step+factor*p.step
	}
	return first.Add(rest), step, rest.Find(s.inside.Defines) == nil
}

func (s *search) isRagged() bool { return s.counter == nil || hasOwnEnds(*s.counter, s.inputs) }

// moveTo appends the positions in some trip.
func (s *search) moveTo(trip *ir.Node, copies map[*ir.Node]*ir.Node) {
	for _, p := range s.positions {
		moved := s.with(ir.Mul, trip, p.step)
		if p.value.Type != ir.I64 {
			moved = s.Convert(ir.Trunc, p.value.Type, moved)
		}
		copies[p.value] = s.Op(ir.Add, s.widened(p.start, p.value.Type), moved)
	}
}

func (s *search) widened(x *ir.Node, to ir.Type) *ir.Node {
	if x.Type == to {
		return x
	}
	return s.Convert(ir.SignExt, to, x)
}

// tripsInBounds appends a number of trips that all pass the counter's test, and whose loads all lie within their buffers.
// Trips after the one that leaves are tried too, and the loop's own tests and checks promise nothing about those.
func (s *search) tripsInBounds() *ir.Node {
	trips, zero, starts := s.tripsOfCounter(), s.Int(ir.I64, 0), map[*ir.Node]*ir.Node{}
	s.moveTo(zero, starts)
	for _, load := range s.even {
		index := s.polys.Of(load.Args[0]).Build(s, func(atom *ir.Node) *ir.Node { return cmp.Or(starts[atom], atom) })
		length := s.with(ir.DivU, s.kernel.Extent(&s.Builder, load.Imm), int64(load.Type.Size()))
		if _, step, _ := s.courseOf(load.Args[0]); step > 0 {
			trips = s.Op(ir.Min, trips, s.with(ir.DivU, s.with(ir.Add, s.Op(ir.Sub, length, index), step-1), step))
		} else if step < 0 {
			trips = s.Op(ir.Min, trips, s.with(ir.Add, s.with(ir.DivU, index, -step), 1))
		}
		trips = s.Op(ir.Select, s.Op(ir.LtU, index, length), trips, zero)
	}
	return trips
}

func (s *search) tripsOfCounter() *ir.Node {
	if s.counter == nil {
		return s.Int(ir.I64, math.MaxInt64)
	}
	c := s.counter
	low, high := s.widened(s.with(ir.Add, c.Start, c.Offset), ir.I64), s.widened(c.Limit, ir.I64)
	if c.Step < 0 {
		low, high = high, low
	}
	distance := s.Op(ir.Sub, high, low)
	if c.Inclusive {
		distance = s.with(ir.Add, distance, 1)
	}
	return s.Op(ir.Select, s.Op(ir.Le, high, low), s.Int(ir.I64, 0), s.with(ir.DivU, distance, max(c.Step, -c.Step)))
}

// leaves reports whether no trip that enters an arm goes on to the next.
func (s *search) leaves(arm []*ir.Node) bool {
	within := ir.Region{}
	return !ir.Contains(arm, func(n *ir.Node) bool {
		within[n] = true
		return n.Op == ir.Break && !within[n.Target] && s.inside[n.Target] && n.Target != s.loop
	})
}

// onlyReads reports whether the trips that go on from some nodes have done no more in them than vectors along the row can. It notes the even loads.
func (s *search) onlyReads(nodes []*ir.Node) bool {
	return !slices.ContainsFunc(nodes, func(n *ir.Node) bool {
		switch n.Op {
		case ir.If, ir.Block:
			return slices.ContainsFunc([][]*ir.Node{n.Body, n.Else}, func(arm []*ir.Node) bool { return !s.leaves(arm) && !s.onlyReads(arm) })
		case ir.Load:
			_, step, even := s.courseOf(n.Args[0])
			if s.backwards {
				step = -step
			}
			if even && 0 <= step && step <= MaxStep {
				s.even = append(s.even, n)
				return false
			}
			return !s.ranges.Of(n.Args[0]).Within(opt.Interval{Hi: MaxTableEntries - 1})
		}
		return !n.Op.IsPure() && n.Op != ir.Check && !n.Op.IsTerminator()
	})
}

// tryTrips appends a test of up to 32 trips. It returns whether one would leave, and how many come before the first that would.
func (s *search) tryTrips(from, count *ir.Node) (leaves, before *ir.Node) {
	if s.backwards {
		last := s.with(ir.Sub, s.Op(ir.Add, from, count), 1)
		bits := s.collectBits(count, func(place *ir.Node) *ir.Node { return s.wouldLeave(s.Op(ir.Sub, last, place)) })
		return s.with(ir.Ne, bits, 0), s.Op(ir.Add, s.with(ir.Sub, count, 64), s.Op(ir.LeadingZeros, bits))
	}
	bits := s.collectBits(count, func(place *ir.Node) *ir.Node { return s.wouldLeave(s.Op(ir.Add, from, place)) })
	return s.with(ir.Ne, bits, 0), s.Op(ir.PopCount, s.Op(ir.And, s.with(ir.Sub, bits, 1), s.Op(ir.Not, bits)))
}

// firstToLeave appends the search, and returns the trip from which its loop can start. The last block of trips overlaps the one before.
func (s *search) firstToLeave() *ir.Node {
	zero, trips := s.Int(ir.I64, 0), s.tripsInBounds()
	found := s.Construct(ir.Block)
	tryFrom := func(from, count *ir.Node) {
		leaves, before := s.tryTrips(from, count)
		s.breakIf(leaves, found, s.Op(ir.Add, from, before))
	}
	found.Body = s.Builder.Body(func() {
		s.breakIf(s.with(ir.Lt, trips, minSearchTrips), found, zero)
		short := s.Construct(ir.If, s.with(ir.Lt, trips, opt.BitsAtOnce))
		short.Body = s.Builder.Body(func() {
			tryFrom(zero, s.Op(ir.Within, trips, s.Int(ir.I64, minSearchTrips), s.Int(ir.I64, opt.BitsAtOnce-1)))
			s.Exit(ir.Break, found, trips)
		})
		short.Else = s.Builder.Body(func() { s.Exit(ir.Break, short) })
		last := s.with(ir.Sub, trips, opt.BitsAtOnce)
		blocks := s.Construct(ir.Loop, zero)
		blocks.Trips, blocks.Body = 1, s.Builder.Body(func() {
			from := blocks.Params[0]
			tryFrom(from, s.Int(ir.I64, opt.BitsAtOnce))
			s.breakIf(s.Op(ir.Eq, from, last), found, trips)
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
func (s *search) wouldLeave(number *ir.Node) *ir.Node {
	copies := map[*ir.Node]*ir.Node{}
	s.moveTo(number, copies)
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
			case copies[n] != nil: // a position
			case n.Op == ir.Check:
				s.breakIf(s.Op(ir.Not, cmp.Or(copies[n.Args[0]], n.Args[0])), trip, s.Bool(true))
			case n.Op.IsTerminator() && s.leaves([]*ir.Node{n}):
				s.Exit(ir.Break, trip, s.Bool(true))
			default:
				bare := *n
				bare.Body, bare.Else = nil, nil
				if n.Op == ir.Load && !slices.Contains(s.even, n) { // of a table
					index := cmp.Or(copies[n.Args[0]], n.Args[0])
					bare.Args, bare.Safe = []*ir.Node{s.with(ir.MinU, index, s.ranges.Of(n.Args[0]).Hi)}, false
				}
				s.clone(&bare, copies)
				copies[n] = copies[&bare]
				copies[n].Body, copies[n].Else = copyArm(n.Body), copyArm(n.Else)
			}
		}
	}
	trip.Body = s.Builder.Body(func() {
		copyAll(s.trip)
		s.Exit(ir.Break, trip, s.Bool(false))
	})
	return s.AddResult(trip, ir.Bool)
}

func (r *round) breakIf(cond, target *ir.Node, values ...*ir.Node) {
	test := r.Construct(ir.If, cond)
	test.Body = r.Builder.Body(func() { r.Exit(ir.Break, target, values...) })
	test.Else = r.Builder.Body(func() { r.Exit(ir.Break, test) })
}
