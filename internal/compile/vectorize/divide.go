package vectorize

import (
	"math"
	"math/big"
	"math/bits"
	"slices"

	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/opt"
	"github.com/volley-hpc/volley/internal/compile/poly"
)

// divide lowers integer division and remainder, given the copies of the arguments.
func (l *legalizer) divide(n, a, b *ir.Node) *ir.Node {
	signed := n.Op == ir.Div || n.Op == ir.Rem
	dividend, operands := l.old.ranges.Of(n.Args[0]), l.old.operandRange(n)
	if operands.Lo >= 0 {
		signed = false
	}
	fixed := b.Op != ir.Const && l.old.inputs.Of(n.Args[1]) == 0 && l.old.inputs.Of(n.Args[0])&^(ir.FromY|ir.FromZ) != 0 && (l.vector || !l.isPeriodic(n.Args[0]))
	if n.Op == ir.Rem || n.Op == ir.RemU {
		if fixed && !signed {
			_, remainder := l.divideByFixed(a, greatestUnsigned(a.Type, dividend), b)
			return remainder
		}
		if d := ir.Unsigned(b.Type, b.Imm); !signed && b.Op == ir.Const && bits.OnesCount64(d) == 1 {
			return l.with(ir.And, a, int64(d-1))
		}
		narrow := ir.IntOfSize(bytesFor(l.old.ranges.Of(n).SignedBits()))
		if l.vector && n.Type > ir.I16 && operands.Within(opt.Interval{Hi: math.MaxInt16}) {
			a, b, narrow = l.Convert(ir.Trunc, ir.I16, a), l.Convert(ir.Trunc, ir.I16, b), ir.I16
		}
		remainder := l.Op(ir.Sub, a, l.Op(ir.Mul, l.Op(n.Op-ir.Rem+ir.Div, a, b), b))
		return l.inRangeOf(n, l.Convert(ir.SignExt, n.Type, l.Convert(ir.Trunc, narrow, remainder)))
	}
	extend := map[bool]ir.Op{true: ir.SignExt, false: ir.ZeroExt}[signed]
	switch {
	case b.IsConst(0):
		return b
	case b.Op == ir.Const && signed:
		return l.inRangeOf(n, l.divideBySigned(a, dividend, b.Int()))
	case b.Op == ir.Const:
		return l.inRangeOf(n, l.divideByUnsigned(a, greatestUnsigned(a.Type, dividend), ir.Unsigned(b.Type, b.Imm)))
	case fixed && signed:
		quotient, _ := l.divideByFixed(l.negatedBy(a, a), greatestMagnitude(dividend), l.negatedBy(b, b))
		return l.negatedBy(l.negatedBy(quotient, a), b)
	case fixed:
		quotient, _ := l.divideByFixed(a, greatestUnsigned(a.Type, dividend), b)
		return quotient
	case l.supports(n.Op, n.Type):
		return nil
	case !l.vector:
		return l.Convert(ir.Trunc, n.Type, l.Op(n.Op, l.Convert(extend, ir.I32, a), l.Convert(extend, ir.I32, b)))
	case n.Type == ir.I64 && !operands.Within(uint32Range) && (!signed || !operands.Within(int32Range)):
		return nil
	}
	// A float's quotient of integers that it holds with bits to spare truncates to the true one.
	float := ir.F64
	if n.Type < ir.I32 || operands.SignedBits() <= 17 && (signed || operands.Lo >= 0) {
		float = ir.F32
	}
	toFloat := func(x *ir.Node) *ir.Node {
		if signed || operands.Lo >= 0 && operands.Within(int32Range) {
			return l.Convert(ir.IntToFloat, float, l.Resize(ir.SignExt, ir.I32, x))
		}
		return l.Convert(ir.UintToFloat, float, l.Resize(ir.ZeroExt, ir.I32, x))
	}
	exact := ir.I32
	if float == ir.F64 && (operands.Lo <= math.MinInt32 || operands.Hi > math.MaxInt32 || !signed && operands.Lo < 0) {
		exact = ir.I64
	}
	quotient := l.Resize(ir.SignExt, n.Type, l.Convert(ir.FloatToIntInRange, exact, l.Op(ir.Div, toFloat(a), toFloat(b))))
	return l.Op(ir.Select, l.with(ir.Eq, b, 0), l.Int(n.Type, 0), quotient)
}

// inRangeOf gives a replacement the range of the old value, which its own steps may not show.
func (l *legalizer) inRangeOf(old, replacement *ir.Node) *ir.Node {
	known := l.old.ranges.Of(old)
	if !l.vector || l.Ranges.Of(replacement).Within(known) {
		return replacement
	}
	return l.Op(ir.Within, replacement, l.Int(old.Type, known.Lo), l.Int(old.Type, known.Hi))
}

// isPeriodic reports whether a dividend looks like a neighbour's coordinate, whose quotient is 0 or 1.
func (l *legalizer) isPeriodic(dividend *ir.Node) bool {
	p := l.old.polys.Of(dividend)
	moving, _ := p.Offset()
	return len(p) > 1 && l.old.inputs.Of(dividend)&ir.FromData == 0 &&
		!slices.ContainsFunc(moving, func(t poly.Term) bool { return len(t.Factors) > 1 || magnitude(t.Coefficient) > 1 })
}

func greatestUnsigned(t ir.Type, r opt.Interval) uint64 {
	if r.Lo < 0 {
		return ir.Unsigned(t, math.MaxUint64)
	}
	return uint64(r.Hi)
}

func magnitude(v int64) uint64 { return uint64(v^v>>63) - uint64(v>>63) }

func greatestMagnitude(r opt.Interval) uint64 { return max(magnitude(r.Lo), magnitude(r.Hi)) }

// negatedBy returns -v if x is negative, and otherwise v.
func (l *legalizer) negatedBy(v, x *ir.Node) *ir.Node {
	return l.Op(ir.Sub, l.Op(ir.Xor, v, l.sign(x)), l.sign(x))
}

// divideByFixed divides an unsigned x of at most greatest by what is the same for the whole launch. The
// product with a rounded-down reciprocal (Barrett) falls short of the quotient by one at most.
func (l *legalizer) divideByFixed(x *ir.Node, greatest uint64, d *ir.Node) (quotient, remainder *ir.Node) {
	wide, t := x.Type, ir.IntOfSize(max(bytesFor(bits.Len64(max(greatest, greatest+1))), 2))
	if t = min(t, max(wide, ir.I16)); t < wide {
		d = l.with(ir.MinU, d, int64(ir.Unsigned(t, math.MaxUint64)))
	}
	x, d = l.Resize(ir.ZeroExt, t, x), l.Resize(ir.ZeroExt, t, d)
	quotient = l.Op(ir.MulHiU, x, l.Op(ir.DivU, l.Int(t, -1), d))
	remainder = l.Op(ir.Sub, x, l.Op(ir.Mul, quotient, d))
	quotient = l.Op(ir.Add, quotient, l.Op(ir.Select, l.Op(ir.LeU, d, remainder), l.with(ir.MinU, d, 1), l.Int(t, 0)))
	remainder = l.Op(ir.MinU, remainder, l.Op(ir.Sub, remainder, d))
	bounded := func(v *ir.Node) *ir.Node {
		if v = l.Resize(ir.ZeroExt, wide, v); greatest > uint64(opt.Whole(wide).Hi) {
			return v
		}
		return l.Op(ir.Within, v, l.Int(wide, 0), l.Int(wide, int64(greatest)))
	}
	return bounded(quotient), bounded(remainder)
}

// divideBySigned divides the magnitudes, and then restores the sign. A power of two only needs negative numbers rounded up.
func (l *legalizer) divideBySigned(x *ir.Node, r opt.Interval, d int64) (quotient *ir.Node) {
	wide, by := x.Type, magnitude(d)
	if l.vector {
		x = l.Convert(ir.Trunc, min(ir.IntOfSize(max(bytesFor(r.SignedBits()), 2)), wide), x)
	}
	switch {
	case by == 2:
		quotient = l.with(ir.Shr, l.Op(ir.Sub, x, l.sign(x)), 1)
	case bits.OnesCount64(by) == 1 && by <= greatestMagnitude(r):
		quotient = l.with(ir.Shr, l.Op(ir.Add, x, l.with(ir.And, l.sign(x), int64(by-1))), int64(bits.TrailingZeros64(by)))
	default:
		quotient = l.negatedBy(l.divideByUnsigned(l.negatedBy(x, x), greatestMagnitude(r), by), x)
	}
	quotient = l.Convert(ir.SignExt, wide, quotient)
	if d < 0 {
		return l.Op(ir.Neg, quotient)
	}
	return quotient
}

// divideByUnsigned divides an x of at most greatest by multiplying with a
// rounded-up reciprocal (Granlund and Montgomery), in the narrowest type that holds x.
func (l *legalizer) divideByUnsigned(x *ir.Node, greatest, d uint64) *ir.Node {
	if d > greatest {
		return l.Int(x.Type, 0)
	}
	if bits.OnesCount64(d) == 1 {
		return l.with(ir.ShrU, x, int64(bits.TrailingZeros64(d)))
	}
	t := ir.IntOfSize(max(bytesFor(bits.Len64(greatest)), 2))
	narrow, divisor := l.Resize(ir.ZeroExt, t, x), new(big.Int).SetUint64(d)
	for shift := 0; ; shift++ {
		scale := new(big.Int).Lsh(big.NewInt(1), uint(t.Bits()+shift))
		reciprocal := new(big.Int).Div(scale, divisor)
		reciprocal.Add(reciprocal, big.NewInt(1))
		excess := new(big.Int).Mul(reciprocal, divisor)
		if excess.Sub(excess, scale).Mul(excess, new(big.Int).SetUint64(greatest)).Cmp(scale) >= 0 {
			continue
		}
		long := reciprocal.BitLen() > t.Bits()
		upper := l.with(ir.MulHiU, narrow, int64(reciprocal.SetBit(reciprocal, t.Bits(), 0).Uint64()))
		if long { // add x for the reciprocal's top bit, halving first so as not to overflow
			upper = l.Op(ir.Add, l.with(ir.ShrU, l.Op(ir.Sub, narrow, upper), 1), upper)
			shift--
		}
		return l.Resize(ir.ZeroExt, x.Type, l.with(ir.ShrU, upper, int64(shift)))
	}
}

// tryShortQuotients returns f with each division of 64 bits that would run lane by lane tried in 32 bits first.
func tryShortQuotients(k *ir.Kernel, f *ir.Func, size Gang) *ir.Func {
	inputs := ir.InputsOf{}
	isLong := func(n *ir.Node) bool {
		return n.Op >= ir.Div && n.Op <= ir.RemU && n.Type == ir.I64 && inputs.Of(n.Args[1]) != 0
	}
	if !ir.Contains(f.Body, isLong) {
		return f
	}
	l, r := spreadOut(k, f, size), opt.NewRewriter()
	r.Replace = func(n *ir.Node) *ir.Node {
		if !isLong(n) || !l.spread(n).varying || l.operandRange(n).Within(uint32Range) || l.operandRange(n).Within(int32Range) {
			return nil
		}
		a, b := r.Copy(n.Args[0]), r.Copy(n.Args[1])
		short := func(x *ir.Node) *ir.Node {
			return r.Op(ir.And, r.Convert(ir.Trunc, ir.I32, x), r.Int(ir.I32, math.MaxInt32))
		}
		quick := r.Convert(ir.ZeroExt, ir.I64, r.Op(n.Op, short(a), short(b)))
		return usually(r, quick, r.Op(ir.LtU, r.Int(ir.I64, math.MaxInt32), r.Op(ir.Or, a, b)), n.Op, a, b)
	}
	return r.Rewrite(f)
}
