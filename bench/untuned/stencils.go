package untuned

import (
	"math"

	"github.com/volley-hpc/volley"
)

// muscl carries a concentration q one step along a flow, by upwind fluxes with limited slopes. The ratio is dt/dx.
// The grid has n by n cells and the inputs a margin of two. The speeds u and v are at each cell's east and north faces.
//
//volley:kernel
func muscl(it volley.Item, n int, ratio float64, u, v, q, next []float64) {
	row := n + 4
	i := (it.Y+2)*row + it.X + 2
	east, west := flux(q, i, 1, u[i]), flux(q, i-1, 1, u[i-1])
	north, south := flux(q, i, row, v[i]), flux(q, i-row, row, v[i-row])
	next[it.Y*n+it.X] = q[i] - ratio*(east-west+north-south)
}

// flux is what crosses the face between cells i and i+step.
func flux(q []float64, i, step int, speed float64) float64 {
	rise := q[i+step] - q[i]
	if speed > 0 {
		return speed * (q[i] + minmod(q[i]-q[i-step], rise)/2)
	}
	return speed * (q[i+step] - minmod(rise, q[i+2*step]-q[i+step])/2)
}

func minmod(a, b float64) float64 {
	switch {
	case a*b <= 0:
		return 0
	case math.Abs(a) < math.Abs(b):
		return a
	}
	return b
}
