package untuned

import (
	"fmt"
	"math"

	p "github.com/volley-hpc/volley/bench/problem"
	"github.com/volley-hpc/volley/bench/workload"
)

// All lists the problems. The small sizes fit in the caches, and the large ones do not, unless arithmetic bounds them.
var All = []p.Problem{
	p.New("untuned", "warp", 400, 4000, func(width int) p.Job {
		height := width * 3 / 4
		return p.Launch(warpKernel, p.Over(width, height), p.Value(width), p.Value(height), p.In(rotation(width, height)),
			p.Bytes(1, width*height), p.Exact[uint8](width*height).Within(1))
	}),
	p.New("untuned", "normalise", 256, 50_000, func(n int) p.Job {
		const dim = 384
		return p.Launch(normaliseKernel, p.Over(n), p.Value(dim), p.Between(1, n*dim, -1, 1), p.Floats(n*dim))
	}),
	p.New("untuned", "adler32", 256, 24_000, func(n int) p.Job {
		return p.Launch(adler32Kernel, p.Over(n), p.Bytes(1, n*pageSize), p.Exact[uint32](n))
	}),
	p.New("untuned", "jsonmarks", 1<<13, 1_000_000, func(n int) p.Job {
		return p.Launch(jsonMarksKernel, p.Over(n), p.In(jsonLines(64*n)), p.Exact[marks](n))
	}),
	p.New("untuned", "streamvbyte", 1024, 125_000, func(blocks int) p.Job {
		offsets, controls, data := streams(blocks)
		return p.Launch(streamVByteKernel, p.Over(blocks), p.In(offsets), p.In(controls), p.In(data), p.Exact[uint32](blocks*blockLength))
	}),
	p.New("untuned", "coarsen", 31, 127, func(n int) p.Job {
		side := 2*n + 1
		fine := workload.Fill(side*side*side, func(i int) float64 { return between(1, i, -1, 1) })
		return p.Launch(coarsenKernel, p.Over(n, n, n), p.Value(n), p.In(fine), p.Exact[float64](n*n*n).Within(1e-13))
	}),
	p.New("untuned_svml", "ewald", 256, 8192, func(n int) p.Job {
		const count, box = 1000, 30
		ions := workload.Fill(count, func(i int) ion {
			return ion{between(1, i, 0, box), between(2, i, 0, box), between(3, i, 0, box), float64(1 - i%2*2)}
		})
		waves := workload.Fill(n, func(i int) wavevector {
			const unit = 2 * math.Pi / box
			return wavevector{unit * float64(i%25-12), unit * float64(i/25%25-12), unit * float64(i/625)}
		})
		return p.Launch(ewaldKernel, p.Over(n), p.Value(count), p.In(ions), p.In(waves), p.Exact[factor](n).Within(1e-10))
	}),
	p.New("untuned", "rsi", 256, 32_000, func(n int) p.Job {
		const days, period = 252, 14
		return p.Launch(rsiKernel, p.Over(n), p.Value(days), p.Value(period), p.In(closingPrices(n, days)), p.Exact[float64](n*(days-1)).Within(1e-11))
	}),
	p.New("untuned_svml", "crossentropy", 128, 16_000, func(n int) p.Job {
		const classes = 1000
		labels := workload.Fill(n, func(i int) int32 { return int32(workload.Hash(2, i) % classes) })
		return p.Launch(crossEntropyKernel, p.Over(n), p.Value(classes), p.Between(1, n*classes, -8, 8), p.In(labels), p.Floats(n), p.Floats(n*classes))
	}),
	p.New("untuned", "raid6", 1<<16, 1<<23, func(size int) p.Job {
		const shards = 8
		return p.Launch(raid6Kernel, p.Over(size), p.Value(shards), p.Value(size), p.Bytes(1, shards*size), p.Exact[byte](size), p.Exact[byte](size))
	}),
}

func between(stream uint32, i int, least, limit float64) float64 {
	return least + (limit-least)*float64(workload.Unit(stream, i))
}

// rotation turns an image about its centre by some 10 degrees. It has so few bits that coordinates are exact, fused or not.
func rotation(width, height int) []float32 {
	const sin, cos = 89.0 / 512, 504.0 / 512
	x, y := float32(width/2), float32(height/2)
	return []float32{cos, -sin, x - cos*x + sin*y, sin, cos, y - sin*x - cos*y}
}

// jsonLines returns the first bytes of a log that has an object on each line.
func jsonLines(size int) (text []byte) {
	messages := []string{`ok`, `cache miss, asking the origin`, `no such key: \"colour\"`, `cannot open C:\\data\\café.txt`, `slow query\n\tSELECT 1`}
	for i := 0; len(text) < size; i++ {
		text = fmt.Appendf(text, `{"id": %d, "user": "%x", "message": "%s", "timings": [%d, %d], "peer": {"port": %d}}`,
			i, workload.Hash(1, i), messages[workload.Hash(2, i)%uint32(len(messages))], workload.Hash(3, i)%100, workload.Hash(4, i)%5000, uint16(workload.Hash(5, i)))
		text = append(text, []string{"\n", "\n", "\r\n", "\t\n"}[workload.Hash(6, i)%4]...)
	}
	return text[:size]
}

// streams returns encoded blocks of integers that have up to 1 to 28 bits.
func streams(blocks int) (offsets []int32, controls, data []byte) {
	offsets, controls = make([]int32, blocks+1), make([]byte, blocks*blockLength/4)
	for i := range blocks * blockLength {
		value := workload.Hash(1, i) >> (4 + workload.Hash(2, i)%28)
		data = append(data, byte(value))
		for value >>= 8; value != 0; value >>= 8 {
			data = append(data, byte(value))
			controls[i/4] += 1 << (i % 4 * 2)
		}
		offsets[i/blockLength+1] = int32(len(data))
	}
	return offsets, controls, data
}

// closingPrices returns a random walk for each asset, in whole cents.
func closingPrices(assets, days int) []float64 {
	closes := make([]float64, assets*days)
	for i := range closes {
		price := between(1, i, 10, 200)
		if i%days > 0 {
			price = closes[i-1] * between(2, i, 0.98, 1.02)
		}
		closes[i] = math.Round(100*price) / 100
	}
	return closes
}
