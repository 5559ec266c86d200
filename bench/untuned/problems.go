package untuned

import (
	"math"
	"slices"

	p "github.com/volley-hpc/volley/bench/problem"
	"github.com/volley-hpc/volley/bench/workload"
)

// All lists the problems. The small sizes fit in the caches, and the large ones do not, unless arithmetic bounds them.
var All = []p.Problem{
	p.New("untuned", "ssim", 384, 6400, func(width int) p.Job {
		height := width * 3 / 4
		first := workload.Bytes(1, width*height)
		second := workload.Fill(len(first), func(i int) uint8 { return first[i] ^ uint8(workload.Hash(2, i)%32) })
		across, down := width/4-1, height/4-1
		return p.Launch(ssimKernel, p.Over(across, down), p.Value(width), p.In(first), p.In(second), p.Floats(across*down))
	}),
	p.New("untuned", "bm25", 1<<14, 10_000_000, func(n int) p.Job {
		counts := workload.Fill(n*queryTerms, func(i int) uint8 { return uint8(max(workload.Hash(1, i)%16, 7) - 7) })
		lengths := workload.Fill(n, func(i int) int32 { return int32(100 + workload.Hash(2, i)%600) })
		return p.Launch(bm25Kernel, p.Over(n), p.Value[float32](400), p.Between(3, queryTerms, 0.5, 8), p.In(counts), p.In(lengths), p.Floats(n))
	}),
	p.New("untuned", "jumphash", 1<<13, 2_000_000, func(n int) p.Job {
		return p.Launch(jumpHashKernel, p.Over(n), p.Value(1000), p.Words(1, n), p.Exact[int32](n))
	}),
	p.New("untuned", "csv", 4096, 800_000, func(n int) p.Job {
		const columns = 8
		offsets, text := records(n, columns)
		return p.Launch(csvKernel, p.Over(n), p.Value(columns), p.In(offsets), p.In(text), p.Exact[int32](n*columns), p.Exact[int32](n))
	}),
	p.New("untuned", "bc4", 512, 8192, func(width int) p.Job {
		side := width / 4
		return p.Launch(bc4Kernel, p.Over(side, side), p.Value(width), p.Bytes(1, width*width), p.Exact[uint64](side*side))
	}),
	p.New("untuned", "weno", 1<<14, 6_000_000, func(n int) p.Job {
		u := workload.Fill(n+5, func(i int) float64 { return math.Sin(float64(i)/20) + float64(i/500%2) + between(1, i, 0, 0.01) })
		return p.Launch(wenoKernel, p.Over(n), p.Value(0.4), p.In(u), p.Exact[float64](n).Within(1e-11))
	}),
	p.New("untuned", "sabr", 4096, 2_000_000, func(n int) p.Job {
		contracts := workload.Fill(n, func(i int) contract {
			return contract{between(1, i, 0.02, 0.05), between(2, i, 0.01, 0.08), between(3, i, 0.25, 10)}
		})
		return p.Launch(sabrKernel, p.Over(n), p.Value(0.04), p.Value(0.6), p.Value(-0.25), p.Value(0.4), p.In(contracts), p.Exact[float64](n).Within(1e-9))
	}),
	p.New("untuned", "dihedrals", 4096, 2_000_000, func(n int) p.Job {
		atoms, chains := polymer(n)
		return p.Launch(dihedralsKernel, p.Over(n), p.In(atoms), p.In(chains), p.Exact[float64](n).Within(1e-9))
	}),
	p.New("untuned", "lstm", 16, 10_000, func(batch int) p.Job {
		const units = 512
		n := batch * units
		return p.Launch(lstmKernel, p.Over(units, batch), p.Value(units), p.Between(1, 4*n, -4, 4), p.Between(2, n, -2, 2), p.Floats(n), p.Floats(n))
	}),
	p.New("untuned", "perlin", 128, 1800, func(n int) p.Job {
		return p.Launch(perlinKernel, p.Over(n, n), p.Value(n), p.Value(5), p.Value[float32](1.0/128), p.In(slices.Repeat(shuffledBytes(), 2)), p.Floats(n*n))
	}),
}

func between(stream uint32, i int, least, limit float64) float64 {
	return least + (limit-least)*float64(workload.Unit(stream, i))
}

// records returns fields of up to 14 letters, one in 16 of them quoted around a comma. One record in 50 has a field too many.
func records(n, columns int) (offsets []int32, text []byte) {
	const letters = "abcdefghijklmn"
	offsets = make([]int32, n+1)
	for i := range n {
		fields := columns
		if workload.Hash(1, i)%50 == 0 {
			fields++
		}
		for k := range fields {
			if k > 0 {
				text = append(text, ',')
			}
			field := letters[:workload.Hash(2, len(text))%15]
			if workload.Hash(3, len(text))%16 == 0 {
				field = `"` + field + `, jr"`
			}
			text = append(text, field...)
		}
		offsets[i+1] = int32(len(text))
	}
	return offsets, text
}

// polymer returns a random walk of atoms, and n chains of four that lie near each other, three for each atom.
func polymer(n int) (atoms []vector, chains [][4]int32) {
	atoms = make([]vector, n/3+10)
	for i := 1; i < len(atoms); i++ {
		atoms[i] = atoms[i-1].minus(vector{between(1, i, -1, 1), between(2, i, -1, 1), between(3, i, -1, 1)})
	}
	return atoms, workload.Fill(n, func(i int) (chain [4]int32) {
		chain[0] = int32(i / 3)
		for k := 1; k < len(chain); k++ {
			chain[k] = chain[k-1] + 1 + int32(workload.Hash(4, 4*i+k)%3)
		}
		return chain
	})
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
