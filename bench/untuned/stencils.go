package untuned

import "github.com/volley-hpc/volley"

// cahnHilliard is one step of a mixture that separates into two phases. The grids have a margin of two cells around n by n.
//
//volley:kernel
func cahnHilliard(it volley.Item, n int, dt, kappa float64, now, next []float64) {
	w := n + 4
	i := (it.Y+2)*w + it.X + 2
	around := potential(now, i-1, w, kappa) + potential(now, i+1, w, kappa) + potential(now, i-w, w, kappa) + potential(now, i+w, w, kappa)
	next[i] = now[i] + dt*(around-4*potential(now, i, w, kappa))
}

// potential is the chemical potential of cell i, in a grid of width w.
func potential(c []float64, i, w int, kappa float64) float64 {
	laplacian := c[i-1] + c[i+1] + c[i-w] + c[i+w] - 4*c[i]
	return c[i]*c[i]*c[i] - c[i] - kappa*laplacian
}
