package untuned

import (
	"image/color"
	"math"
	"net/url"

	p "github.com/volley-hpc/volley/bench/problem"
	"github.com/volley-hpc/volley/bench/workload"
)

// All lists the problems. The small sizes fit in the caches, and the large ones do not, unless arithmetic bounds them.
var All = []p.Problem{
	p.New("untuned", "hsv", 1<<16, 8_000_000, func(n int) p.Job {
		pixels := workload.Fill(n, func(i int) color.RGBA {
			h := workload.Hash(1, i)
			return color.RGBA{R: uint8(h), G: uint8(h >> 8), B: uint8(h >> 16), A: 255}
		})
		return p.Launch(hsvKernel, p.Over(n), p.In(pixels), p.Exact[shade](n).Within(1e-4))
	}),
	p.New("untuned_svml", "jensenshannon", 1024, 160_000, func(n int) p.Job {
		const topics = 128
		return p.Launch(jensenShannonKernel, p.Over(n), p.Value(topics), p.In(distributions(1, 1, topics)), p.In(distributions(2, n, topics)), p.Floats(n))
	}),
	p.New("untuned", "simhash", 1024, 80_000, func(n int) p.Job {
		offsets := ragged(1, n, 20, 200)
		return p.Launch(simHashKernel, p.Over(n), p.In(offsets), p.Words(2, int(offsets[n])), p.Exact[uint64](n))
	}),
	p.New("untuned", "urldecode", 2048, 450_000, func(n int) p.Job {
		offsets, text := queries(n)
		return p.Launch(urlDecodeKernel, p.Over(n), p.In(offsets), p.In(text), p.Exact[byte](len(text)), p.Exact[int32](n))
	}),
	p.New("untuned", "bitshuffle", 32_000, 3_000_000, func(groups int) p.Job {
		samples := workload.Fill(8*groups, func(i int) uint16 { return uint16(workload.Hash(1, i)) })
		return p.Launch(bitShuffleKernel, p.Over(groups), p.Value(groups), p.In(samples), p.Exact[byte](16*groups))
	}),
	p.New("untuned", "eikonal", 300, 3200, func(n int) p.Job {
		w := n + 2
		times := workload.Fill(w*w, func(i int) float32 { return float32(math.Hypot(float64(i%w), float64(i/w)) + between(1, i, 0, 2)) })
		return p.Launch(eikonalKernel, p.Over(n, n), p.Value(n), p.Between(2, w*w, 0.5, 1.5), p.In(times), p.Floats(w*w))
	}),
	p.New("untuned", "candles", 1024, 150_000, func(n int) p.Job {
		starts := ragged(1, n, 1, 120)
		trades := workload.Fill(int(starts[n]), func(i int) trade { return trade{between(2, i, 99, 101), float64(1 + workload.Hash(3, i)%500)} })
		return p.Launch(candlesKernel, p.Over(n), p.In(starts), p.In(trades), p.Exact[candle](n).Within(1e-13))
	}),
	p.New("untuned", "tumble", 1<<14, 2_000_000, func(n int) p.Job {
		attitudes := workload.Fill(n, func(i int) quaternion {
			v := direction(1, i)
			return quaternion{0.1 + workload.Unit(2, i), v.X, v.Y, v.Z}.normalised()
		})
		vectors := func(stream uint32) p.Arg {
			return p.In(workload.Fill(n, func(i int) vector { return direction(stream, i) }))
		}
		return p.Launch(tumbleKernel, p.Over(n), p.Value[float32](0.01), p.Value[float32](1.3), p.Value[float32](1.7), p.Value[float32](2.4),
			vectors(3), vectors(4), p.In(attitudes), p.Exact[vector](n).Within(1e-5), p.Exact[quaternion](n).Within(1e-5))
	}),
	p.New("untuned_svml", "mamba", 4, 1200, func(sequences int) p.Job {
		const channels, length = 128, 32
		tokens := sequences * length
		return p.Launch(mambaKernel, p.Over(channels, sequences), p.Value(channels), p.Value(length), p.Between(1, channels*stateSize, -16, -1),
			p.Between(2, tokens*stateSize, -1, 1), p.Between(3, tokens*stateSize, -1, 1),
			p.Between(4, tokens*channels, 0.001, 0.1), p.Between(5, tokens*channels, -1, 1), p.Floats(tokens*channels))
	}),
	p.New("untuned", "geofence", 1<<14, 4_000_000, func(n int) p.Job {
		const corners = 24
		polygon := workload.Fill(corners, func(i int) point {
			sin, cos := math.Sincos(2 * math.Pi * float64(i) / corners)
			radius := between(1, i, 0.5, 1)
			return point{radius * cos, radius * sin}
		})
		points := workload.Fill(n, func(i int) point { return point{between(2, i, -1, 1), between(3, i, -1, 1)} })
		return p.Launch(geofenceKernel, p.Over(n), p.Value(corners), p.In(polygon), p.In(points), p.Exact[bool](n))
	}),
}

func between(stream uint32, i int, least, limit float64) float64 {
	return least + (limit-least)*float64(workload.Unit(stream, i))
}

func direction(stream uint32, i int) vector {
	return vector{2*workload.Unit(stream, 3*i) - 1, 2*workload.Unit(stream, 3*i+1) - 1, 2*workload.Unit(stream, 3*i+2) - 1}
}

// ragged returns the offsets of n runs, whose lengths are from least to most.
func ragged(stream uint32, n int, least, most uint32) []int32 {
	offsets := make([]int32, n+1)
	for i := range n {
		offsets[i+1] = offsets[i] + int32(least+workload.Hash(stream, i)%(most-least+1))
	}
	return offsets
}

// distributions returns n rows that each sum to 1. A tenth of the shares are 0.
func distributions(stream uint32, n, topics int) []float32 {
	shares := workload.Fill(n*topics, func(i int) float32 { return max(workload.Unit(stream, i)-0.1, 0) })
	for i := range n {
		row := shares[i*topics : (i+1)*topics]
		var total float32
		for _, share := range row {
			total += share
		}
		for k := range row {
			row[k] /= total
		}
	}
	return shares
}

// queries returns escaped strings of 8 to 60 characters, of which one in 20 needs an escape. In one string of 50, a stray % replaces a byte.
func queries(n int) (offsets []int32, text []byte) {
	const plain, reserved = "etaoinshrdlucmfw2 ", "/:&=,?"
	offsets = make([]int32, n+1)
	for i := range n {
		query := workload.Fill(8+int(workload.Hash(1, i)%53), func(k int) byte {
			h := int(workload.Hash(2, len(text)+k) >> 1)
			if h%20 == 0 {
				return reserved[h/20%len(reserved)]
			}
			return plain[h/20%len(plain)]
		})
		text = append(text, url.QueryEscape(string(query))...)
		if workload.Hash(3, i)%50 == 0 {
			text[len(text)-1-int(workload.Hash(4, i)%8)] = '%'
		}
		offsets[i+1] = int32(len(text))
	}
	return offsets, text
}
