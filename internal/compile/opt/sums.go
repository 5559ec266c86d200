package opt

import (
	"slices"

	"github.com/volley-hpc/volley/internal/compile/ir"
)

// Sums finds how much loops add to the integers that they carry.
type Sums struct {
	f      *ir.Func
	ranges Ranges
	breaks map[*ir.Node][]*ir.Node
	grown  map[[2]*ir.Node]growth // by value and parameter
	trips  map[*ir.Node]int64
}

// A growth is how much a value may exceed another, if that is known.
type growth struct {
	Interval
	known    bool
	adds     bool // it is more than a choice among values
	restarts bool // it may instead exceed zero by so much
}

// base returns what the growth is added to, given the other value.
func (g growth) base(other Interval) Interval {
	if g.restarts {
		return other.Union(Interval{})
	}
	return other
}

// NewSums prepares to analyse f, which has the given ranges.
func NewSums(f *ir.Func, ranges Ranges) *Sums {
	return &Sums{f, ranges, ir.Breaks(f.Body), map[[2]*ir.Node]growth{}, map[*ir.Node]int64{}}
}

// Step returns what one trip may add to a parameter of a Loop, or to zero in its place, if that is a sum.
func (s *Sums) Step(param *ir.Node) (_ Interval, known bool) {
	step := s.step(param)
	return step.Interval, step.known && step.adds
}

func (s *Sums) step(param *ir.Node) growth {
	next := ir.Last(param.Target.Body)
	if next.Op != ir.Continue {
		return growth{known: true}
	}
	return s.growth(next.Args[param.Imm], param)
}

// MostTrips returns how often a Loop may repeat, or 0 if that is not known.
func (s *Sums) MostTrips(loop *ir.Node) int64 {
	trips, known := s.trips[loop]
	if known {
		return trips
	}
	trips = loop.MostTrips
	for _, c := range ir.Counters(loop) {
		if r := s.ranges.Of(c.Param); r != Whole(c.Param.Type) && r.Within(Whole(ir.I32)) {
			if most := (r.Hi-r.Lo)/max(c.Step, -c.Step, 1) + 1; trips == 0 || most < trips {
				trips = most
			}
		}
	}
	s.trips[loop] = trips
	return trips
}

func (s *Sums) total(param *ir.Node) growth {
	trips := s.MostTrips(param.Target)
	if trips == 0 {
		return growth{}
	}
	step := s.step(param)
	total, fits := combine(step.Interval, Interval{0, trips}, mulExact)
	return growth{total, step.known && fits, step.adds, step.restarts}
}

func (s *Sums) growth(n, param *ir.Node) growth {
	key := [2]*ir.Node{n, param}
	g, seen := s.grown[key]
	if !seen {
		s.grown[key] = growth{}
		g = s.derive(n, param)
		s.grown[key] = g
	}
	return g
}

func (s *Sums) derive(n, param *ir.Node) growth {
	moved := func(from *ir.Node, by growth, op func(a, b int64) (int64, bool)) growth {
		g := s.growth(from, param)
		sum, fits := combine(by.base(g.Interval), by.Interval, op)
		return growth{sum, g.known && by.known && fits, g.adds || by.adds, g.restarts || by.restarts}
	}
	value := func(i int) growth { return growth{Interval: s.ranges.Of(n.Args[i]), known: true, adds: true} }
	switch {
	case n == param:
		return growth{known: true}
	case n.Op == ir.Add && s.growth(n.Args[1], param).known:
		return moved(n.Args[1], value(0), addExact)
	case n.Op == ir.Add:
		return moved(n.Args[0], value(1), addExact)
	case n.Op == ir.Sub:
		return moved(n.Args[0], value(1), subExact)
	case n.Op == ir.Select:
		return s.either(n.Args[1:], param)
	case n.Op == ir.Result, n.Op == ir.Min, n.Op == ir.Max:
		return s.either(Sources(n, s.breaks), param)
	case n.Op == ir.Param && n.Target != nil && n.Target.Op == ir.Loop && s.growth(n.Target.Args[n.Imm], param).known:
		return moved(n.Target.Args[n.Imm], s.total(n), addExact)
	}
	return growth{}
}

func (s *Sums) either(values []*ir.Node, param *ir.Node) growth {
	if !slices.ContainsFunc(values, func(n *ir.Node) bool { return s.growth(n, param).known }) {
		return growth{}
	}
	all := growth{Interval: empty, known: true}
	for _, n := range values {
		g := s.growth(n, param)
		if !g.known {
			g = growth{Interval: s.ranges.Of(n), restarts: true}
		}
		all.Interval, all.adds, all.restarts = all.Union(g.Interval), all.adds || g.adds, all.restarts || g.restarts
	}
	return all
}
