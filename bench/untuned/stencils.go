package untuned

import "github.com/volley-hpc/volley"

// darcy is one step of the groundwater's head in an aquifer of n by n cells, whose conductivity varies. Nothing flows through the border.
//
//volley:kernel
func darcy(it volley.Item, n int, dt float64, conductivity, recharge, head, next []float64) {
	i := it.Y*n + it.X
	inflowFrom := func(j int) float64 {
		return harmonicMean(conductivity[i], conductivity[j]) * (head[j] - head[i])
	}
	inflow := recharge[i]
	if it.X > 0 {
		inflow += inflowFrom(i - 1)
	}
	if it.X < n-1 {
		inflow += inflowFrom(i + 1)
	}
	if it.Y > 0 {
		inflow += inflowFrom(i - n)
	}
	if it.Y < n-1 {
		inflow += inflowFrom(i + n)
	}
	next[i] = head[i] + dt*inflow
}

func harmonicMean(a, b float64) float64 { return 2 * a * b / (a + b) }
