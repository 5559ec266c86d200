package volley_test

import (
	"context"
	"errors"
	"fmt"

	"github.com/volley-hpc/volley"
	"github.com/volley-hpc/volley/internal/sample"
)

// Package sample declares these kernels, and "volley gen" wrote their launchers:
//
//	//volley:kernel
//	func Saxpy(it volley.Item, a float32, x, y []float32) {
//		y[it.X] += a * x[it.X]
//	}
//
//	//volley:kernel reduce=sum
//	func Dot(it volley.Item, x, y []int8) int32 {
//		return int32(x[it.X]) * int32(y[it.X])
//	}
func Example() {
	x, y := []float32{1, 2, 3}, []float32{10, 20, 30}
	err := sample.SaxpyKernel.Run(context.Background(), volley.Over(len(y)), 2, x, y)
	fmt.Println(y, err)

	fmt.Println(sample.DotKernel.Call(3, []int8{1, 2, 3}, []int8{4, 5, 6}))
	// Output:
	// [12 24 36] <nil>
	// 32
}

// A kernel with along=X has a result for each row:
//
//	//volley:kernel reduce=argmax along=X
//	func Peaks(it volley.Item, matrix []float32) float32 {
//		return matrix[it.Y*it.Size().X+it.X]
//	}
func ExampleBest() {
	matrix := []float32{
		1, 7, 3,
		9, 2, 9,
	}
	peaks := make([]volley.Best[float32], 2)
	err := sample.PeaksKernel.Run(context.Background(), volley.Over(3, 2), matrix, peaks)
	fmt.Println(peaks, err)
	// Output: [{7 {1 0 0}} {9 {0 1 0}}] <nil>
}

func ExampleFault() {
	x, y := make([]float32, 3), make([]float32, 4)
	err := sample.SaxpyKernel.Run(context.Background(), volley.Over(len(y)), 2, x, y)
	if fault, ok := errors.AsType[*volley.Fault](err); ok {
		fmt.Println(fault.Kernel, fault.Item.X, fault.Message)
	}
	// Output: Saxpy 3 runtime error: index out of range [3] with length 3
}

// Arrays stay on the queue's device between launches.
func ExampleQueue() {
	ctx, q := context.Background(), volley.NewQueue(volley.Default())
	x, y := volley.ArrayOf([]float32{1, 2, 3}), volley.NewArray[float32](3)
	volley.Fill(q, y, 10)
	for range 2 {
		sample.SaxpyKernel.Enqueue(q, volley.Over(y.Len()), 2, x, y)
	}
	ys := make([]float32, y.Len())
	err := y.Read(ctx, ys)
	fmt.Println(ys, err)

	small := volley.ArrayOf([]int8{1, 2, 3})
	fmt.Println(sample.DotKernel.Enqueue(q, volley.Over(3), small, small).Wait(ctx))
	// Output:
	// [14 18 22] <nil>
	// 14 <nil>
}
