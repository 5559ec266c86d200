package untuned

import (
	"fmt"
	"hash/crc32"
	"math"

	p "github.com/volley-hpc/volley/bench/problem"
	"github.com/volley-hpc/volley/bench/workload"
)

// All lists the problems. The small sizes fit in the caches, and the large ones do not, unless arithmetic bounds them.
var All = []p.Problem{
	p.New("untuned", "canny", 256, 4000, func(width int) p.Job {
		height := width * 3 / 4
		gx, gy, magnitudes := gradients(width+2, height+2)
		return p.Launch(cannyKernel, p.Over(width, height), p.Value(width), p.Value[float32](40), p.Value[float32](100),
			p.In(gx), p.In(gy), p.In(magnitudes), p.Exact[uint8](width*height))
	}),
	p.New("untuned", "mahalanobis", 2048, 500_000, func(n int) p.Job {
		const dim = 32
		inverse := workload.Fill(dim*dim, func(i int) float32 { return float32(math.Pow(0.5, math.Abs(float64(i/dim-i%dim)))) })
		return p.Launch(mahalanobisKernel, p.Over(n), p.Value(dim), p.In(inverse), p.Between(1, dim, -1, 1), p.Between(2, n*dim, -1, 1), p.Floats(n))
	}),
	p.New("untuned", "crc32c", 1024, 120_000, func(n int) p.Job {
		const size = 512
		return p.Launch(crc32cKernel, p.Over(n), p.Value(size), p.In(crc32.MakeTable(crc32.Castagnoli)[:]), p.Bytes(1, n*size), p.Exact[uint32](n))
	}),
	p.New("untuned", "accesslog", 4096, 700_000, func(n int) p.Job {
		offsets, text := logLines(n)
		return p.Launch(accessLogKernel, p.Over(n), p.In(offsets), p.In(text), p.Exact[int32](n), p.Exact[int64](n))
	}),
	p.New("untuned", "raw10", 1<<15, 12_000_000, func(n int) p.Job {
		return p.Launch(raw10Kernel, p.Over(n), p.Bytes(1, 5*n), p.Exact[uint16](4*n))
	}),
	p.New("untuned", "arakawa", 160, 2500, func(n int) p.Job {
		field := func(stream uint32) p.Arg {
			return p.In(workload.Fill(n*n, func(i int) float64 { return between(stream, i, -1, 1) }))
		}
		return p.Launch(arakawaKernel, p.Over(n, n), p.Value(n), p.Value(0.1), field(1), field(2), p.Exact[float64](n*n).Within(1e-12))
	}),
	p.New("untuned", "drawdown", 256, 60_000, func(n int) p.Job {
		const days = 252
		values := make([]float64, n*days)
		for i := range values {
			values[i] = 100
			if i%days > 0 {
				values[i] = values[i-1] * between(1, i, 0.98, 1.021)
			}
		}
		return p.Launch(drawdownKernel, p.Over(n), p.Value(days), p.In(values), p.Exact[float64](n).Within(1e-14))
	}),
	p.New("untuned", "barneshut", 1024, 50_000, func(n int) p.Job {
		tree, stars := galaxy(n)
		return p.Launch(barnesHutKernel, p.Over(n), p.Value(len(tree)), p.Value(0.6), p.Value(0.01), p.In(tree), p.In(stars), p.Exact[vector](n).Within(1e-11))
	}),
	p.New("untuned_svml", "router", 1<<13, 3_000_000, func(n int) p.Job {
		const experts = 8
		return p.Launch(routerKernel, p.Over(n), p.Value(experts), p.Between(1, n*experts, -4, 4), p.Exact[[2]int32](n), p.Exact[[2]float32](n).Within(1e-5))
	}),
	p.New("untuned", "backproject", 96, 512, func(n int) p.Job {
		const spare = 128 // for the ISPC peer, which reads past a row
		angles, bins := n, n*3/2
		wave := func(f func(float64) float64) p.Arg {
			return p.In(workload.Fill(angles, func(a int) float32 { return float32(f(math.Pi * float64(a) / float64(angles))) }))
		}
		return p.Launch(backprojectKernel, p.Over(n, n), p.Value(n), p.Value(angles), p.Value(bins), wave(math.Cos), wave(math.Sin),
			p.Between(1, angles*bins+spare, -1, 1), p.Exact[float32](n*n).Within(1e-4))
	}),
}

func between(stream uint32, i int, least, limit float64) float64 {
	return least + (limit-least)*float64(workload.Unit(stream, i))
}

// gradients returns those of a noisy image of hills.
func gradients(width, height int) (gx, gy, magnitudes []float32) {
	slope := func(stream uint32, i, along, across int) float32 {
		return float32(120*math.Cos(float64(along)/5)*math.Sin(float64(across)/5) + between(stream, i, -20, 20))
	}
	gx = workload.Fill(width*height, func(i int) float32 { return slope(1, i, i%width, i/width) })
	gy = workload.Fill(width*height, func(i int) float32 { return slope(2, i, i/width, i%width) })
	return gx, gy, workload.Fill(width*height, func(i int) float32 { return float32(math.Hypot(float64(gx[i]), float64(gy[i]))) })
}

// logLines returns n lines, of which one in 100 is cut short. Spare bytes follow the last, for the ISPC peer.
func logLines(n int) (offsets []int32, text []byte) {
	const path = "/static/images/products/2024/spring/catalogue/large/front.jpg"
	offsets = make([]int32, n+1)
	for i := range n {
		h := workload.Hash(1, i)
		outcome := fmt.Sprint("200 ", workload.Hash(2, i)>>(10+h%16))
		if h%7 == 0 {
			outcome = "304 -"
		}
		line := fmt.Sprintf(`10.%d.%d.%d - - [12/Mar/2024:09:%02d:%02d +0000] "GET %s HTTP/1.1" %s`,
			byte(h>>8), byte(h>>16), h>>24, i/60%60, i%60, path[:1+workload.Hash(3, i)%uint32(len(path))], outcome)
		if workload.Hash(4, i)%100 == 0 {
			line = line[:workload.Hash(5, i)%uint32(len(line))]
		}
		text = append(text, line...)
		offsets[i+1] = int32(len(text))
	}
	return offsets, append(text, make([]byte, 64)...)
}

// galaxy returns the octree of n stars that crowd towards the origin, and the stars in the order of its leaves.
func galaxy(n int) (tree []cell, stars []vector) {
	var grow func(inside []vector, corner vector, side float64)
	grow = func(inside []vector, corner vector, side float64) {
		at, count := len(tree), float64(len(inside))
		tree = append(tree, cell{Centre: inside[0], Mass: count / float64(n), Next: int64(at + 1)})
		if len(inside) == 1 {
			stars = append(stars, inside[0])
			return
		}
		half := side / 2
		var sum vector
		var octants [8][]vector
		for _, s := range inside {
			sum = vector{sum.X + s.X, sum.Y + s.Y, sum.Z + s.Z}
			k := int((s.X-corner.X)/half) + 2*int((s.Y-corner.Y)/half) + 4*int((s.Z-corner.Z)/half)
			octants[k] = append(octants[k], s)
		}
		for k, octant := range octants {
			if len(octant) > 0 {
				grow(octant, vector{corner.X + half*float64(k&1), corner.Y + half*float64(k>>1&1), corner.Z + half*float64(k>>2)}, half)
			}
		}
		tree[at].Centre, tree[at].Side, tree[at].Next = vector{sum.X / count, sum.Y / count, sum.Z / count}, side, int64(len(tree))
	}
	grow(workload.Fill(n, func(i int) vector {
		reach := between(1, i, 0.05, 0.95)
		return vector{reach * between(2, i, -1, 1), reach * between(3, i, -1, 1), reach * between(4, i, -1, 1)}
	}), vector{-1, -1, -1}, 2)
	return tree, stars
}
