package opt

import (
	"math"

	"github.com/volley-hpc/volley/internal/compile/ir"
)

// RangesOf analyses a whole function, so that what loops carry and constructs give is bounded too.
func RangesOf(f *ir.Func) Ranges {
	c := carried{f: f, breaks: ir.Breaks(f.Body), totals: map[*ir.Node]growth{}}
	r := c.ranges()
	sums := NewSums(f, r)
	var open []*ir.Node
	ir.Walk(f.Body, func(n *ir.Node) {
		for _, param := range n.Params {
			if n.Op != ir.Loop || !param.Type.IsInt() || r.Of(param) != Whole(param.Type) {
				continue
			}
			if total := sums.total(param); total.known {
				c.totals[param] = total
			}
			if step := sums.step(param); !step.known || step.restarts {
				open = append(open, param)
			}
		}
	})
	if len(open) == 0 && len(c.totals) == 0 {
		return r
	}
	return c.induce(open)
}

// carried holds what is known, or supposed, of the parameters of a function's loops.
type carried struct {
	f        *ir.Func
	breaks   map[*ir.Node][]*ir.Node
	totals   map[*ir.Node]growth   // what may be added in all to a sum
	supposed map[*ir.Node]Interval // the values after any trip
}

// empty is the interval that changes no union.
var empty = Interval{math.MaxInt64, math.MinInt64}

// induce supposes ever wider intervals for some parameters, until no trip can leave them.
func (c carried) induce(params []*ir.Node) Ranges {
	// The first rounds take the next values as they are, and the others round them up. A parameter that goes on growing is unbounded.
	const exactRounds, roundedRounds, maxRounds = 2, 6, 10
	c.supposed = map[*ir.Node]Interval{}
	for _, param := range params {
		c.supposed[param] = empty
	}
	for round := range maxRounds {
		r, holds := c.ranges(), true
		for _, param := range params {
			next := r.Of(ir.Last(Sources(param, nil)))
			if next.Within(c.supposed[param].Union(r.Of(param.Target.Args[param.Imm]))) {
				continue
			}
			if holds = false; round >= roundedRounds {
				next = Whole(param.Type)
			} else if round >= exactRounds {
				next = Interval{^wholeBytes(^next.Lo, param.Type), wholeBytes(next.Hi, param.Type)}
			}
			c.supposed[param] = c.supposed[param].Union(next)
		}
		if holds && round > exactRounds { // what a trip gives is as true, and takes back some of the rounding
			for _, param := range params {
				c.supposed[param] = r.Of(ir.Last(Sources(param, nil)))
			}
			return c.ranges()
		} else if holds {
			return r
		}
	}
	c.supposed = nil
	return c.ranges()
}

// wholeBytes rounds an upper bound up to one that fills some bytes.
func wholeBytes(bound int64, t ir.Type) int64 {
	for _, most := range []int64{-1, math.MaxUint8, math.MaxUint16, 1<<24 - 1, math.MaxInt32} {
		if bound <= most {
			return min(most, Whole(t).Hi)
		}
	}
	return Whole(t).Hi
}

func (c carried) ranges() Ranges {
	r := Ranges{}
	var visit func(body []*ir.Node)
	visit = func(body []*ir.Node) {
		for _, n := range body {
			if n.Op == ir.Loop {
				c.boundParams(r, n)
				r.boundCounters(n)
			}
			if n.Op == ir.Each {
				for i, param := range n.Params {
					r[param] = Interval{0, n.Args[i].Int() - 1}
				}
			}
			visit(n.Body)
			visit(n.Else)
			for _, result := range n.Results {
				if sources := Sources(result, c.breaks); result.Type.IsInt() && len(sources) > 0 {
					r[result] = empty
					for _, source := range sources {
						r[result] = r[result].Union(r.Of(source))
					}
				}
			}
		}
	}
	visit(c.f.Body)
	return r
}

func (c carried) boundParams(r Ranges, loop *ir.Node) {
	for i, param := range loop.Params {
		if later, ok := c.supposed[param]; ok {
			r[param] = later.Union(r.Of(loop.Args[i]))
		}
		if total, known := c.totals[param]; known {
			if sum, ok := combine(total.base(r.Of(loop.Args[i])), total.Interval, addExact); ok && sum.Within(Whole(param.Type)) {
				r[param] = Interval{max(sum.Lo, r.Of(param).Lo), min(sum.Hi, r.Of(param).Hi)}
			}
		}
	}
}

func (r Ranges) boundCounters(loop *ir.Node) {
	for _, c := range ir.Counters(loop) {
		past := c.Step // the most by which the counter overshoots its limit
		if !c.Inclusive {
			past -= 1 | c.Step>>63
		}
		whole := Whole(c.Param.Type)
		end, ok := combine(r.Of(c.Limit), Interval{past, past}, addExact)
		if start := r.Of(c.Start); ok && end.Within(whole) && c.Offset == 0 {
			if c.Step > 0 {
				r[c.Param] = Interval{start.Lo, max(start.Hi, end.Hi)}
			} else {
				r[c.Param] = Interval{min(start.Lo, end.Lo), start.Hi}
			}
		}
	}
}
