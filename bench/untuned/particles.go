package untuned

import (
	"math"

	"github.com/volley-hpc/volley"
)

type (
	wavevector struct{ X, Y, Z float64 }
	ion        struct{ X, Y, Z, Charge float64 }
	factor     struct{ Real, Imaginary float64 }
)

// ewald is the structure factor of the ions at each wavevector, for the reciprocal part of Ewald's sum.
//
//volley:kernel
func ewald(it volley.Item, count int, ions []ion, waves []wavevector, factors []factor) {
	k := waves[it.X]
	var sum factor
	for _, a := range ions[:count] {
		sin, cos := math.Sincos(k.X*a.X + k.Y*a.Y + k.Z*a.Z)
		sum.Real += a.Charge * cos
		sum.Imaginary += a.Charge * sin
	}
	factors[it.X] = sum
}
