// Package meaning holds kernels whose IR is compared with what Go makes of them.
package meaning

import (
	"math"
	"math/bits"

	"github.com/volley-hpc/volley"
)

type integer interface {
	~int8 | ~int16 | ~int32 | ~int64 | ~int | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~uintptr
}

type float interface{ ~float32 | ~float64 }

type level int16

// Fuses reports whether Go fuses a product and a sum, given some that differ if it does.
//
//go:noinline
func Fuses(x, y, z float64) bool { return x*y+z != float64(x*y)+z }

//volley:kernel types=int8,level,int32,int,uint8,uint16,uint32,uint64,uintptr
func integers[T integer](_ volley.Item, a, b T, out *[16]T, tests *[6]bool) {
	*out = [16]T{a + b, a - b, a * b, a & b, a | b, a ^ b, a &^ b, -a, ^a, +a, min(a, b, 5), max(a, b), a / 3, a % 7, a / b, a % b}
	*tests = [6]bool{a == b, a != b, a < b, a <= b, a > b, a >= b}
}

//volley:kernel types=int8,uint8,int32,uint32,int,uint64
func shifts[T integer](_ volley.Item, a T, narrow uint8, wide uint64, small int8, count int, out *[12]T) {
	*out = [12]T{a << narrow, a >> narrow, a << wide, a >> wide, a << 3, a >> 300, 1 << narrow, a << 2.0, a >> small, a << count}
	a <<= narrow
	out[10] = a
	out[11] >>= wide
}

//volley:kernel types=int8,uint8,level,uint32,int,uint64
func conversions[T integer](_ volley.Item, a T, f float64, ints *[6]int64, floats *[3]float64) {
	*ints = [6]int64{int64(int8(a)), int64(uint16(a)), int64(int32(a)), int64(uint32(a)), int64(a)}
	*floats = [3]float64{float64(float32(a)), float64(a), float64(float32(f / 3))}
	if f > 0 {
		ints[5] = int64(T(min(f, 100)))
	}
}

//volley:kernel types=float32,float64
func floats[T float](_ volley.Item, a, b, c T, out *[16]T, tests *[6]bool) {
	*out = [16]T{a + b, a - b, a * b, a / b, -a, min(a, b), max(a, b, c), a * 0.1, T(0.3), a*b + c, a*b - c, c - a*b, a*b + b*c, a, b, c}
	out[13] += b * c
	out[14] -= (a * c)
	out[15]++
	*tests = [6]bool{a == b, a != b, a < b, a <= b, a > b, a >= b}
}

//volley:kernel
func constants(it volley.Item, out *[4]float32, wide *[3]uint64, tiny *[1]float64) {
	const halfway = 1 + 0x1p-24 + 0x1p-60
	*out = [4]float32{halfway, 1.0 / 3, -1e-60, 'a'}
	*wide = [3]uint64{math.MaxUint64, 1e3, uint64(len(out) + it.Size().X*100 + it.Size().Y*10 + it.Size().Z)}
	tiny[0] = -1e-400
}

//volley:kernel types=float32,float64
func mathFunctions[T float](_ volley.Item, a, b T, out *[12]T, wide *[6]float64, tests *[5]bool) {
	*out = [12]T{
		T(math.Sqrt(float64(a))), T(math.Abs(float64(a))), T(math.Floor(float64(a))), T(math.Ceil(float64(a))),
		T(math.Trunc(float64(a))), T(math.RoundToEven(float64(a))), T(math.Round(float64(a))),
		T(math.Max(float64(a), float64(b))), T(math.Min(float64(a), 1)), T(math.Dim(float64(a), float64(b))),
		T(math.FMA(float64(a), float64(b), 2)), T(math.Max(float64(a), 0.1)),
	}
	x, y := float64(a), float64(b)
	*wide = [6]float64{math.Inf(-1), math.NaN(), math.Min(x, y), math.Sqrt(x)}
	if x == x && y == y {
		wide[4] = math.Copysign(x, y) + math.Float64frombits(math.Float64bits(x)>>1)
		wide[5] = float64(math.Float32frombits(math.Float32bits(float32(a)) ^ 1))
		tests[4] = math.Signbit(x)
	}
	tests[0], tests[1], tests[2], tests[3] = math.IsNaN(x), math.IsInf(x, 0), math.IsInf(x, 1), math.IsInf(x, -1)
}

//volley:kernel
func exactMath(_ volley.Item, x, y float64, n int16, out *[9]float64, ints *[2]int) {
	x = math.Ldexp(x/3, int(n))
	*out = [9]float64{x, math.Mod(x, y), math.Remainder(x, y), math.Logb(x), math.Nextafter(x, y), float64(math.Nextafter32(float32(x), 0))}
	out[6], out[7] = math.Modf(x)
	out[8], ints[0] = math.Frexp(x)
	ints[1] = math.Ilogb(x)
}

//volley:kernel
func bitFunctions(_ volley.Item, a, b, c uint64, counts *[14]int, out *[14]uint64) {
	*counts = [14]int{
		bits.Len64(a), bits.Len32(uint32(a)), bits.Len16(uint16(a)), bits.LeadingZeros8(uint8(a)), bits.LeadingZeros(uint(a)),
		bits.TrailingZeros(uint(a)), bits.TrailingZeros32(uint32(a)), bits.TrailingZeros16(uint16(a)), bits.TrailingZeros8(uint8(a)),
		bits.OnesCount(uint(a)), bits.OnesCount32(uint32(a)), bits.OnesCount16(uint16(a)), bits.OnesCount8(uint8(a)),
	}
	*out = [14]uint64{
		bits.RotateLeft64(a, int(b)), bits.Reverse64(a), uint64(bits.Reverse16(uint16(a))), uint64(bits.Reverse8(uint8(a))),
		bits.ReverseBytes64(a), uint64(bits.RotateLeft32(uint32(a), -3)),
	}
	out[6], out[7] = bits.Mul64(a, ^b)
	out[8], out[9] = bits.Add64(a, ^b, c&1)
	out[10], out[11] = bits.Div64(a, b, c*0x9E3779B97F4A7C15)
	quo, rem := bits.Div32(uint32(a), uint32(b), uint32(c))
	out[12], out[13] = uint64(quo), uint64(rem)
}

//volley:kernel
func complexNumbers(_ volley.Item, a, b complex64, c complex128, out []complex64, wide *[3]complex128) {
	out[0], out[1], out[2], out[3] = a+b, a-b, a*b, -a
	out[4] *= 2i
	out[5]++
	out[6] = complex(imag(a), real(b))
	*wide = [3]complex128{c * c, complex128(a)}
	if a == b || complex64(c) != 0 {
		wide[2] = 1 + 2i
	}
}

//volley:kernel
func complexQuotients(_ volley.Item, a, b [8]complex128, c, d complex64, out *[9]complex128) {
	for i := range a {
		out[i] = a[i] / b[i]
	}
	out[8] = complex128(c / d)
}
