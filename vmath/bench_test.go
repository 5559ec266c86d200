package vmath_test

import (
	"fmt"
	"testing"

	"github.com/volley-hpc/volley/vmath"
	"github.com/volley-hpc/volley/vmath/testdata/kernels"
)

func benchmarkPlain[T vmath.Float](b *testing.B, by string, apply func(f kernels.Function, x, y T) T) {
	for _, f := range []kernels.Function{kernels.Exp, kernels.Log, kernels.Sin, kernels.Pow} {
		b.Run(fmt.Sprintf("f=%v/type=%T/by=%s", f, T(0), by), func(b *testing.B) {
			for b.Loop() {
				apply(f, 1.2345, 0.789)
			}
		})
	}
}

// BenchmarkPlainGo times calls from ordinary code, beside package math's.
func BenchmarkPlainGo(b *testing.B) {
	benchmarkPlain(b, "vmath", kernels.Apply[float32])
	benchmarkPlain(b, "math", kernels.ApplyMath[float32])
	benchmarkPlain(b, "vmath", kernels.Apply[float64])
	benchmarkPlain(b, "math", kernels.ApplyMath[float64])
}
