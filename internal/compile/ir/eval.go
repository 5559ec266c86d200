package ir

import (
	"math"
	"math/bits"
)

// Canonical returns the 64 bits that stand for a value of type t with the given
// low bits: integers are sign-extended, and the rest zero-extended.
func Canonical(t Type, v uint64) uint64 {
	if t.IsInt() {
		spare := 64 - t.Bits()
		return uint64(int64(v) << spare >> spare)
	}
	return Unsigned(t, v)
}

// Unsigned returns the low bits of v that type t holds.
func Unsigned(t Type, v uint64) uint64 { return v & (math.MaxUint64 >> (64 - t.Bits())) }

func boolBits(v bool) uint64 {
	if v {
		return 1
	}
	return 0
}

// Eval applies a pure operation to canonical bits. The result has type to, and
// the last argument has type from. Missing arguments are ignored.
func Eval(op Op, to, from Type, a, b, c uint64) uint64 {
	switch {
	case op == Select:
		if a != 0 {
			return b
		}
		return c
	case op.IsConversion():
		return Canonical(to, convert(op, to, from, a))
	case op == Not && to == Bool:
		return a ^ 1
	case from.IsFloat():
		return evalFloat(op, from, FloatValue(from, a), FloatValue(from, b), FloatValue(from, c), a)
	}
	return Canonical(to, evalInt(op, from, int64(a), int64(b)))
}

func evalInt(op Op, t Type, a, b int64) uint64 {
	ua, ub := Unsigned(t, uint64(a)), Unsigned(t, uint64(b))
	if b == 0 {
		switch op {
		case Div, DivU:
			return 0
		case Rem, RemU:
			return ua
		}
	}
	switch op {
	case Add:
		return ua + ub
	case Sub:
		return ua - ub
	case Mul:
		return ua * ub
	case Div:
		return uint64(a / b)
	case DivU:
		return ua / ub
	case Rem:
		return uint64(a % b)
	case RemU:
		return ua % ub
	case MulHi:
		if t != I64 {
			return uint64(a * b >> t.Bits())
		}
		hi, _ := bits.Mul64(ua, ub)
		return hi - uint64(a>>63&b) - uint64(b>>63&a)
	case MulHiU:
		if t != I64 {
			return ua * ub >> t.Bits()
		}
		hi, _ := bits.Mul64(ua, ub)
		return hi
	case Min:
		return uint64(min(a, b))
	case Max:
		return uint64(max(a, b))
	case MinU:
		return min(ua, ub)
	case MaxU:
		return max(ua, ub)
	case And:
		return ua & ub
	case Or:
		return ua | ub
	case Xor:
		return ua ^ ub
	case Shl:
		return ua << ub
	case Shr:
		return uint64(a >> ub)
	case ShrU:
		return ua >> ub
	case Not:
		return ^ua
	case Neg:
		return -ua
	case PopCount:
		return uint64(bits.OnesCount64(ua))
	case LeadingZeros:
		return uint64(t.Bits() - bits.Len64(ua))
	case Within:
		return ua
	case LtU:
		return boolBits(ua < ub)
	case LeU:
		return boolBits(ua <= ub)
	}
	return compare(op, a, b)
}

func compare[T int64 | float64](op Op, a, b T) uint64 {
	switch op {
	case Eq:
		return boolBits(a == b)
	case Ne:
		return boolBits(a != b)
	case Lt:
		return boolBits(a < b)
	case Le:
		return boolBits(a <= b)
	}
	panic("ir: cannot evaluate " + op.String())
}

// evalFloat works in float64 for both types: rounding twice is harmless for one
// basic operation on float32 values. FMA is the exception.
func evalFloat(op Op, t Type, a, b, c float64, aBits uint64) uint64 {
	var r float64
	switch op {
	case Neg:
		return aBits ^ 1<<(t.Bits()-1)
	case Abs:
		return aBits &^ (1 << (t.Bits() - 1))
	case Add:
		r = a + b
	case Sub:
		r = a - b
	case Mul:
		r = a * b
	case Div:
		r = a / b
	case Min:
		r = min(a, b)
	case Max:
		r = max(a, b)
	case Sqrt:
		r = math.Sqrt(a)
	case RsqrtApprox:
		r = 1 / math.Sqrt(a)
	case Floor:
		r = math.Floor(a)
	case Ceil:
		r = math.Ceil(a)
	case RoundToZero:
		r = math.Trunc(a)
	case RoundToEven:
		r = math.RoundToEven(a)
	case FMA:
		if t == F32 {
			r = sumRoundedToOdd(float64(a*b), c)
		} else {
			r = math.FMA(a, b, c)
		}
	default:
		return compare(op, a, b)
	}
	return FloatBits(t, r)
}

// sumRoundedToOdd adds so that an inexact sum has an odd last bit, after which
// rounding to float32 gives what one rounding of the exact sum would.
func sumRoundedToOdd(a, b float64) float64 {
	sum := a + b
	bPart := sum - a
	lost := (a - (sum - bPart)) + (b - bPart)
	if lost == 0 || math.IsNaN(lost) || math.Float64bits(sum)&1 == 1 {
		return sum
	}
	return math.Nextafter(sum, math.Copysign(math.Inf(1), lost))
}

func convert(op Op, to, from Type, a uint64) uint64 {
	switch op {
	case ZeroExt:
		return Unsigned(from, a)
	case IntToFloat:
		return toFloat(to, int64(a))
	case UintToFloat:
		return toFloat(to, Unsigned(from, a))
	case FloatToFloat:
		return FloatBits(to, FloatValue(from, a))
	case FloatToInt, FloatToIntInRange:
		v, limit := FloatValue(from, a), math.Ldexp(1, to.Bits()-1)
		switch {
		case math.IsNaN(v):
			return 0
		case v >= limit:
			return 1<<(to.Bits()-1) - 1
		}
		return uint64(int64(max(v, -limit)))
	case FloatToUint:
		switch v := FloatValue(from, a); {
		case v >= math.Ldexp(1, to.Bits()):
			return math.MaxUint64
		case v > 0:
			return uint64(v)
		}
		return 0
	}
	return a
}

func toFloat[T int64 | uint64](t Type, v T) uint64 {
	if t == F32 {
		return uint64(math.Float32bits(float32(v)))
	}
	return math.Float64bits(float64(v))
}
