package fields

import (
	"slices"

	p "github.com/volley-hpc/volley/bench/problem"
	"github.com/volley-hpc/volley/bench/workload"
)

var graphicsProblems = []p.Problem{
	p.New("graphics", "perlin", 128, 1800, func(n int) p.Job {
		return p.Launch(perlinKernel, p.Over(n, n), p.Value(n), p.Value(5), p.Value[float32](1.0/128), p.In(slices.Repeat(shuffledBytes(), 2)), p.Floats(n*n))
	}),
	p.New("graphics", "raycast", 2048, 200_000, func(n int) p.Job {
		const count = 100
		mesh := workload.Fill(count, func(i int) triangle {
			a := vectorBetween(1, i, -4, 4)
			return triangle{a, a.minus(vectorBetween(2, i, -2, 2)), a.minus(vectorBetween(3, i, -2, 2))}
		})
		rays := workload.Fill(n, func(i int) ray { return ray{vectorBetween(4, i, -3, 3), vectorBetween(5, i, -1, 1)} })
		return p.Launch(raycastKernel, p.Over(n), p.Value(count), p.Value(100.0), p.In(mesh), p.In(rays), p.Exact[int32](n), p.Exact[float64](n).Within(1e-9))
	}),
}

func shuffledBytes() []uint8 {
	table := make([]uint8, 256)
	for i := range table {
		j := workload.Hash(1, i) % uint32(i+1)
		table[i] = table[j]
		table[j] = uint8(i)
	}
	return table
}
