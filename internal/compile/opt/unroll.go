package opt

import (
	"slices"

	"github.com/volley-hpc/volley/internal/compile/ir"
)

// Limits on unrolling, in trips and in nodes.
const (
	maxTrips        = 64
	maxUnrolled     = 1200 // of one loop
	maxUnrolledNest = 300  // of one that keeps a loop inside
	maxGrowth       = 20000
)

// chooseUnrollings picks the innermost loops with a small constant trip count.
func chooseUnrollings(f *ir.Func) map[*ir.Node]bool {
	chosen := map[*ir.Node]bool{}
	room := maxGrowth - ir.Count(f.Body)
	var visit func(body []*ir.Node) bool
	visit = func(body []*ir.Node) (found bool) {
		for _, n := range body {
			inBody, inElse := visit(n.Body), visit(n.Else)
			if n.Op == ir.Loop && !inBody {
				if size, ok := unrolledSize(n); ok && size <= room {
					chosen[n], inBody = true, true
					room -= size
				}
			}
			found = found || inBody || inElse
		}
		return found
	}
	visit(f.Body)
	return chosen
}

func unrolledSize(loop *ir.Node) (size int, ok bool) {
	trips, counter := constantTrips(loop)
	if counter.Param == nil {
		return 0, false
	}
	u := unrolling{limit: maxUnrolled, folds: map[*ir.Node]bool{}, ranges: Ranges{}}
	u.fold(counter)
	u.measure(loop.Body, trips)
	return u.size, u.size <= u.limit
}

// An unrolling is an estimate of what a loop would become.
type unrolling struct {
	size, limit int
	folds       map[*ir.Node]bool // what depends on the counters alone
	ranges      Ranges
}

func (u *unrolling) unknown(n *ir.Node) bool { return n.Op != ir.Const && !u.folds[n] }

func (u *unrolling) span(c ir.Counter) Interval { return u.ranges.Of(c.Start).Union(u.ranges.Of(c.Limit)) }

func (u *unrolling) fold(c ir.Counter) { u.folds[c.Param], u.ranges[c.Param] = true, u.span(c) }

func (u *unrolling) measure(body []*ir.Node, copies int) {
	for _, n := range body {
		inside := copies
		switch {
		case n.Op == ir.Loop || n.Op == ir.Each:
			inside = min(copies*u.innerTrips(n), maxUnrolled+1)
			u.size += copies
		case n.Op.IsPure() && !slices.ContainsFunc(n.Args, u.unknown):
			u.folds[n] = true
		case n.Op != ir.Select && n.Op != ir.Check || u.unknown(n.Args[0]):
			u.size += copies
		}
		u.measure(n.Body, inside)
		u.measure(n.Else, inside)
	}
}

// innerTrips returns the mean copies of an inner loop's body. That loop unrolls in its turn if its ends follow the counters, as in a triangle.
func (u *unrolling) innerTrips(loop *ir.Node) int {
	for _, c := range ir.Counters(loop) {
		if !u.unknown(c.Start) && !u.unknown(c.Limit) && (u.folds[c.Start] || u.folds[c.Limit]) {
			if span := u.span(c); uint64(span.Hi-span.Lo) <= maxTrips {
				u.fold(c)
				return int(span.Hi-span.Lo)/2 + 1
			}
		}
	}
	u.limit = maxUnrolledNest
	return 1
}

// constantTrips returns the most times that loop can repeat, and the counter
// that says so, if there is one.
func constantTrips(loop *ir.Node) (int, ir.Counter) {
	for _, c := range ir.Counters(loop) {
		if c.Start.Op != ir.Const || c.Limit.Op != ir.Const {
			continue
		}
		for trips := range maxTrips + 1 {
			at, limit := int64(ir.Canonical(c.Param.Type, uint64(c.Start.Int()+int64(trips)*c.Step+c.Offset))), c.Limit.Int()
			if at == limit && !c.Inclusive || at != limit && (at > limit) == (c.Step > 0) {
				return trips, c
			}
		}
	}
	return 0, ir.Counter{}
}

// unroll copies a loop's body once for each trip, and once more for the test
// that ends it.
func (r *Rewriter) unroll(loop *ir.Node) {
	trips, _ := constantTrips(loop)
	body, next := loop.Body, loop
	if last := ir.Last(body); last.Op == ir.Continue {
		body = body[:len(body)-1]
	}
	for trip := 0; trip <= trips && !r.Terminated(); trip++ {
		r.setCopies(loop.Params, r.copyAll(next.Args))
		r.copyBody(body)
		next = ir.Last(loop.Body)
	}
	if !r.Terminated() {
		r.Exit(ir.Unreachable, nil)
	}
}

// Stretch returns a copy of f in which some loops, which must be [ir.Stepping], each become two:
// one that does so many of the old trips in each of its own, and one for the trips left over.
func Stretch(f *ir.Func, factors map[*ir.Node]int) *ir.Func {
	r := NewRewriter()
	r.stretches = factors
	f = r.Rewrite(f)
	Prune(f)
	return f
}

func (r *Rewriter) stretch(old *ir.Node, factor int) {
	c, _ := ir.Stepping(old)
	t, spare := c.Param.Type, int64(factor-1)
	limit := r.Op(ir.Sub, r.Op(ir.Max, r.Copy(c.Limit), r.Int(t, Whole(t).Lo+spare)), r.Int(t, spare))
	args := r.copyAll(old.Args)
	long := r.Body(func() { r.Construct(ir.Loop, args...) })[0]
	long.Trips, long.MostTrips = max(old.Trips/factor, 1), (old.MostTrips+spare)/int64(factor)
	for _, param := range long.Params {
		r.AddResult(long, param.Type)
	}
	r.epoch++
	long.Body = r.scope(func() {
		test := r.Construct(ir.If, r.Op(ir.Lt, long.Params[c.Param.Imm], limit))
		test.Body = r.Body(func() { r.exit(ir.Break, test) })
		test.Else = r.Body(func() { r.exit(ir.Break, long, slices.Clone(long.Params)...) })
		values := long.Params
		for range factor {
			r.setCopies(old.Params, values)
			r.copyBody(slices.Concat(c.Parts()))
			if r.Terminated() {
				return
			}
			values = r.copyAll(ir.Last(old.Body).Args)
		}
		r.exit(ir.Continue, long, values...)
	})
	r.place(long)
	r.copyLoop(old, slices.Clone(long.Results)).Trips = max(factor/4, 1)
}
