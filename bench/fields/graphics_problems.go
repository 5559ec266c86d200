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
