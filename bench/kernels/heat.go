package kernels

import "github.com/volley-hpc/volley"

// Heat is one step of diffusion on an n by n grid whose border keeps its temperature.
//
//volley:kernel
func Heat(it volley.Item, n int, u, next []float32) {
	i := it.Y*n + it.X
	if it.X == 0 || it.Y == 0 || it.X == n-1 || it.Y == n-1 {
		next[i] = u[i]
		return
	}
	next[i] = u[i] + 0.2*(u[i-1]+u[i+1]+u[i-n]+u[i+n]-4*u[i])
}
