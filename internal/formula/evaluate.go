package formula

import (
	"math"
	"math/bits"
)

// A Range bounds a number. Both ends are included.
type Range struct{ Lo, Hi int64 }

var (
	anything = Range{math.MinInt64, math.MaxInt64}
	maybe    = Range{0, 1}
)

// Exactly is the range of one number.
func Exactly(v int64) Range { return Range{v, v} }

func (r Range) isExact() bool { return r.Lo == r.Hi }

func (r Range) union(s Range) Range { return Range{min(r.Lo, s.Lo), max(r.Hi, s.Hi)} }

func (r Range) within(s Range) bool { return r.Lo >= s.Lo && r.Hi <= s.Hi }

// A Launch holds the numbers that a formula depends on.
type Launch struct {
	Box                 [3]Range
	Size, Origin        [3]int
	Scalars, Lens, Caps []int64
}

// Evaluate appends the range of each step to values, which holds those of the steps
// before. If l is nil, the ranges hold for every launch.
func (f Formula) Evaluate(values []Range, l *Launch) []Range {
	for _, s := range f[len(values):] {
		if s.Op < Add {
			values = append(values, l.leaf(s.Op, s.Args[0]))
		} else {
			values = append(values, apply(s.Op, values[s.Args[0]], values[s.Args[1]], values[s.Args[2]]))
		}
	}
	return values
}

// Result returns one of the formula's three results, given the ranges of its steps.
func (f Formula) Result(values []Range, i int) Range { return values[f[len(f)-1].Args[i]] }

func (l *Launch) leaf(op Op, i int64) Range {
	switch {
	case op == Const:
		return Exactly(i)
	case op == Any, l == nil:
		return anything
	}
	switch op {
	case Scalar:
		return Exactly(l.Scalars[i])
	case Len:
		return Exactly(l.Lens[i])
	case Cap:
		return Exactly(l.Caps[i])
	case Size:
		return Exactly(int64(l.Size[i]))
	case Origin:
		return Exactly(int64(l.Origin[i]))
	case First:
		return Exactly(l.Box[0].Lo)
	case End:
		return corners(Exactly(l.Box[0].Hi), Exactly(1), add)
	}
	return l.Box[i]
}

func apply(op Op, a, b, c Range) Range {
	switch op {
	case Add:
		return corners(a, b, add)
	case Sub:
		return corners(a, b, func(x, y int64) (int64, bool) { return x - y, (x-y < x) == (y > 0) })
	case Mul:
		return corners(a, b, multiply)
	case Div, DivU, Rem, RemU:
		return divide(op, a, b)
	case Min:
		return Range{min(a.Lo, b.Lo), min(a.Hi, b.Hi)}
	case Max:
		return Range{max(a.Lo, b.Lo), max(a.Hi, b.Hi)}
	case And:
		return and(a, b)
	case Shr, ShrU:
		if b.Lo >= 0 && (op == Shr || a.Lo >= 0) {
			return corners(a, b, func(x, y int64) (int64, bool) { return x >> y, true })
		}
	case Eq:
		return decide(a.isExact() && a == b, a.Hi < b.Lo || b.Hi < a.Lo)
	case Lt:
		return decide(a.Hi < b.Lo, a.Lo >= b.Hi)
	case LtU:
		if a.Lo^a.Hi < 0 || b.Lo^b.Hi < 0 {
			return maybe
		}
		return decide(uint64(a.Hi) < uint64(b.Lo), uint64(a.Lo) >= uint64(b.Hi))
	case Select:
		return choose(a, b, c)
	case Either:
		return a.union(b)
	case Within:
		return choose(decide(a.within(b), true), a, anything)
	case Wrap:
		return choose(decide(a.within(b), true), a, b)
	case Unsigned:
		return choose(decide(a.Lo >= 0, a.Hi < 0), Range{max(a.Lo, 0), max(a.Hi, 0)}, corners(Range{min(a.Lo, -1), min(a.Hi, -1)}, b, add))
	}
	return anything
}

func decide(always, never bool) Range {
	switch {
	case always:
		return Exactly(1)
	case never:
		return Exactly(0)
	}
	return maybe
}

func choose(cond, then, otherwise Range) Range {
	switch cond {
	case Exactly(1):
		return then
	case Exactly(0):
		return otherwise
	}
	return then.union(otherwise)
}

func add(x, y int64) (sum int64, fits bool) { return x + y, (x+y > x) == (y > 0) }

func multiply(x, y int64) (product int64, fits bool) {
	high, _ := bits.Mul64(uint64(x), uint64(y))
	return x * y, int64(high)-x>>63&y-y>>63&x == x*y>>63
}

// corners bounds an operation that is monotonic in each operand.
func corners(a, b Range, op func(x, y int64) (int64, bool)) Range {
	out := Range{math.MaxInt64, math.MinInt64}
	for _, x := range [2]int64{a.Lo, a.Hi} {
		for _, y := range [2]int64{b.Lo, b.Hi} {
			v, fits := op(x, y)
			if !fits {
				return anything
			}
			out = out.union(Exactly(v))
		}
	}
	return out
}

func divide(op Op, a, b Range) Range {
	switch {
	case b.Lo <= 0, op == DivU && a.Lo < 0:
		return anything
	case op == Div, op == DivU:
		return corners(a, b, func(x, y int64) (int64, bool) { return x / y, true })
	case a.Lo < 0 && op == RemU:
		return Range{0, b.Hi - 1}
	case a.Lo < 0:
		return Range{1 - b.Hi, b.Hi - 1}
	case b.isExact() && a.Lo/b.Lo == a.Hi/b.Lo:
		return Range{a.Lo % b.Lo, a.Hi % b.Lo}
	}
	return Range{0, min(a.Hi, b.Hi-1)}
}

func and(a, b Range) Range {
	switch {
	case a.isExact() && b.isExact():
		return Exactly(a.Lo & b.Lo)
	case a.Lo >= 0 && b.Lo >= 0:
		return Range{0, min(a.Hi, b.Hi)}
	case a.Lo >= 0:
		return Range{0, a.Hi}
	case b.Lo >= 0:
		return Range{0, b.Hi}
	}
	return anything
}
