package vectorize

import (
	"math"

	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/machine"
	"github.com/volley-hpc/volley/internal/compile/opt"
)

// wholeBias is the float64 from which the last bit counts ones. Its low bits and
// an integer below it can stand for each other.
const wholeBias = 1 << 52

// toFloat lowers a conversion from an integer to one that the target has, from I32 or I64.
func (l *legalizer) toFloat(n *ir.Node) *ir.Node {
	x, r := l.Copy(n.Args[0]), l.old.ranges.Of(n.Args[0])
	unsigned := n.Op == ir.UintToFloat && r.Lo < 0
	switch {
	case unsigned && l.supports(ir.UintToFloat, x.Type):
		return nil
	case unsigned && x.Type < ir.I64:
		return l.Convert(ir.IntToFloat, n.Type, l.Convert(ir.ZeroExt, ir.I64, x))
	case !unsigned && r.Within(int32Range) && (x.Type != ir.I32 || n.Op != ir.IntToFloat) && (l.vector || x.Type != ir.I64):
		return l.Convert(ir.IntToFloat, n.Type, l.Resize(ir.SignExt, ir.I32, x))
	case !l.supports(ir.IntToFloat, x.Type) && r.Within(opt.Interval{Hi: wholeBias - 1}):
		return l.Convert(ir.FloatToFloat, n.Type, l.smallToFloat(x))
	case !l.supports(ir.IntToFloat, x.Type) && n.Type == ir.F64:
		high := l.Convert(n.Op, ir.F64, l.Convert(ir.Trunc, ir.I32, l.with(ir.ShrU, x, 32)))
		return l.Op(ir.FMA, high, l.Float(ir.F64, 1<<32), l.smallToFloat(l.with(ir.And, x, math.MaxUint32)))
	case unsigned: // halve a large number, keeping a trace of the last bit for the rounding
		large := l.with(ir.Lt, x, 0)
		half := l.Op(ir.Or, l.with(ir.ShrU, x, 1), l.with(ir.And, x, 1))
		converted := l.Convert(ir.IntToFloat, n.Type, l.Op(ir.Select, large, half, x))
		return l.Op(ir.Select, large, l.Op(ir.Add, converted, converted), converted)
	case n.Op == ir.UintToFloat:
		return l.Convert(ir.IntToFloat, n.Type, x)
	}
	return nil
}

func (l *legalizer) smallToFloat(x *ir.Node) *ir.Node {
	biased := l.with(ir.Or, x, int64(math.Float64bits(wholeBias)))
	return l.Op(ir.Sub, l.Convert(ir.Bitcast, ir.F64, biased), l.Float(ir.F64, wholeBias))
}

// floatToHalves is FloatToIntInRange to I64, made of two 32-bit halves.
func (l *legalizer) floatToHalves(x *ir.Node) *ir.Node {
	whole := l.Op(ir.RoundToZero, l.Convert(ir.FloatToFloat, ir.F64, x))
	high := l.Op(ir.Floor, l.Op(ir.Mul, whole, l.Float(ir.F64, 1.0/(1<<32))))
	low := l.Op(ir.Add, l.Op(ir.FMA, high, l.Float(ir.F64, -(1<<32)), whole), l.Float(ir.F64, wholeBias))
	highBits := l.with(ir.Shl, l.Convert(ir.ZeroExt, ir.I64, l.Convert(ir.FloatToIntInRange, ir.I32, high)), 32)
	return l.Op(ir.Or, highBits, l.with(ir.And, l.Convert(ir.Bitcast, ir.I64, low), math.MaxUint32))
}

// toInteger lowers a conversion of a float that is known to fit, in 32 bits. Otherwise it returns nil.
func (l *legalizer) toInteger(n *ir.Node) *ir.Node {
	r, fits := l.old.ranges.BoundsOf(n.Args[0]).Integers()
	limits := opt.Whole(n.Type)
	if n.Op == ir.FloatToUint {
		limits = opt.Interval{Hi: 1<<min(n.Type.Bits(), 32) - 1}
	}
	if !fits || !r.Within(limits) {
		return nil
	}
	x, isNumber := l.Copy(n.Args[0]), false
	if !l.supports(ir.FloatToInt, ir.I32) {
		x, isNumber = l.withoutNaN(x)
	}
	v := l.Convert(ir.FloatToIntInRange, ir.I32, x)
	switch {
	case n.Type < ir.I32: // it loses the only bit that a NaN may set
		return l.Convert(ir.Trunc, n.Type, v)
	case isNumber:
	case r.Lo == 0:
		v = l.with(ir.And, v, math.MaxInt32)
	default:
		v = l.Op(ir.Select, l.Op(ir.Eq, x, x), v, l.Int(ir.I32, 0))
	}
	return l.Op(ir.Within, l.Convert(ir.SignExt, n.Type, v), l.Int(n.Type, r.Lo), l.Int(n.Type, r.Hi))
}

// withoutNaN returns a float that is no NaN and converts to the same integer, if x has been raised to zero. Otherwise it returns x.
func (l *legalizer) withoutNaN(x *ir.Node) (_ *ir.Node, ok bool) {
	op, inner, limit := floatClamp(x)
	switch {
	case op == ir.Max && ir.FloatValue(x.Type, limit.Imm) == 0:
		return l.Op(ir.Select, l.Op(ir.Lt, limit, inner), inner, limit), true
	case op == ir.Min && ir.FloatValue(x.Type, limit.Imm) >= 0:
		if inner, ok = l.withoutNaN(inner); ok {
			return l.Op(ir.Select, l.Op(ir.Lt, inner, limit), inner, limit), true
		}
	}
	return x, false
}

// floatClamp recognises Min or Max with a constant, or an if that does the same but for the sign of a zero.
func floatClamp(n *ir.Node) (op ir.Op, x, limit *ir.Node) {
	switch raw, _, _ := extremum(n); {
	case (n.Op == ir.Min || n.Op == ir.Max) && n.Args[1].Op == ir.Const:
		return n.Op, n.Args[0], n.Args[1]
	case raw != ir.Invalid && n.Args[1].Op == ir.Const:
		return map[ir.Op]ir.Op{machine.Lesser: ir.Min, machine.Greater: ir.Max}[raw], n.Args[2], n.Args[1]
	}
	return ir.Invalid, nil, nil
}

// saturate lowers FloatToInt and FloatToUint.
func (l *legalizer) saturate(signed bool, t ir.Type, x *ir.Node) *ir.Node {
	least, greatest, past := 0.0, int64(-1), math.Ldexp(1, t.Bits())
	if signed {
		least, greatest, past = -past/2, opt.Whole(t).Hi, past/2
	}
	if l.supports(ir.FloatToInt, ir.I32) && t < ir.I32 {
		clamped := l.with(ir.Min, l.with(ir.Max, l.Convert(ir.FloatToInt, ir.I32, x), int64(least)), int64(past-1))
		return l.Convert(ir.Trunc, t, clamped)
	}
	float := func(v float64) *ir.Node { return l.Float(x.Type, v) }
	if t < ir.I32 { // a NaN passes both clamps, and is truncated to 0
		raised := l.Op(ir.Select, l.Op(ir.Lt, x, float(least)), float(least), x)
		clamped := l.Op(ir.Select, l.Op(ir.Lt, float(past-1), raised), float(past-1), raised)
		return l.Convert(ir.Trunc, t, l.Convert(ir.FloatToIntInRange, ir.I32, clamped))
	}
	result := l.Convert(ir.FloatToIntInRange, t, l.Op(ir.Select, l.Op(ir.Lt, float(least), x), x, float(least))) // a NaN too
	if !signed {
		upper := l.with(ir.Xor, l.Convert(ir.FloatToIntInRange, t, l.Op(ir.Sub, x, float(past/2))), opt.Whole(t).Lo)
		result = l.Op(ir.Select, l.Op(ir.Le, float(past/2), x), upper, result)
	}
	result = l.Op(ir.Select, l.Op(ir.Le, float(past), x), l.Int(t, greatest), result)
	if !signed {
		return result
	}
	return l.Op(ir.Select, l.Op(ir.Eq, x, x), result, l.Int(t, 0))
}

// fuseExactProduct fuses a sum with a product of two widened float32s, which was not rounded anyway. Those of complex64s are such.
func (l *legalizer) fuseExactProduct(n *ir.Node) *ir.Node {
	for i, product := range n.Args {
		if product.Op != ir.Mul || l.uses[product] > 1 || product.Args[0].Op != ir.FloatToFloat || product.Args[1].Op != ir.FloatToFloat {
			continue
		}
		args := []*ir.Node{l.Copy(product.Args[0]), l.Copy(product.Args[1]), l.Copy(n.Args[1-i])}
		if negated := 2 - 2*i; n.Op == ir.Sub {
			args[negated] = l.Op(ir.Neg, args[negated])
		}
		return l.Op(ir.FMA, args...)
	}
	return nil
}
