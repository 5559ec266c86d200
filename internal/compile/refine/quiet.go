package refine

import (
	"cmp"
	"slices"

	"github.com/volley-hpc/volley/internal/compile/ir"
)

// A loop through text may do nothing until it meets one of a few letters, such as a quote. It then finds those for a
// block of trips at once, and goes from one to the next.

const (
	quietBlock, maxQuietNodes = 64, 120
	maxMarks                  = 8
	// A loop that waits for marks is taken to pass so many elements, and to meet so many marks.
	quietTrips, markedTrips = 128, 3
)

// A quietTrip is the path through a loop for an element that is no mark.
type quietTrip struct {
	*round
	ir.Counter
	inside ir.Region
	values map[*ir.Node]*ir.Node // what some come to on this path
	marks  []*ir.Node            // the comparisons that are taken to find none
	checks []*ir.Node            // of indexes that follow the counter
	steps  map[*ir.Node]int64    // of the parameters that change
}

// skipQuietTrips is for scalar code.
func (r *round) skipQuietTrips() {
	apart := r.newSeparation()
	r.rebuild(func(loop *ir.Node, _ bool) bool {
		if q := r.quietTrip(loop); q != nil && !slices.ContainsFunc(q.marks, func(mark *ir.Node) bool {
			return !apart.apartFromAll(spot{family: family{q.elementOf(mark).Imm, "any"}}, loop.Body, isLoad)
		}) {
			q.skip()
		}
		return true
	})
	apart.guessApart()
}

// quietTrip returns nil unless a loop along a row has one that does nothing but count. A loop without branches is better left to vectors.
func (r *round) quietTrip(loop *ir.Node) *quietTrip {
	if loop.Op != ir.Loop || countLoops(loop.Body) > 0 || ir.Count(loop.Body) > maxQuietNodes {
		return nil
	}
	for _, c := range ir.Counters(loop) {
		head, rest := c.Parts()
		if c.Param.Type != ir.I64 || c.Step != 1 || c.Offset != 0 || c.Inclusive || slices.ContainsFunc(head, func(n *ir.Node) bool { return !n.Op.IsPure() }) ||
			c.IsUnit() && !ir.Contains(rest, func(n *ir.Node) bool { return n.Op == ir.If }) || len(alongRows(c, r.polys, r.inputs, 1)) == 0 {
			continue
		}
		q := &quietTrip{round: r, Counter: c, inside: ir.RegionOf(loop), values: map[*ir.Node]*ir.Node{}, steps: map[*ir.Node]int64{}}
		if next := ir.Last(loop.Body); q.follow(append(slices.Clip(rest), next)) == next && len(q.marks) > 0 && len(q.marks) <= maxMarks && q.onlyCounts(next) {
			return q
		}
	}
	return nil
}

func (q *quietTrip) isFixed(n *ir.Node) bool { return !q.inside.Defines(n) }

func (q *quietTrip) value(n *ir.Node) *ir.Node { return cmp.Or(q.values[n], n) }

// follow returns the terminator that the trip comes to in a body, or nil if it may have an effect or go several ways.
func (q *quietTrip) follow(body []*ir.Node) *ir.Node {
	for _, n := range body {
		switch {
		case n.Op.IsPure():
			q.values[n] = q.settle(n)
		case n.Op == ir.Load:
		case isBoundsCheck(n) && q.isFixed(n.Args[0].Args[1]) && q.movesByOne(n.Args[0].Args[0]):
			q.checks = append(q.checks, n)
		case n.Op == ir.Block, n.Op == ir.If && q.value(n.Args[0]).Op == ir.Const:
			exit := q.follow(n.Arm(n.Op == ir.Block || q.value(n.Args[0]).IsConst(1)))
			if exit == nil || exit.Target != n {
				return exit
			}
			for i, result := range n.Results {
				q.values[result] = q.value(exit.Args[i])
			}
		case n.Op.IsTerminator():
			return n
		default:
			return nil
		}
	}
	return nil
}

func (q *quietTrip) movesByOne(index *ir.Node) bool {
	slope, rest := q.polys.Of(index).Split(q.Param)
	return len(slope.Plus(-1)) == 0 && rest.Find(q.inside.Defines) == nil
}

// elementOf returns the Load of a byte that a comparison may find to be a mark, or else nil.
func (q *quietTrip) elementOf(n *ir.Node) *ir.Node {
	for i, x := range n.Args {
		if x.Op == ir.ZeroExt {
			x = x.Args[0]
		}
		if (n.Op == ir.Eq || n.Op == ir.Ne) && x.Op == ir.Load && x.Type == ir.I8 && q.kernel.Buffers[x.Imm].Space == ir.Global &&
			q.movesByOne(x.Args[0]) && q.isFixed(n.Args[1-i]) {
			return x
		}
	}
	return nil
}

// settle returns what a pure node comes to, if that is simpler, or else nil.
func (q *quietTrip) settle(n *ir.Node) *ir.Node {
	if q.elementOf(n) != nil {
		q.marks = append(q.marks, n)
		return q.Bool(n.Op == ir.Ne)
	}
	a, b := q.value(n.Args[0]), q.value(ir.Last(n.Args))
	if a.Op == ir.Const && n.Op.Commutes() {
		a, b = b, a
	}
	switch logical := n.Type == ir.Bool && (n.Op == ir.And || n.Op == ir.Or); {
	case n.Op == ir.Select && a.Op == ir.Const:
		return q.value(n.Args[2-a.Int()&1])
	case n.Op == ir.Not && n.Type == ir.Bool && a.Op == ir.Const:
		return q.Bool(a.IsConst(0))
	case logical && b.Op == ir.Const && b.IsConst(0) == (n.Op == ir.And):
		return b
	case logical && b.Op == ir.Const, (n.Op == ir.Add || n.Op == ir.Or || n.Op == ir.Xor) && b.IsConst(0):
		return a
	}
	return nil
}

// onlyCounts finds the steps, and reports whether those are all that changes, and the loop's test depends on none but the counter's.
func (q *quietTrip) onlyCounts(next *ir.Node) bool {
	for i, param := range next.Target.Params {
		base, step := ir.SplitOffset(q.value(next.Args[i]))
		if q.value(base) != param || step != 0 && param.Type != ir.I64 {
			return false
		}
		if step != 0 {
			q.steps[param] = step
		}
	}
	changes, ok := map[*ir.Node]bool{}, true
	head, _ := q.Parts()
	isChanging := func(n *ir.Node) bool { return changes[n] || q.steps[n] != 0 }
	for _, n := range head {
		changes[n] = slices.ContainsFunc(n.Args, isChanging)
	}
	_, leaves, _ := ir.Exits(q.Test)
	ir.Conjuncts(q.Test.Args[0], !leaves, func(cond *ir.Node, stays bool) {
		isLimit := cond.Op == ir.Lt && stays && cond.Args[0] == q.Param && cond.Args[1] == q.Limit ||
			cond.Op == ir.Le && !stays && cond.Args[0] == q.Limit && cond.Args[1] == q.Param
		ok = ok && (isLimit || !isChanging(cond))
	})
	return ok
}

// skip has the loop carry where a block starts, and a bit for each of its trips that it has yet to make, and go on to the first of them after its test.
func (q *quietTrip) skip() {
	loop := q.Param.Target
	head, rest := q.Parts()
	next, pending, later := ir.Last(loop.Body), q.AddLoopParam(loop, q.Int(ir.I64, 0)), map[*ir.Node]*ir.Node{}
	block := q.AddLoopParam(loop, q.Int(ir.I64, 0))
	leap := q.Builder.Body(func() {
		bits, start := q.refill(pending, block)
		below := q.with(ir.Sub, bits, 1)
		counter := q.Op(ir.Add, start, q.Op(ir.PopCount, q.Op(ir.And, below, q.Op(ir.Not, bits))))
		next.Args = append(next.Args, q.Op(ir.And, bits, below), start)
		for _, param := range loop.Params {
			if step := q.steps[param]; step != 0 {
				later[param] = q.Op(ir.Add, param, q.with(ir.Mul, q.Op(ir.Sub, counter, q.Param), step))
			}
		}
		later[q.Param] = counter
		for _, n := range head {
			q.clone(n, later)
		}
	})
	rest = append(slices.Clip(rest), next)
	ir.Walk(rest, func(n *ir.Node) {
		for i, arg := range n.Args {
			n.Args[i] = cmp.Or(later[arg], arg)
		}
	})
	loop.Body, loop.Trips, q.changed = slices.Concat(head, []*ir.Node{q.Test}, leap, rest), markedTrips, true
}

// refill appends the pending bits and their block's start, or if there are none those of the next block, whose last trip is always made. So is every
// trip where the block would reach past a slice, or hold a failing check.
func (q *quietTrip) refill(pending, block *ir.Node) (bits, start *ir.Node) {
	found := q.Construct(ir.Block)
	found.Body = q.Builder.Body(func() {
		q.breakIf(q.with(ir.Ne, pending, 0), found, pending, block)
		trips := q.with(ir.MinU, q.Op(ir.Sub, q.Limit, q.Param), quietBlock)
		unlessWithin := func(index, count, length *ir.Node) {
			first := q.inTrip(index, q.Counter, q.Param)
			q.breakIf(q.Op(ir.Or, q.Op(ir.LeU, length, first), q.Op(ir.LtU, q.Op(ir.Sub, length, first), count)), found, q.Int(ir.I64, 1), q.Param)
		}
		for _, check := range q.checks {
			unlessWithin(check.Args[0].Args[0], trips, check.Args[0].Args[1])
		}
		for _, mark := range q.marks {
			unlessWithin(q.elementOf(mark).Args[0], q.Int(ir.I64, quietBlock), q.kernel.Extent(&q.Builder, q.elementOf(mark).Imm))
		}
		last := q.Op(ir.Shl, q.Int(ir.I64, 1), q.with(ir.And, q.with(ir.Sub, trips, 1), quietBlock-1))
		marked := q.collectBits(q.Int(ir.I64, quietBlock), func(place *ir.Node) *ir.Node { return q.isMarked(q.Op(ir.Add, q.Param, place)) })
		q.Exit(ir.Break, found, q.Op(ir.Or, q.Op(ir.And, marked, q.with(ir.Sub, last, 1)), last), q.Param)
	})
	return q.AddResult(found, ir.I64), q.AddResult(found, ir.I64)
}

// isMarked appends whether some trip finds a mark.
func (q *quietTrip) isMarked(counter *ir.Node) *ir.Node {
	some := q.Bool(false)
	for _, mark := range q.marks {
		load, letter := q.elementOf(mark), mark.Args[slices.IndexFunc(mark.Args, q.isFixed)]
		element := q.Load(ir.I8, int(load.Imm), q.inTrip(load.Args[0], q.Counter, counter))
		if letter.Type != ir.I8 { // one that is no byte only adds false marks
			letter = q.Convert(ir.Trunc, ir.I8, letter)
		}
		some = q.Op(ir.Or, some, q.Op(ir.Eq, element, letter))
	}
	return some
}
