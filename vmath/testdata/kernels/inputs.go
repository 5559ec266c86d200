package kernels

import (
	"math"
	"math/rand/v2"
	"unsafe"

	"github.com/volley-hpc/volley/vmath"
)

// Bound is the greatest error that vmath promises, in ULP.
func Bound[T vmath.Float](f Function) float64 {
	if unsafe.Sizeof(T(0)) == 8 || f == Pow {
		return 2
	}
	return 1.5
}

// Same reports whether two numbers have the same bits, or are both NaN.
func Same[T vmath.Float](x, y T) bool {
	return x == y && math.Signbit(float64(x)) == math.Signbit(float64(y)) || x != x && y != y
}

// Specials returns every two of some numbers where functions have special cases.
func Specials[T vmath.Float]() (xs, ys []T) {
	least, normal, greatest := math.SmallestNonzeroFloat64, 0x1p-1022, math.MaxFloat64
	if unsafe.Sizeof(T(0)) == 4 {
		least, normal, greatest = math.SmallestNonzeroFloat32, 0x1p-126, math.MaxFloat32
	}
	var values []T
	for _, v := range []float64{0, least, normal, 0.5, 1, 2, 2.5, 3, 1<<24 - 1, 1 << 70, greatest, math.Inf(1), math.NaN()} {
		values = append(values, T(v), T(-v))
	}
	for _, x := range values {
		for _, y := range values {
			xs, ys = append(xs, x), append(ys, y)
		}
	}
	return xs, ys
}

// Samples returns n finite arguments for f, the same on every machine. They come in
// turn from all bit patterns, from ranges of moderate size, and from the
// neighbours of points where functions cancel or change their method.
func Samples[T vmath.Float](f Function, n int) (xs, ys []T) {
	random := rand.New(rand.NewPCG(uint64(f), 0))
	signed := func() float64 { return float64(random.Int64N(1<<54)-1<<53) * 0x1p-53 }
	single := unsafe.Sizeof(T(0)) == 4
	draw := func(kind int) T {
		switch kind {
		case 0:
			if single {
				return T(math.Float32frombits(random.Uint32()))
			}
			return T(math.Float64frombits(random.Uint64()))
		case 1:
			return T(math.Ldexp(signed(), random.IntN(100)-60))
		case 2:
			return T(math.Ldexp(signed(), random.IntN(12)))
		case 3:
			return T(signed())
		}
		points := [...]float64{1, -1, 0.5, 0.75, math.Sqrt2, math.Sqrt2 / 2, math.Ln2 / 2, math.Pi / 2 * float64(random.IntN(50000))}
		return T(points[random.IntN(len(points))] * (1 + math.Ldexp(signed(), -random.IntN(54))))
	}
	for len(xs) < n {
		x, y := draw(len(xs)%5), draw(random.IntN(5))
		switch reach := 750.0; {
		case len(xs)%2 == 0:
		case f == Pow: // any result, from underflow to overflow
			if single {
				reach = 105
			}
			x = vmath.Abs(x)
			y = T(reach * signed() / vmath.Log(float64(x)))
		default: // of about the same size
			y = T(float64(x) * 3 * signed())
		}
		if x-x == 0 && y-y == 0 {
			xs, ys = append(xs, x), append(ys, y)
		}
	}
	return xs, ys
}
