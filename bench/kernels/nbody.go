package kernels

import (
	"math"

	"github.com/volley-hpc/volley"
)

// NBody sums the pull of every body on one. The three components go to the three thirds of out.
//
//volley:kernel
func NBody(it volley.Item, x, y, z, mass, out []float32) {
	i, n := it.X, len(mass)
	var ax, ay, az float32
	for j, m := range mass {
		dx, dy, dz := x[j]-x[i], y[j]-y[i], z[j]-z[i]
		r := 1 / sqrt(0.01+dx*dx+dy*dy+dz*dz)
		s := m * r * r * r
		ax += dx * s
		ay += dy * s
		az += dz * s
	}
	out[i], out[n+i], out[2*n+i] = ax, ay, az
}

func sqrt(x float32) float32 {
	return float32(math.Sqrt(float64(x)))
}
