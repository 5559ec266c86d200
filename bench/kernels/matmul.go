package kernels

import "github.com/volley-hpc/volley"

// MatMul multiplies two n by n matrices.
//
//volley:kernel
func MatMul(it volley.Item, n int, a, b, out []float32) {
	var sum float32
	for k := range n {
		sum += a[it.Y*n+k] * b[k*n+it.X]
	}
	out[it.Y*n+it.X] = sum
}
