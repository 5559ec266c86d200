package kernels

import "github.com/volley-hpc/volley"

// VAdd adds two vectors.
//
//volley:kernel
func VAdd(it volley.Item, a, b, out []float32) {
	out[it.X] = a[it.X] + b[it.X]
}
