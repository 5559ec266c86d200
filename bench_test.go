package volley_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/volley-hpc/volley"
	"github.com/volley-hpc/volley/internal/sample"
)

var total int32

func BenchmarkCall(b *testing.B) {
	x, y := make([]int8, 128), make([]int8, 128)
	for range b.N {
		total += sample.DotKernel.Call(len(x), x, y)
	}
}

// BenchmarkRun spans the sizes at which launches begin to be shared. Compare -cpu 1.
func BenchmarkRun(b *testing.B) {
	for n := 64; n <= 1<<20; n *= 4 {
		x, y := make([]float32, n), make([]float32, n)
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			for range b.N {
				if err := sample.SaxpyKernel.Run(context.Background(), volley.Over(n), 2, x, y); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
