package elementary

import (
	"math"
	"unsafe"
)

// Float is the types that the functions work on.
type Float interface{ ~float32 | ~float64 }

// is32 reports whether T is a float32. Compilers reduce it to a constant.
func is32[T Float]() bool { return unsafe.Sizeof(T(0)) == 4 }

// byType returns the number that is meant for T.
func byType[T Float](single float32, double float64) T {
	if is32[T]() {
		return T(single)
	}
	return T(double)
}

func choose[T Float](cond bool, then, otherwise T) T {
	if cond {
		return then
	}
	return otherwise
}

// rarely returns cond. As the whole condition of an if statement, it tells the
// compiler to skip the body where no lane needs it, and to favour the other code.
func rarely(cond bool) bool { return cond }

// unfused returns x. If that is a product, no sum fuses with it.
func unfused[T Float](x T) T { return T(x) } //nolint:unconvert // the conversion rounds

func clamp[T Float](x, least, greatest T) T { return min(max(x, least), greatest) }

func inf[T Float]() T { return T(math.Inf(1)) }

func nan[T Float]() T { return T(math.NaN()) }

// FMA returns x*y + z, rounded once. In a kernel it is one instruction.
func FMA[T Float](x, y, z T) T {
	if is32[T]() {
		return T(fma32(float32(x), float32(y), float32(z)))
	}
	return T(math.FMA(float64(x), float64(y), float64(z)))
}

// fma32 works in float64, where the product is exact. An inexact sum that looks
// like a tie between two float32s is first moved off it, toward the exact one.
func fma32(x, y, z float32) float32 {
	product := float64(float64(x) * float64(y))
	rounded := product + float64(z)
	if math.Float64bits(rounded)&(1<<28-1) == 0 {
		if lost := sum(product, float64(z)).lo; math.Abs(lost) > 0 {
			rounded = math.Nextafter(rounded, math.Copysign(math.MaxFloat64, lost))
		}
	}
	return float32(rounded)
}

// Abs returns the magnitude of x.
func Abs[T Float](x T) T { return T(math.Abs(float64(x))) }

// Sqrt returns the square root of x.
func Sqrt[T Float](x T) T { return T(math.Sqrt(float64(x))) }

// Trunc returns the integer part of x.
func Trunc[T Float](x T) T { return T(math.Trunc(float64(x))) }

// Round returns the nearest integer, away from zero at a tie.
func Round[T Float](x T) T {
	justUnderHalf := byType[T](0.5-0x1p-25, 0.5-0x1p-54)
	return Trunc(unfused(x) + withSignOf(justUnderHalf, x))
}

// Copysign returns x with the sign of sign.
func Copysign[T Float](x, sign T) T { return withSignOf(Abs(x), sign) }

// Max returns the greater of x and y. An infinity beats a NaN.
func Max[T Float](x, y T) T { return choose(x == inf[T]() || y == inf[T](), inf[T](), max(x, y)) }

// Min returns the lesser of x and y. An infinity beats a NaN.
func Min[T Float](x, y T) T { return choose(x == -inf[T]() || y == -inf[T](), -inf[T](), min(x, y)) }

// Dim returns x-y, or 0 if that is negative.
func Dim[T Float](x, y T) T { return max(unfused(x)-unfused(y), 0) }
