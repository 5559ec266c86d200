// Package sweep measures the float32 functions against the float64 ones, in
// kernels. Its launchers are generated when it is tested.
package sweep

import (
	"math"

	"github.com/volley-hpc/volley"
	"github.com/volley-hpc/volley/vmath"
	"github.com/volley-hpc/volley/vmath/testdata/kernels"
	"github.com/volley-hpc/volley/vrand"
)

// arguments returns the float32 with the given bits, and a random partner for it.
// Half of the partners are any bits. The rest put a power anywhere from underflow
// to overflow, or are of about the same size.
func arguments(f kernels.Function, bits int) (x, y float32) {
	x = math.Float32frombits(uint32(bits))
	if f < kernels.Pow {
		return x, 0
	}
	random := vrand.New(0, bits)
	anyBits, signed := random.Uint32(), 2*random.Float32()-1
	switch {
	case random.Uint32()&1 == 0:
		return x, math.Float32frombits(anyBits)
	case f != kernels.Pow:
		return x, 3 * signed * x
	case x < 0:
		return x, vmath.Round(105 * signed / vmath.Log(-x))
	}
	return x, 105 * signed / vmath.Log(x)
}

// ulps returns the error of f, in units in the last place of the true result. An
// infinity counts as 2^128, and a wrong NaN or sign as an infinite error.
func ulps(it volley.Item, f kernels.Function) float64 {
	x, y := arguments(f, it.X)
	got, want := float64(kernels.Apply(f, x, y)), kernels.Apply(f, float64(x), float64(y))
	switch {
	case got != got && want != want:
		return 0
	case got != got || want != want || math.Signbit(got) != math.Signbit(want):
		return math.Inf(1)
	}
	got, want = min(math.Abs(got), 0x1p128), min(math.Abs(want), 0x1p128)
	binade := math.Float64frombits(math.Float64bits(want) >> 52 << 52)
	return math.Abs(got-want) / (vmath.Clamp(binade, 0x1p-126, 0x1p127) * 0x1p-23)
}
