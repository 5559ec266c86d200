package kernels

import "github.com/volley-hpc/volley"

//volley:kernel
func guarded(it volley.Item, x, y []float32, z []complex64, v [][5]float32, n int) {
	if it.X >= len(x) {
		return
	}
	y[it.X] = 0
	for i := range n {
		y[it.X] += v[it.X][i]
	}
	p := &z[it.X]
	*p = *p * complex(x[it.X], 1)
}
