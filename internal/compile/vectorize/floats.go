package vectorize

import (
	"math"

	"github.com/volley-hpc/volley/internal/compile/ir"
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
	raised := l.Op(ir.Select, l.Op(ir.Lt, float(least), x), x, float(least)) // a NaN too
	var result *ir.Node
	if t < ir.I32 {
		clamped := l.Op(ir.Select, l.Op(ir.Lt, raised, float(past-1)), raised, float(past-1))
		result = l.Convert(ir.Trunc, t, l.Convert(ir.FloatToIntInRange, ir.I32, clamped))
	} else {
		result = l.Convert(ir.FloatToIntInRange, t, raised)
		if !signed {
			upper := l.with(ir.Xor, l.Convert(ir.FloatToIntInRange, t, l.Op(ir.Sub, x, float(past/2))), opt.Whole(t).Lo)
			result = l.Op(ir.Select, l.Op(ir.Le, float(past/2), x), upper, result)
		}
		result = l.Op(ir.Select, l.Op(ir.Le, float(past), x), l.Int(t, greatest), result)
	}
	if !signed {
		return result
	}
	return l.Op(ir.Select, l.Op(ir.Eq, x, x), result, l.Int(t, 0))
}
