// Package sample holds the kernels of package volley's examples and benchmarks.
package sample

import "github.com/volley-hpc/volley"

//go:generate go run github.com/volley-hpc/volley/cmd/volley gen

// Saxpy adds a times x to y.
//
//volley:kernel
func Saxpy(it volley.Item, a float32, x, y []float32) {
	y[it.X] += a * x[it.X]
}

// Dot is the dot product of x and y.
//
//volley:kernel reduce=sum
func Dot(it volley.Item, x, y []int8) int32 {
	return int32(x[it.X]) * int32(y[it.X])
}

// Peaks finds the largest element in each row of a matrix.
//
//volley:kernel reduce=argmax along=X
func Peaks(it volley.Item, matrix []float32) float32 {
	return matrix[it.Y*it.Size().X+it.X]
}
