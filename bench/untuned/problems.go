package untuned

import (
	"fmt"
	"image/color"
	"math"
	"time"

	p "github.com/volley-hpc/volley/bench/problem"
	"github.com/volley-hpc/volley/bench/workload"
)

// All lists the problems. The small sizes fit in the caches, and the large ones do not, unless arithmetic bounds them.
var All = []p.Problem{
	p.New("untuned_svml", "cielab", 1<<14, 2_000_000, func(n int) p.Job {
		pixels := workload.Fill(n, func(i int) color.RGBA {
			h := workload.Hash(1, i)
			return color.RGBA{R: uint8(h), G: uint8(h >> 8), B: uint8(h >> 16), A: 255}
		})
		return p.Launch(cielabKernel, p.Over(n), p.In(pixels), p.Exact[lab](n).Within(1e-11))
	}),
	p.New("untuned", "tanimoto", 2048, 400_000, func(n int) p.Job {
		query := molecule(n)
		return p.Launch(tanimotoKernel, p.Over(n), p.In(query[:]), p.In(workload.Fill(n, molecule)), p.Floats(n))
	}),
	p.New("untuned", "sha3", 1024, 200_000, func(n int) p.Job {
		return p.Launch(sha3Kernel, p.Over(n), p.Bytes(1, n*messageSize), p.Exact[[32]byte](n))
	}),
	p.New("untuned", "durations", 1<<14, 4_000_000, func(n int) p.Job {
		offsets, text := durationColumn(n)
		return p.Launch(durationsKernel, p.Over(n), p.In(offsets), p.In(text), p.Exact[time.Duration](n))
	}),
	p.New("untuned", "mulaw", 1<<17, 32_000_000, func(n int) p.Job {
		samples := workload.Fill(n, func(i int) int16 { return int16(workload.Hash(1, i)) >> (workload.Hash(2, i) % 8) })
		return p.Launch(mulawKernel, p.Over(n), p.In(samples), p.Exact[uint8](n))
	}),
	p.New("untuned", "muscl", 128, 2000, func(n int) p.Job {
		row := n + 4
		wave := func(at int) float64 { return math.Sin(4 * math.Pi * float64(at) / float64(n)) }
		u := workload.Fill(row*row, func(i int) float64 { return wave(i / row) })
		v := workload.Fill(row*row, func(i int) float64 { return wave(i % row) })
		q := workload.Fill(row*row, func(i int) float64 { return between(1, i, 0, 1) })
		return p.Launch(musclKernel, p.Over(n, n), p.Value(n), p.Value(0.2), p.In(u), p.In(v), p.In(q), p.Exact[float64](n*n).Within(1e-14))
	}),
	p.New("untuned", "bollinger", 1<<14, 4_000_000, func(n int) p.Job {
		const window = 20
		prices, price := make([]float64, n+window-1), 100.0
		for i := range prices {
			price *= 1 + between(1, i, -0.001, 0.001)
			prices[i] = price
		}
		return p.Launch(bollingerKernel, p.Over(n), p.Value(window), p.Value(2.0), p.In(prices), p.Exact[float64](n).Within(1e-13), p.Exact[float64](n).Within(1e-13))
	}),
	p.New("untuned", "tracers", 1<<13, 3_000_000, func(n int) p.Job {
		const side = 128
		eddies := workload.Fill(side*side, func(i int) pair {
			x, y := float64(i%side)/10, float64(i/side)/10
			return pair{float32(math.Sin(x) * math.Cos(y)), float32(-math.Cos(x) * math.Sin(y))}
		})
		places := workload.Fill(n, func(i int) pair { return pair{workload.Unit(1, i), workload.Unit(2, i)}.times(side - 1) })
		return p.Launch(tracersKernel, p.Over(n), p.Value(side), p.Value[float32](0.5), p.In(eddies), p.In(places), p.Exact[pair](n).Within(1e-5))
	}),
	p.New("untuned_svml", "yolo", 3, 600, func(images int) p.Job {
		const side, classes = 13, 80
		n := images * side * side * anchorsPerCell
		return p.Launch(yoloKernel, p.Over(n), p.Value(side), p.Value(classes), p.Value[float32](32), p.In([][2]float32{{116, 90}, {156, 198}, {373, 326}}),
			p.Between(1, n*(5+classes), -3, 2), p.Exact[detection](n).Within(1e-5), p.Exact[int32](n))
	}),
	p.New("untuned", "raycast", 2048, 200_000, func(n int) p.Job {
		const count = 100
		mesh := workload.Fill(count, func(i int) triangle {
			a := inCube(1, i, 4)
			return triangle{a, a.minus(inCube(2, i, 2)), a.minus(inCube(3, i, 2))}
		})
		rays := workload.Fill(n, func(i int) ray { return ray{inCube(4, i, 3), inCube(5, i, 1)} })
		return p.Launch(raycastKernel, p.Over(n), p.Value(count), p.Value(100.0), p.In(mesh), p.In(rays), p.Exact[int32](n), p.Exact[float64](n).Within(1e-9))
	}),
}

func between(stream uint32, i int, least, limit float64) float64 {
	return least + (limit-least)*float64(workload.Unit(stream, i))
}

func inCube(stream uint32, i int, half float64) vector {
	return vector{between(stream, 3*i, -half, half), between(stream, 3*i+1, -half, half), between(stream, 3*i+2, -half, half)}
}

// molecule returns a fingerprint with an eighth of its bits set.
func molecule(i int) (f fingerprint) {
	for k := range f {
		at := i*len(f) + k
		f[k] = p.Word(1, at) & p.Word(2, at) & p.Word(3, at)
	}
	return f
}

// durationColumn returns n durations of one to four parts, of which one in 50 has a character mistyped. Spare bytes follow the last, for the ISPC peer.
func durationColumn(n int) (offsets []int32, text []byte) {
	units := []struct {
		name  string
		limit uint32
	}{{"h", 48}, {"m", 60}, {"s", 60}, {"ms", 1000}}
	offsets = make([]int32, n+1)
	for i := range n {
		chosen := 1 + workload.Hash(1, i)%15
		for k, unit := range units {
			if chosen>>k&1 == 1 {
				text = fmt.Appendf(text, "%d%s", workload.Hash(2, 4*i+k)%unit.limit, unit.name)
			}
		}
		if last := text[offsets[i]:]; workload.Hash(3, i)%50 == 0 {
			last[workload.Hash(4, i)%uint32(len(last))] = byte(' ' + workload.Hash(5, i)%95)
		}
		offsets[i+1] = int32(len(text))
	}
	return offsets, append(text, make([]byte, 4)...)
}
