package untuned

import (
	"fmt"
	"image/color"
	"math"

	p "github.com/volley-hpc/volley/bench/problem"
	"github.com/volley-hpc/volley/bench/workload"
)

// All lists the problems. The small sizes fit in the caches, and the large ones do not, unless arithmetic bounds them.
var All = []p.Problem{
	p.New("untuned_svml", "tonemap", 1<<15, 1<<23, func(n int) p.Job {
		light := func(stream uint32, i int) float32 { return float32(math.Exp2(between(stream, i, -8, 4))) }
		image := workload.Fill(n, func(i int) radiance { return radiance{light(1, i), light(2, i), light(3, i)} })
		return p.Launch(toneMapKernel, p.Over(n), p.Value[float32](0.6), p.In(image), p.Exact[color.RGBA](n).Within(1))
	}),
	p.New("untuned", "hausdorff", 512, 50_000, func(n int) p.Job {
		const count = 48
		return p.Launch(hausdorffKernel, p.Over(n), p.Value(count), p.In(outlines(1, 1, count)), p.In(outlines(3, n, count)), p.Floats(n))
	}),
	p.New("untuned", "featurehash", 512, 100_000, func(n int) p.Job {
		// A few words are common, and most are rare.
		const dim = 256
		offsets := make([]int32, n+1)
		for i := range n {
			offsets[i+1] = offsets[i] + int32(20+workload.Hash(1, i)%200)
		}
		tokens := workload.Fill(int(offsets[n]), func(i int) uint32 { return uint32(math.Exp(between(2, i, 0, 11))) })
		return p.Launch(featureHashKernel, p.Over(n), p.Value(dim), p.In(offsets), p.In(tokens), p.Exact[float32](n*dim))
	}),
	p.New("untuned", "nmea", 4096, 1_000_000, func(n int) p.Job {
		offsets, text := sentences(n)
		return p.Launch(nmeaKernel, p.Over(n), p.In(offsets), p.In(text), p.Exact[location](n).Within(1e-12), p.Exact[bool](n))
	}),
	p.New("untuned", "adpcm", 256, 32_000, func(blocks int) p.Job {
		sound := workload.Fill(blocks*blockSamples, func(i int) int16 {
			t := float64(i)
			return int16(math.Sin(t/3000) * (20_000*math.Sin(t/17) + 8000*math.Sin(t/5) + between(1, i, -2000, 2000)))
		})
		return p.Launch(adpcmKernel, p.Over(blocks), p.In(sound), p.Exact[byte](blocks*blockBytes))
	}),
	p.New("untuned", "levelset", 256, 4000, func(n int) p.Job {
		phi := workload.Fill(n*n, func(i int) float32 {
			return float32(math.Sin(float64(i%n)/7)*math.Cos(float64(i/n)/9) + between(1, i, -0.02, 0.02))
		})
		return p.Launch(levelSetKernel, p.Over(n, n), p.Value(n), p.Value[float32](0.2), p.In(phi), p.Floats(n*n))
	}),
	p.New("untuned", "sasa", 512, 1<<16, func(n int) p.Job {
		const points = 128
		offsets, neighbours, atoms := molecules(n)
		return p.Launch(sasaKernel, p.Over(n), p.Value(points), p.In(spiral(points)), p.In(offsets), p.In(neighbours), p.In(atoms), p.Floats(n))
	}),
	p.New("untuned", "slippage", 2048, 500_000, func(n int) p.Job {
		// Most orders take a few offers, and some empty the book.
		const depth = 20
		books := workload.Fill(n*depth, func(i int) level {
			return level{between(1, i/depth, 99, 101) + 0.01*float64(i%depth), float64(100 * (1 + workload.Hash(2, i)%10))}
		})
		orders := workload.Fill(n, func(i int) float64 { return math.Round(300 * math.Exp(between(3, i, 0, 4))) })
		return p.Launch(slippageKernel, p.Over(n), p.Value(depth), p.In(books), p.In(orders), p.Exact[fill](n).Within(1e-9))
	}),
	p.New("untuned", "roialign", 64, 4000, func(n int) p.Job {
		const side, channels = 38, 64
		regions := workload.Fill(n, func(i int) region {
			x, y := between(2, i, -1, 26), between(3, i, -1, 26)
			return region{float32(x), float32(y), float32(x + between(4, i, 3, 14)), float32(y + between(5, i, 3, 14))}
		})
		return p.Launch(roiAlignKernel, p.Over(channels, n), p.Value(side), p.Value(channels), p.Between(1, channels*side*side, 0, 1),
			p.In(regions), p.Floats(n*channels*pooledSide*pooledSide).Within(1e-4))
	}),
	p.New("untuned_svml", "penman", 8192, 2_000_000, func(n int) p.Job {
		days := workload.Fill(n, func(i int) weather {
			coldest := between(1, i, -5, 25)
			return weather{coldest, coldest + between(2, i, 3, 15), between(3, i, 20, 95), between(4, i, 0.5, 8), between(5, i, 2, 20), between(6, i, 0, 3000)}
		})
		return p.Launch(penmanKernel, p.Over(n), p.In(days), p.Exact[float64](n).Within(1e-12))
	}),
}

func between(stream uint32, i int, least, limit float64) float64 {
	return least + (limit-least)*float64(workload.Unit(stream, i))
}

// outlines returns n rough rings of count points.
func outlines(stream uint32, n, count int) []point {
	return workload.Fill(n*count, func(i int) point {
		sin, cos := math.Sincos(2 * math.Pi * float64(i%count) / float64(count))
		radius := between(stream, i/count, 0.5, 1.5) + between(stream+1, i, -0.2, 0.2)
		return point{float32(radius * cos), float32(radius * sin)}
	})
}

// sentences returns a log in which a tenth are of another kind, one in twenty has no location, and one in fifty is damaged.
// Spare bytes follow the last, for the peers.
func sentences(n int) (offsets []int32, text []byte) {
	offsets = make([]int32, n+1)
	for i := range n {
		h := workload.Hash(1, i)
		clock := fmt.Sprintf("%02d%02d%02d.00", i/3600%24, i/60%60, i%60)
		var body string
		switch kind := workload.Hash(2, i) % 20; kind {
		case 0, 1:
			body = fmt.Sprintf("GPVTG,%.1f,T,,M,%.1f,N,,K", between(3, i, 0, 360), between(4, i, 0, 60))
		case 2:
			body = "GPGGA," + clock + ",,,,,0,00,99.9,,,,,,"
		default:
			places := 3 + int(kind%3)
			body = fmt.Sprintf("GPGGA,%s,%02d%0*.*f,%c,%03d%0*.*f,%c,1,%02d,0.9,%.1f,M,46.9,M,,", clock,
				h%90, places+3, places, between(3, i, 0, 59.9), "NS"[h>>30&1],
				h>>8%180, places+3, places, between(4, i, 0, 59.9), "EW"[h>>31], 4+h>>20%9, between(5, i, 0, 2000))
		}
		var sum byte
		for _, c := range []byte(body) {
			sum ^= c
		}
		text = fmt.Appendf(text, "$%s*%02X", body, sum)
		if workload.Hash(6, i)%50 == 0 {
			text[int(offsets[i])+int(h)%len(body)] ^= 1
		}
		offsets[i+1] = int32(len(text))
	}
	return offsets, append(text, make([]byte, 128)...)
}

// coarse leaves so few bits that distances are exact, fused or not, and comparisons have one answer.
func coarse(x float64) float32 { return float32(math.Round(32*x) / 32) }

// spiral returns directions that are spread evenly.
func spiral(n int) []direction {
	return workload.Fill(n, func(i int) direction {
		z := 1 - float64(2*i+1)/float64(n)
		sin, cos := math.Sincos(float64(i) * math.Pi * (3 - math.Sqrt(5)))
		return direction{coarse(math.Sqrt(1-z*z) * cos), coarse(math.Sqrt(1-z*z) * sin), coarse(z)}
	})
}

// molecules returns random walks of 64 atoms, and for each atom those of its molecule whose spheres meet its own.
func molecules(n int) (offsets, neighbours []int32, atoms []atom) {
	const size = 64
	offsets, atoms = make([]int32, n+1), make([]atom, n)
	for i := range atoms {
		if i%size != 0 {
			last := atoms[i-1]
			atoms[i] = atom{X: last.X + coarse(between(1, i, -2, 2)), Y: last.Y + coarse(between(2, i, -2, 2)), Z: last.Z + coarse(between(3, i, -2, 2))}
		}
		atoms[i].Radius = 2.625 + float32(workload.Hash(4, i)%6)/8
	}
	for i, a := range atoms {
		for j := i - i%size; j < min(i-i%size+size, n); j++ {
			b := atoms[j]
			dx, dy, dz, reach := a.X-b.X, a.Y-b.Y, a.Z-b.Z, a.Radius+b.Radius
			if j != i && dx*dx+dy*dy+dz*dz < reach*reach {
				neighbours = append(neighbours, int32(j))
			}
		}
		offsets[i+1] = int32(len(neighbours))
	}
	return offsets, neighbours, atoms
}
