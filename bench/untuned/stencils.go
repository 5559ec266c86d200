package untuned

import (
	"math"

	"github.com/volley-hpc/volley"
)

// eikonal lowers the time at which a front reaches each cell, by Godunov's upwind scheme. The costs are the times to cross the cells.
// The grids have a margin of one cell around n by n.
//
//volley:kernel
func eikonal(it volley.Item, n int, costs, times, next []float32) {
	width := n + 2
	i := (it.Y+1)*width + it.X + 1
	a, b, cost := min(times[i-1], times[i+1]), min(times[i-width], times[i+width]), costs[i]
	arrival := min(a, b) + cost
	if arrival > max(a, b) {
		arrival = (a + b + sqrt(2*cost*cost-(a-b)*(a-b))) / 2
	}
	next[i] = min(times[i], arrival)
}

func sqrt(x float32) float32 { return float32(math.Sqrt(float64(x))) }
