package untuned

import (
	"fmt"
	"math"
	"slices"

	p "github.com/volley-hpc/volley/bench/problem"
	"github.com/volley-hpc/volley/bench/workload"
)

// All lists the problems. The small sizes fit in the caches, and the large ones do not, unless arithmetic bounds them.
var All = []p.Problem{
	p.New("untuned", "harris", 400, 4000, func(width int) p.Job {
		height := width * 3 / 4
		return p.Launch(harrisKernel, p.Over(width, height), p.Value(width), p.Value[float32](0.04),
			p.Between(1, (width+4)*(height+4), 0, 1), p.Floats(width*height).Within(2e-4))
	}),
	p.New("untuned", "rerank", 1024, 100_000, func(n int) p.Job {
		const dim = 384
		stored := 2 * n
		vectors := workload.Fill(stored*dim, func(i int) bfloat16 { return bfloat16(math.Float32bits(float32(between(2, i, -0.1, 0.1))) >> 16) })
		candidates := workload.Fill(n, func(i int) int32 { return int32(workload.Hash(3, i) % uint32(stored)) })
		return p.Launch(rerankKernel, p.Over(n), p.Value(dim), p.Between(1, dim, -1, 1), p.In(vectors), p.In(candidates), p.Floats(n))
	}),
	p.New("untuned", "siphash", 1<<15, 4_000_000, func(n int) p.Job {
		keys := workload.Fill(n, func(i int) [2]uint64 { return [2]uint64{p.Word(2, i), p.Word(3, i)} })
		return p.Launch(sipHashKernel, p.Over(n), p.Words(1, 2), p.In(keys), p.Exact[uint64](n))
	}),
	p.New("untuned", "uuids", 1<<14, 2_000_000, func(n int) p.Job {
		return p.Launch(uuidsKernel, p.Over(n), p.In(uuidColumn(n)), p.Exact[uuid](n), p.Exact[bool](n))
	}),
	p.New("untuned", "simple8b", 384, 48_000, func(blocks int) p.Job {
		offsets, words := series(blocks)
		return p.Launch(simple8bKernel, p.Over(blocks), p.In(offsets), p.In(words), p.Exact[uint64](blocks*blockLength))
	}),
	p.New("untuned", "fdtd", 36, 180, func(n int) p.Job {
		points := (n + 1) * (n + 1) * (n + 1)
		electric := func(stream uint32) p.Arg { return p.Between(stream, points, -1, 1) }
		magnetic := func(stream uint32) p.Arg {
			return p.Out(workload.Fill(points, func(i int) float32 { return float32(between(stream, i, -1, 1)) })).Within(1e-5)
		}
		return p.Launch(fdtdKernel, p.Over(n, n, n), p.Value(n), p.Value[float32](0.57),
			electric(1), electric(2), electric(3), magnetic(4), magnetic(5), magnetic(6))
	}),
	p.New("untuned_svml", "garch", 512, 48_000, func(n int) p.Job {
		const days = 252
		models := workload.Fill(n, func(i int) model {
			return model{between(1, i, 5e-6, 2e-5), between(2, i, 0.03, 0.1), between(3, i, 0.8, 0.89)}
		})
		returns := workload.Fill(n*days, func(i int) float64 { return between(4, i, -0.02, 0.02) + between(5, i, -0.02, 0.02) })
		return p.Launch(garchKernel, p.Over(n), p.Value(days), p.In(models), p.In(returns), p.Exact[float64](n).Within(1e-11))
	}),
	p.New("untuned", "rdf", 256, 8192, func(n int) p.Job {
		const solvents, bins, box = 3000, 128, 32
		return p.Launch(rdfKernel, p.Over(n), p.Value(solvents), p.Value(bins), p.Value[float32](box),
			p.In(atoms(1, n, box)), p.In(atoms(2, solvents, box)), p.Sums(make([]int64, bins)))
	}),
	p.New("untuned", "depthwise", 28, 336, func(n int) p.Job {
		const channels = 144
		return p.Launch(depthwiseKernel, p.Over(channels, n, n), p.Value(n), p.Value(channels), p.Between(1, 9*channels, -1, 1),
			p.Between(2, channels, -1, 1), p.Between(3, (n+2)*(n+2)*channels, 0, 6), p.Floats(n*n*channels))
	}),
	p.New("untuned", "revenue", 1<<15, 6_000_000, func(n int) p.Job {
		shipped := workload.Fill(n, func(i int) int32 { return int32(workload.Hash(1, i) % (7 * 365)) })
		discounts := workload.Fill(n, func(i int) float64 { return float64(workload.Hash(2, i)%11) / 100 })
		quantities := workload.Fill(n, func(i int) float64 { return float64(1 + workload.Hash(3, i)%50) })
		prices := workload.Fill(n, func(i int) float64 { return quantities[i] * between(4, i, 900, 2100) })
		return p.Launch(revenueKernel, p.Over(n), p.Value(2*365), p.Value(3*365),
			p.In(shipped), p.In(discounts), p.In(quantities), p.In(prices), p.Result[float64]().Within(1e-11))
	}),
}

func between(stream uint32, i int, least, limit float64) float64 {
	return least + (limit-least)*float64(workload.Unit(stream, i))
}

// uuidColumn returns n UUIDs, of which one in 10 is in upper case. In one of 100, a random byte replaces a character.
func uuidColumn(n int) (text []byte) {
	for i := range n {
		format := "%08x-%04x-%04x-%04x-%012x"
		if workload.Hash(1, i)%10 == 0 {
			format = "%08X-%04X-%04X-%04X-%012X"
		}
		high, low := p.Word(2, i), p.Word(3, i)
		text = fmt.Appendf(text, format, high>>32, uint16(high>>16), uint16(high), low>>48, low&(1<<48-1))
		if workload.Hash(4, i)%100 == 0 {
			text[i*uuidLength+int(workload.Hash(5, i)%uint32(uuidLength))] = byte(workload.Hash(6, i))
		}
	}
	return text
}

// series returns encoded blocks, each of whose values have up to 0 to 12 bits. One value in 100 has 8 bits more.
func series(blocks int) (offsets []int32, words []uint64) {
	offsets = make([]int32, blocks+1)
	for b := range blocks {
		values := workload.Fill(blockLength, func(k int) uint64 {
			i, width := b*blockLength+k, workload.Hash(1, b)%13
			if workload.Hash(2, i)%100 == 0 {
				width += 8
			}
			return uint64(workload.Hash(3, i)) & (1<<width - 1)
		})
		for len(values) > 0 {
			word, count := packWord(values)
			words, values = append(words, word), values[count:]
		}
		offsets[b+1] = int32(len(words))
	}
	return offsets, words
}

// packWord packs as many of the first values as fill one word.
func packWord(values []uint64) (word uint64, count int) {
	for selector, packing := range packings {
		if packing.count > len(values) || slices.ContainsFunc(values[:packing.count], func(v uint64) bool { return v>>packing.width != 0 }) {
			continue
		}
		for k, v := range values[:packing.count] {
			word |= v << (k * packing.width)
		}
		return uint64(selector)<<60 | word, packing.count
	}
	panic("a value has more than 60 bits")
}

// atoms lie on a grid so coarse that squared distances are exact, fused or not, and each pair has one right bin.
func atoms(stream uint32, n int, box float32) []atom {
	coordinate := func(i int) float32 { return float32(workload.Hash(stream, i)%2048) / 2048 * box }
	return workload.Fill(n, func(i int) atom { return atom{coordinate(3 * i), coordinate(3*i + 1), coordinate(3*i + 2)} })
}
