package kernels

import "github.com/volley-hpc/volley"

// Dot is the dot product of two vectors.
//
//volley:kernel reduce=sum
func Dot(it volley.Item, a, b []float32) float32 {
	return a[it.X] * b[it.X]
}
