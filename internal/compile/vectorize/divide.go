package vectorize

import (
	"math"
	"math/big"
	"math/bits"

	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/opt"
)

// divide lowers integer division and remainder, given the copies of the arguments.
func (l *legalizer) divide(n, a, b *ir.Node) *ir.Node {
	signed := n.Op == ir.Div || n.Op == ir.Rem
	dividend, operands := l.old.ranges.Of(n.Args[0]), l.old.operandRange(n)
	if operands.Lo >= 0 {
		signed = false
	}
	if n.Op == ir.Rem || n.Op == ir.RemU {
		if d := ir.Unsigned(b.Type, b.Imm); !signed && b.Op == ir.Const && bits.OnesCount64(d) == 1 {
			return l.with(ir.And, a, int64(d-1))
		}
		remainder := l.Op(ir.Sub, a, l.Op(ir.Mul, l.Op(n.Op-ir.Rem+ir.Div, a, b), b))
		narrow := ir.IntOfSize(bytesFor(l.old.ranges.Of(n).SignedBits())) // keeps what is known of its range
		return l.Convert(ir.SignExt, n.Type, l.Convert(ir.Trunc, narrow, remainder))
	}
	extend := map[bool]ir.Op{true: ir.SignExt, false: ir.ZeroExt}[signed]
	switch {
	case b.IsConst(0):
		return b
	case b.Op == ir.Const && signed:
		return l.divideBySigned(a, dividend, b.Int())
	case b.Op == ir.Const:
		return l.divideByUnsigned(a, greatestUnsigned(a.Type, dividend), ir.Unsigned(b.Type, b.Imm))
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

func greatestUnsigned(t ir.Type, r opt.Interval) uint64 {
	if r.Lo < 0 {
		return ir.Unsigned(t, math.MaxUint64)
	}
	return uint64(r.Hi)
}

// divideBySigned divides the magnitudes, and then restores the sign.
func (l *legalizer) divideBySigned(x *ir.Node, r opt.Interval, d int64) *ir.Node {
	magnitude := func(v int64) uint64 { return uint64(v^v>>63) - uint64(v>>63) }
	sign := l.sign(x)
	negate := func(v *ir.Node) *ir.Node { return l.Op(ir.Sub, l.Op(ir.Xor, v, sign), sign) }
	quotient := negate(l.divideByUnsigned(negate(x), max(magnitude(r.Lo), magnitude(r.Hi)), magnitude(d)))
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
