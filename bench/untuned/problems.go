package untuned

import (
	"image/color"
	"math"
	"strconv"

	p "github.com/volley-hpc/volley/bench/problem"
	"github.com/volley-hpc/volley/bench/workload"
)

// All lists the problems. The small sizes fit in the caches, and the large ones do not, unless arithmetic bounds them.
var All = []p.Problem{
	p.New("untuned", "curves", 1<<16, 12_000_000, func(n int) p.Job {
		gamma := workload.Fill(256, func(i int) uint8 { return uint8(255*math.Pow(float64(i)/255, 1/2.2) + 0.5) })
		return p.Launch(curvesKernel, p.Over(n), p.In(gamma), p.Bytes(1, 4*n), p.Exact[uint8](4*n))
	}),
	p.New("untuned", "turn", 400, 4000, func(width int) p.Job {
		height := width * 3 / 4
		pixels := workload.Fill(width*height, func(i int) color.RGBA {
			h := workload.Hash(1, i)
			return color.RGBA{R: uint8(h), G: uint8(h >> 8), B: uint8(h >> 16), A: 255}
		})
		return p.Launch(turnKernel, p.Over(height, width), p.Value(width), p.Value(height), p.In(pixels), p.Exact[color.RGBA](width*height))
	}),
	p.New("untuned", "absmax", 256, 25_000, func(n int) p.Job {
		const dim = 768
		return p.Launch(absmaxKernel, p.Over(n), p.Value(dim), p.Between(1, n*dim, -1, 1), p.Exact[int8](n*dim), p.Exact[float32](n))
	}),
	p.New("untuned_svml", "haversine", 1<<14, 4_000_000, func(n int) p.Job {
		places := workload.Fill(n, func(i int) place { return place{between(1, i, -60, 70), between(2, i, -180, 180)} })
		return p.Launch(haversineKernel, p.Over(n), p.Value(48.85), p.Value(2.35), p.In(places), p.Exact[float64](n).Within(1e-11))
	}),
	p.New("untuned", "bloom", 1<<15, 1<<22, func(n int) p.Job {
		const probes = 7
		size := 4 * n // ten bits for each member
		keys := workload.Fill(n, func(i int) uint64 { return p.Word(1, i) })
		return p.Launch(bloomKernel, p.Over(n), p.Value(size), p.Value(probes), p.In(filterOfSome(keys, size, probes)), p.In(keys), p.Exact[bool](n))
	}),
	p.New("untuned", "decimals", 1<<14, 4_000_000, func(n int) p.Job {
		offsets, text := decimalColumn(n)
		return p.Launch(decimalsKernel, p.Over(n), p.In(offsets), p.In(text), p.Exact[float64](n))
	}),
	p.New("untuned", "morton", 1<<16, 6_000_000, func(n int) p.Job {
		points := workload.Fill(n, func(i int) point { return point{workload.Unit(1, i), workload.Unit(2, i), workload.Unit(3, i)} })
		return p.Launch(mortonKernel, p.Over(n), p.In(points), p.Exact[uint32](n))
	}),
	p.New("untuned", "grayscott", 256, 2500, func(n int) p.Job {
		return p.Launch(grayScottKernel, p.Over(n, n), p.Value(n), p.Value[float32](0.035), p.Value[float32](0.065),
			p.Between(1, n*n, 0, 1), p.Between(2, n*n, 0, 0.5), p.Floats(n*n), p.Floats(n*n))
	}),
	p.New("untuned", "deposit", 50, 500, func(n int) p.Job {
		all := workload.Fill(16*n*n, func(i int) particle {
			return particle{between(1, i, 0, float64(n)), between(2, i, 0, float64(n)), between(3, i, -1, 1)}
		})
		return p.Launch(depositKernel, p.Over(len(all)), p.Value(n), p.In(all), p.Sums(make([]float64, (n+1)*(n+1))).Within(1e-12))
	}),
	p.New("untuned_svml", "binomial", 256, 20_000, func(n int) p.Job {
		options := workload.Fill(n, func(i int) option {
			return option{between(1, i, 80, 120), between(2, i, 80, 120), between(3, i, 0.1, 2), between(4, i, 0.1, 0.5)}
		})
		return p.Launch(binomialKernel, p.Over(n), p.Value(0.04), p.In(options), p.Exact[float64](n).Within(1e-10))
	}),
	p.New("untuned", "fir", 1<<14, 4_000_000, func(n int) p.Job {
		const length = 47
		return p.Launch(firKernel, p.Over(n), p.Value(length), p.Between(1, length, -0.1, 0.1), p.Between(2, n+length-1, -1, 1), p.Floats(n))
	}),
	p.New("untuned", "zigzag", 1<<16, 8_000_000, func(n int) p.Job {
		times := workload.Fill(n+1, func(i int) int64 { return 1.7e12 + 1000*int64(i) + int64(workload.Hash(1, i)%3000) })
		return p.Launch(zigzagKernel, p.Over(n), p.In(times), p.Exact[uint32](n))
	}),
	p.New("untuned", "rope", 512, 60_000, func(tokens int) p.Job {
		const dim = 128
		return p.Launch(ropeKernel, p.Over(dim/2, tokens), p.Value(dim), p.Between(1, tokens*dim/2, -1, 1), p.Between(2, tokens*dim/2, -1, 1),
			p.Between(3, tokens*dim, -1, 1), p.Floats(tokens*dim))
	}),
	p.New("untuned", "adam", 1<<16, 6_000_000, func(n int) p.Job {
		state := func(stream uint32) p.Arg { return p.Out(workload.Units(stream, n)).Within(1e-6) }
		return p.Launch(adamKernel, p.Over(n), p.Value[float32](0.001), p.Value[float32](0.65), p.Value[float32](0.01),
			p.Between(1, n, -1, 1), state(2), state(3), state(4))
	}),
}

func between(stream uint32, i int, least, limit float64) float64 {
	return least + (limit-least)*float64(workload.Unit(stream, i))
}

// filterOfSome returns a Bloom filter that holds two fifths of the keys, chosen at random.
func filterOfSome(keys []uint64, size, probes int) []uint64 {
	filter := make([]uint64, size/64)
	for k, key := range keys {
		if workload.Unit(2, k) >= 0.4 {
			continue
		}
		h1, h2 := hashes(key)
		for i := range probes {
			bit := (h1 + uint32(i)*h2) & uint32(size-1)
			filter[bit/64] |= 1 << (bit % 64)
		}
	}
	return filter
}

// decimalColumn returns amounts of up to five digits and two decimals, a fifth of them negative.
func decimalColumn(n int) (offsets []int32, text []byte) {
	offsets = make([]int32, n+1)
	for i := range n {
		cents := math.Round(between(1, i, -0.25, 1) * math.Pow10(3+int(workload.Hash(2, i)%5)))
		text = strconv.AppendFloat(text, cents/100, 'f', -1, 64)
		offsets[i+1] = int32(len(text))
	}
	return offsets, text
}
