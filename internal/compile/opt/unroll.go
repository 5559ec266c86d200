package opt

import (
	"slices"

	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/poly"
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
				if size, ok := unrolledSize(n); ok && size <= room && !collectsBits(n) {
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

// BitsAtOnce divides the trips of a loop that collects bits and is left for the vectoriser.
const BitsAtOnce = 32

// collectsBits reports whether a loop only reads along a row, to set a bit for each of many elements. Vectors along it do that at once.
func collectsBits(loop *ir.Node) bool {
	c, plain := ir.Stepping(loop)
	if !plain || !c.Start.IsConst(0) || c.Limit.Op != ir.Const || c.Limit.Int()%BitsAtOnce != 0 {
		return false
	}
	polys, shifts, loads := poly.Reader{}, false, false
	return !ir.Contains(loop.Body, func(n *ir.Node) bool {
		shifts = shifts || Ranges{}.ShiftsByCounter(n, c)
		if n.Op != ir.Load {
			return n.Op.IsAccess() || n.Op == ir.Loop
		}
		slope, rest := polys.Of(n.Args[0]).Split(c.Param)
		step, even := slope.Constant()
		_, ofLocalArray := rest.Constant()
		loads = loads || step == 1 && !ofLocalArray
		return !even || step != 0 && step != 1
	}) && shifts && loads
}

// ShiftsByCounter reports whether n shifts to the left by a rising counter that is never negative.
func (r Ranges) ShiftsByCounter(n *ir.Node, c ir.Counter) bool {
	if n.Op != ir.Shl || r.Of(c.Start).Lo < 0 {
		return false
	}
	count := n.Args[1]
	if count.Op != ir.Trunc {
		return count == c.Param
	}
	wide := count.Args[0]
	saturates := (wide.Op == ir.MinU || wide.Op == ir.Min) && wide.Args[0] == c.Param && wide.Args[1].IsConst(int64(n.Type.Bits()))
	return saturates || wide == c.Param && r.Of(c.Limit).Hi <= Whole(n.Type).Hi
}

func unrolledSize(loop *ir.Node) (size int, ok bool) {
	u := unrolling{limit: maxUnrolled}
	ok = u.measureLoop(loop, &trip{})
	return u.size, ok && u.size <= u.limit
}

// An unrolling is an estimate of what a loop would become. Inner loops unroll in their turn if that
// makes their trips constant, as in a triangle.
type unrolling struct{ size, limit int }

func (u *unrolling) measureLoop(loop *ir.Node, outer *trip) bool {
	trips, ok := outer.run(loop)
	for _, t := range trips {
		u.measure(loop.Body, t)
	}
	return ok
}

func (u *unrolling) measure(body []*ir.Node, t *trip) {
	for _, n := range body {
		if u.size > u.limit {
			return
		}
		if n.Op == ir.Break && t.exitOf(n.Target) == n || n.Op.IsPure() && t.of(n).known || (n.Op == ir.Select || n.Op == ir.Check) && t.of(n.Args[0]).known {
			continue
		}
		if taken := t.taken(n); taken != nil {
			u.measure(taken, t)
			if exit := t.exitOf(n); exit != nil && exit.Target != n {
				return
			}
			continue
		}
		if u.size++; n.Op == ir.Loop && u.measureLoop(n, t) {
			continue
		}
		if n.Op == ir.Loop || n.Op == ir.Each {
			u.limit = maxUnrolledNest
		}
		u.measure(n.Body, t)
		u.measure(n.Else, t)
	}
}

// unroll copies a loop's body once for each trip, and once more for the test
// that ends it.
func (r *Rewriter) unroll(loop *ir.Node) {
	trips, _ := new(trip).run(loop)
	if r.unrolled == nil {
		r.unrolled = ir.InputsOf{}
		defer func() { r.unrolled = nil }()
	}
	body, next := loop.Body, loop
	if last := ir.Last(body); last.Op == ir.Continue {
		body = body[:len(body)-1]
	}
	for i := 0; i <= len(trips) && !r.Terminated(); i++ {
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
