package overhead

import (
	"fmt"
	"slices"
	"testing"

	"github.com/volley-hpc/volley"
	"github.com/volley-hpc/volley/bench/kernels"
)

var smallSizes = []int{8, 16, 32, 64, 128, 256, 512, 1024}

// The plain loops are calls, as a launch is, and have no bounds checks.

//go:noinline
func dotInt8Loop(x, y []int8) (sum int32) {
	y = y[:len(x)]
	for i := range x {
		sum += int32(x[i]) * int32(y[i])
	}
	return sum
}

//go:noinline
func saxpyLoop(a float32, x, y []float32) {
	y = y[:len(x)]
	for i := range x {
		y[i] += a * x[i]
	}
}

//go:noinline
func dotLoop(x, y []float32) (sum float32) {
	y = y[:len(x)]
	for i := range x {
		sum += x[i] * y[i]
	}
	return sum
}

func BenchmarkDotInt8(b *testing.B) {
	const n, want = 128, 128 * -100 * 77
	x, y := slices.Repeat([]int8{-100}, n), slices.Repeat([]int8{77}, n)
	b.Run("by=loop", func(b *testing.B) {
		for b.Loop() {
			if got := dotInt8Loop(x, y); got != want {
				b.Fatal(got)
			}
		}
	})
	b.Run("by=Call", func(b *testing.B) {
		for b.Loop() {
			if got := dotInt8Kernel.Call(n, x, y); got != want {
				b.Fatal(got)
			}
		}
	})
	b.Run("by=Run", func(b *testing.B) {
		ctx := b.Context()
		for b.Loop() {
			if got, err := dotInt8Kernel.Run(ctx, volley.Over(n), x, y); got != want || err != nil {
				b.Fatal(got, err)
			}
		}
	})
}

func BenchmarkSaxpy(b *testing.B) {
	for _, n := range smallSizes {
		x, y := slices.Repeat([]float32{3}, n), make([]float32, n)
		b.Run(fmt.Sprintf("n=%d/by=loop", n), func(b *testing.B) {
			for b.Loop() {
				saxpyLoop(2, x, y)
			}
		})
		b.Run(fmt.Sprintf("n=%d/by=Call", n), func(b *testing.B) {
			for b.Loop() {
				saxpyKernel.Call(n, 2, x, y)
			}
		})
		b.Run(fmt.Sprintf("n=%d/by=Run", n), func(b *testing.B) {
			ctx := b.Context()
			for b.Loop() {
				if err := saxpyKernel.Run(ctx, volley.Over(n), 2, x, y); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func BenchmarkDot(b *testing.B) {
	for _, n := range smallSizes {
		x, y, want := slices.Repeat([]float32{3}, n), slices.Repeat([]float32{2}, n), float32(6*n)
		b.Run(fmt.Sprintf("n=%d/by=loop", n), func(b *testing.B) {
			for b.Loop() {
				if got := dotLoop(x, y); got != want {
					b.Fatal(got)
				}
			}
		})
		b.Run(fmt.Sprintf("n=%d/by=Call", n), func(b *testing.B) {
			for b.Loop() {
				if got := kernels.DotKernel.Call(n, x, y); got != want {
					b.Fatal(got)
				}
			}
		})
		b.Run(fmt.Sprintf("n=%d/by=Run", n), func(b *testing.B) {
			ctx := b.Context()
			for b.Loop() {
				if got, err := kernels.DotKernel.Run(ctx, volley.Over(n), x, y); got != want || err != nil {
					b.Fatal(got, err)
				}
			}
		})
	}
}
