package untuned

import (
	"math"

	"github.com/volley-hpc/volley"
)

// smagorinsky is the eddy viscosity of a large-eddy simulation, from the rate of strain.
// The grid has n by n by n points, h apart, and the velocities have a margin of one point.
//
//volley:kernel
func smagorinsky(it volley.Item, n int, h float64, u, v, w, viscosity []float64) {
	const coefficient = 0.17
	row, plane := n+2, (n+2)*(n+2)
	i := (it.Z+1)*plane + (it.Y+1)*row + it.X + 1
	slope := func(f []float64, step int) float64 { return (f[i+step] - f[i-step]) / (2 * h) }
	xx, yy, zz := slope(u, 1), slope(v, row), slope(w, plane)
	xy := (slope(u, row) + slope(v, 1)) / 2
	xz := (slope(u, plane) + slope(w, 1)) / 2
	yz := (slope(v, plane) + slope(w, row)) / 2
	strain := math.Sqrt(2*(xx*xx+yy*yy+zz*zz) + 4*(xy*xy+xz*xz+yz*yz))
	viscosity[(it.Z*n+it.Y)*n+it.X] = coefficient * h * coefficient * h * strain
}
