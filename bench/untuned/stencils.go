package untuned

import "github.com/volley-hpc/volley"

// coarsen is multigrid's restriction by full weighting, from a cube of 2n+1 points along each axis to one of n.
//
//volley:kernel
func coarsen(it volley.Item, n int, fine, coarse []float64) {
	weights := [3]float64{0.25, 0.5, 0.25}
	side := 2*n + 1
	var sum float64
	for dz := range 3 {
		for dy := range 3 {
			for dx := range 3 {
				sum += weights[dz] * weights[dy] * weights[dx] * fine[((2*it.Z+dz)*side+2*it.Y+dy)*side+2*it.X+dx]
			}
		}
	}
	coarse[(it.Z*n+it.Y)*n+it.X] = sum
}
