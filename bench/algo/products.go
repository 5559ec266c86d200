package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/volley-hpc/volley"
	"github.com/volley-hpc/volley/algo"
)

// productShapes are m, n and k: an m by k matrix times a k by n one.
var productShapes = [][3]int{
	{64, 64, 64}, {256, 256, 256}, {1024, 1024, 1024}, {2048, 2048, 2048},
	{97, 101, 103}, {1001, 1003, 997}, {4096, 64, 512}, {64, 4096, 2048}, {2000, 2000, 32}, {2048, 1, 2048},
}

func products(blas *library) (rows []row) {
	if blas == nil {
		return nil
	}
	for _, shape := range productShapes {
		m, n, k := shape[0], shape[1], shape[2]
		rows = append(rows, row{fmt.Sprintf("matmul/%dx%dx%d", m, n, k), func() job { return product(blas, m, n, k) }})
	}
	return rows
}

func product(blas *library, m, n, k int) job {
	// Small whole numbers have exact sums in any order, so the results must be equal.
	whole := func(r *rand.Rand) float32 { return float32(r.IntN(17) - 8) }
	a, b, c := generate(m*k, whole), generate(k*n, whole), make([]float32, m*n)
	rival := plain("OpenBLAS", blas.multiplier(c, a, b, m, n, k))
	rival.lingers = 200 * time.Millisecond
	return job{
		contenders: []contender{
			rival,
			{name: "three loops", run: func(ctx context.Context) error { return threeLoopsKernel.Run(ctx, volley.Over(n, m), c, a, b, n, k) }},
			{name: "algo", run: func(ctx context.Context) error { return algo.MatMul(ctx, c, a, b, m, n, k) }},
		},
		agree: agreement(c),
		flops: 2 * float64(m) * float64(n) * float64(k),
	}
}

// generate returns n seeded random values.
func generate[T any](n int, next func(*rand.Rand) T) []T {
	random := rand.New(rand.NewPCG(uint64(n), 1))
	values := make([]T, n)
	for i := range values {
		values[i] = next(random)
	}
	return values
}
