package elementary

import "math"

// The layouts of float32 and float64.
const (
	fractionBits32, fractionBits64 = 23, 52
	sign32, sign64                 = 1 << 31, 1 << 63
	one32, one64                   = 1 << fractionBits32, 1 << fractionBits64 // of the exponent
)

func bits32[T Float](x T) uint32 { return math.Float32bits(float32(x)) }
func bits64[T Float](x T) uint64 { return math.Float64bits(float64(x)) }
func from32[T Float](b uint32) T { return T(math.Float32frombits(b)) }
func from64[T Float](b uint64) T { return T(math.Float64frombits(b)) }

// Signbit reports whether x is negative or -0.
func Signbit[T Float](x T) bool {
	if is32[T]() {
		return int32(bits32(x)) < 0
	}
	return int64(bits64(x)) < 0
}

// withSignOf negates x if sign is negative or -0.
func withSignOf[T Float](x, sign T) T {
	if is32[T]() {
		return from32[T](bits32(x) ^ bits32(sign)&sign32)
	}
	return from64[T](bits64(x) ^ bits64(sign)&sign64)
}

// A whole is a small integer n, held as n + wholeOffset. At that magnitude the
// last place counts ones, so adding the offset rounds, and leaves n in the low bits.
type whole[T Float] struct{ shifted T }

func wholeOffset[T Float]() T { return byType[T](3*one32/2, 3*one64/2) }

// nearest returns the integer nearest to x*y.
func nearest[T Float](x, y T) whole[T] { return whole[T]{FMA(x, y, wholeOffset[T]())} }

func wholeOf[T Float](x T) whole[T] { return whole[T]{x + wholeOffset[T]()} }

func (n whole[T]) value() T { return n.shifted - wholeOffset[T]() }

func (n whole[T]) plus(k T) whole[T] { return whole[T]{n.shifted + k} }

func (n whole[T]) isOdd() bool {
	if is32[T]() {
		return int32(bits32(n.shifted)<<31) < 0
	}
	return int64(bits64(n.shifted)<<63) < 0
}

// negateByBit negates x if the given bit of n is set.
func (n whole[T]) negateByBit(bit uint, x T) T {
	if is32[T]() {
		return from32[T](bits32(x) ^ bits32(n.shifted)>>bit<<31)
	}
	return from64[T](bits64(x) ^ bits64(n.shifted)>>bit<<63)
}

// power returns 2^n, which must be normal.
func (n whole[T]) power() T { return n.shift(1) }

// scale returns x * 2^n. It multiplies twice, so the result may overflow or be subnormal.
func (n whole[T]) scale(x T) T {
	half := nearest(n.value(), 0.5)
	return unfused(x * half.power() * n.plus(-half.value()).power())
}

// shift returns x * 2^n, for an x near 1 and a normal result.
func (n whole[T]) shift(x T) T {
	if is32[T]() {
		return from32[T](bits32(x) + bits32(n.shifted)<<fractionBits32)
	}
	return from64[T](bits64(x) + bits64(n.shifted)<<fractionBits64)
}

// exceeds reports whether x is a NaN, or greater than limit in magnitude. It
// compares integers, and so leaves the floating-point units free.
func exceeds[T Float](x, limit T) bool {
	if is32[T]() {
		return int32(bits32(x)&^sign32) > int32(bits32(limit))
	}
	return int64(bits64(x)&^sign64) > int64(bits64(limit))
}

// isPositiveNormal reports whether x is finite, above 0 and not subnormal.
func isPositiveNormal[T Float](x T) bool {
	if is32[T]() {
		return int32(bits32(x)+one32) >= 2*one32
	}
	return int64(bits64(x)+one64) >= 2*one64
}

// splitNormal returns f and n such that x = (1+f) * 2^n, with 1+f between √½ and
// √2, for a positive normal x.
func splitNormal[T Float](x T) (f, n T) {
	if is32[T]() {
		above := bits32(x) - bits32(T(math.Sqrt2/2))
		return from32[T](bits32(x)-above&^(one32-1)) - 1, T(int32(above) >> fractionBits32)
	}
	// Not every CPU converts vectors of int64, so the exponent is set in the low bits of 2^52.
	above := bits64(x) - bits64(T(math.Sqrt2/2))
	const lift float64 = sign64 >> fractionBits64
	lifted := from64[T]((above^sign64)>>fractionBits64 | bits64(float64(one64)))
	return from64[T](bits64(x)-above&^(one64-1)) - 1, lifted - T(one64+lift)
}

// split is splitNormal for any positive finite x.
func split[T Float](x T) (f, n T) {
	subnormal := x < byType[T](0x1p-126, 0x1p-1022)
	f, n = splitNormal(choose(subnormal, x*0x1p60, x))
	return f, choose(subnormal, n-60, n)
}
