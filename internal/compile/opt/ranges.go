package opt

import (
	"math"
	"math/bits"

	"github.com/volley-hpc/volley/internal/compile/ir"
)

// maxLength exceeds the length of any slice whose elements take space.
const maxLength = 1 << 48

// An Interval bounds an integer, read as signed. Both ends are included.
type Interval struct{ Lo, Hi int64 }

// Whole returns every value of an integer type.
func Whole(t ir.Type) Interval {
	return Interval{math.MinInt64 >> (64 - t.Bits()), math.MaxInt64 >> (64 - t.Bits())}
}

// Within reports whether all of i is in outer.
func (i Interval) Within(outer Interval) bool { return i.Lo >= outer.Lo && i.Hi <= outer.Hi }

// Union returns the least interval that holds both.
func (i Interval) Union(j Interval) Interval { return Interval{min(i.Lo, j.Lo), max(i.Hi, j.Hi)} }

// Bits returns how many bits hold every value, with a sign bit only if one is negative.
func (i Interval) Bits() int {
	if i.Lo >= 0 {
		return bits.Len64(uint64(i.Hi))
	}
	return i.SignedBits()
}

// SignedBits returns how many bits hold every value and its sign.
func (i Interval) SignedBits() int { return 1 + bits.Len64(uint64(max(i.Hi, ^i.Lo, 0))) }

// Ranges holds the intervals of integer values. They are true wherever the value
// is computed, whatever conditions lead there. They need not be in a vector's inactive lanes.
type Ranges map[*ir.Node]Interval

// Of returns the interval of an integer value.
func (r Ranges) Of(n *ir.Node) Interval {
	if n.Op == ir.Const {
		return Interval{n.Int(), n.Int()}
	}
	i, ok := r[n]
	if !ok {
		if i, ok = r.derive(n); !ok || !i.Within(Whole(n.Type)) {
			i = Whole(n.Type)
		}
		r[n] = i
	}
	return i
}

// derive bounds n's exact result, which may be beyond its type.
func (r Ranges) derive(n *ir.Node) (Interval, bool) {
	switch n.Op {
	case ir.Len, ir.Cap:
		return Interval{0, maxLength}, true
	case ir.Size, ir.InGroup, ir.Group:
		return Interval{0, math.MaxInt64}, true
	case ir.Select:
		return r.Of(n.Args[1]).Union(r.Of(n.Args[2])), true
	case ir.Trunc, ir.SignExt:
		return r.Of(n.Args[0]), true
	case ir.ZeroExt:
		if x := r.Of(n.Args[0]); x.Lo >= 0 {
			return x, true
		}
		return Interval{0, 1<<n.Args[0].Type.Bits() - 1}, true
	case ir.Add:
		if mean, ok := r.weightedMean(n); ok {
			return mean, true
		}
	case ir.Within:
		return Interval{n.Args[1].Int(), n.Args[2].Int()}, true
	case ir.FloatToInt:
		return r.BoundsOf(n.Args[0]).Integers()
	case ir.FloatToUint:
		i, ok := r.BoundsOf(n.Args[0]).Integers()
		return Interval{0, i.Hi}, ok
	case ir.LeadingZeros:
		width := int64(n.Type.Bits())
		if x := r.Of(n.Args[0]); x.Lo >= 0 {
			return Interval{width - int64(x.Bits()), width - int64(bits.Len64(uint64(x.Lo)))}, true
		}
		return Interval{0, width}, true
	case ir.PopCount:
		return Interval{0, int64(n.Type.Bits())}, true
	case ir.Max:
		if x := n.Args[0]; n.Args[1].Op == ir.Neg && n.Args[1].Args[0] == x && r.Of(x).Lo > Whole(n.Type).Lo {
			return Interval{0, max(r.Of(x).Hi, -r.Of(x).Lo)}, true
		}
	case ir.Neg:
		return combine(Interval{}, r.Of(n.Args[0]), subExact)
	}
	if !n.Op.IsPure() || len(n.Args) != 2 {
		return Interval{}, false
	}
	return deriveBinary(n.Op, n.Type, r.Of(n.Args[0]), r.Of(n.Args[1]))
}

// weightedMean bounds a*w + b*(total-w), as in blending, which is no more than a or b times the total.
func (r Ranges) weightedMean(sum *ir.Node) (Interval, bool) {
	left, right := sum.Args[0], sum.Args[1]
	if left.Op != ir.Mul || right.Op != ir.Mul {
		return Interval{}, false
	}
	for i, w := range left.Args {
		for j, v := range right.Args {
			if total := max(r.complement(w, v), r.complement(v, w)); total > 0 {
				return combine(r.Of(left.Args[1-i]).Union(r.Of(right.Args[1-j])), Interval{total, total}, mulExact)
			}
		}
	}
	return Interval{}, false
}

// complement returns the total if rest is total-w and neither is negative, and otherwise 0.
func (r Ranges) complement(w, rest *ir.Node) int64 {
	if w.Op == ir.ZeroExt && rest.Op == ir.ZeroExt {
		if x, y := w.Args[0], rest.Args[0]; y.Op == ir.Not && y.Args[0] == x || y.Op == ir.Sub && y.Args[0].IsConst(-1) && y.Args[1] == x {
			return 1<<x.Type.Bits() - 1
		}
	}
	if rest.Op == ir.Sub && rest.Args[0].Op == ir.Const && rest.Args[1] == w && r.Of(w).Within(Interval{0, rest.Args[0].Int()}) {
		return rest.Args[0].Int()
	}
	return 0
}

func deriveBinary(op ir.Op, t ir.Type, x, y Interval) (Interval, bool) {
	natural := x.Lo >= 0 && y.Lo >= 0
	switch op {
	case ir.Add:
		return combine(x, y, addExact)
	case ir.Sub:
		return combine(x, y, subExact)
	case ir.Mul:
		return combine(x, y, mulExact)
	case ir.Min:
		return Interval{min(x.Lo, y.Lo), min(x.Hi, y.Hi)}, true
	case ir.Max:
		return Interval{max(x.Lo, y.Lo), max(x.Hi, y.Hi)}, true
	case ir.And, ir.MinU:
		if natural {
			return Interval{0, min(x.Hi, y.Hi)}, true
		}
		if x.Lo >= 0 {
			return Interval{0, x.Hi}, true
		}
		return Interval{0, y.Hi}, y.Lo >= 0
	case ir.Or, ir.Xor:
		most := allOnesAbove(max(x.Hi, y.Hi, ^x.Lo, ^y.Lo))
		if natural {
			return Interval{0, most}, true
		}
		return Interval{^most, most}, true
	case ir.Shl:
		if y.Lo >= 0 && y.Hi < 63 {
			return combine(x, Interval{1 << y.Lo, 1 << y.Hi}, mulExact)
		}
	case ir.Shr, ir.ShrU:
		least := max(y.Lo, 0)
		if op == ir.ShrU && x.Lo < 0 {
			return Interval{0, int64(ir.Unsigned(t, math.MaxUint64) >> least)}, least > 0
		}
		if y.Lo == y.Hi && y.Lo >= 0 {
			return Interval{x.Lo >> least, x.Hi >> least}, true
		}
		return Interval{min(x.Lo>>least, 0), max(x.Hi>>least, 0)}, true
	case ir.Div, ir.DivU:
		least := max(y.Lo, 1)
		if op == ir.DivU && x.Lo < 0 {
			return Interval{0, int64(ir.Unsigned(t, math.MaxUint64) / uint64(least))}, least > 1
		}
		return Interval{min(x.Lo/least, 0), max(x.Hi/least, 0)}, y.Lo >= 0 || op == ir.DivU
	case ir.Rem, ir.RemU:
		if op == ir.RemU && x.Lo < 0 {
			return Interval{0, y.Hi - 1}, y.Lo > 0
		}
		if y.Lo > 0 {
			x = Interval{max(x.Lo, 1-y.Hi), min(x.Hi, y.Hi-1)}
		}
		return Interval{min(x.Lo, 0), max(x.Hi, 0)}, true
	}
	return Interval{}, false
}

// allOnesAbove returns the least 2^k-1 that is at least v, which is not negative.
func allOnesAbove(v int64) int64 { return int64(uint64(1)<<bits.Len64(uint64(v)) - 1) }

// combine bounds an operation that is monotonic in each argument.
func combine(x, y Interval, op func(a, b int64) (int64, bool)) (Interval, bool) {
	out := Interval{math.MaxInt64, math.MinInt64}
	for _, corner := range [4][2]int64{{x.Lo, y.Lo}, {x.Lo, y.Hi}, {x.Hi, y.Lo}, {x.Hi, y.Hi}} {
		v, ok := op(corner[0], corner[1])
		if !ok {
			return out, false
		}
		out = out.Union(Interval{v, v})
	}
	return out, true
}

func addExact(a, b int64) (int64, bool) { return a + b, (a+b > a) == (b > 0) }
func subExact(a, b int64) (int64, bool) { return a - b, (a-b < a) == (b > 0) }

func mulExact(a, b int64) (int64, bool) {
	return a * b, int64(ir.Eval(ir.MulHi, ir.I64, ir.I64, uint64(a), uint64(b), 0)) == a*b>>63
}
