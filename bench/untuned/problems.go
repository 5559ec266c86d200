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
	p.New("untuned", "chromakey", 1<<16, 12_000_000, func(n int) p.Job {
		cb, cr := chroma(color.RGBA{G: 177, B: 64})
		return p.Launch(chromaKeyKernel, p.Over(n), p.Value(cb), p.Value(cr), p.Value[float32](40), p.Value[float32](90),
			p.In(pixels(1, n)), p.In(pixels(2, n)), p.Exact[color.RGBA](n).Within(1))
	}),
	p.New("untuned", "gower", 2048, 500_000, func(n int) p.Job {
		const dim = 64
		features := workload.Fill(dim, func(d int) feature {
			return feature{Range: float32(between(1, d, 1, 100)), Categorical: workload.Hash(2, d)%3 == 0}
		})
		return p.Launch(gowerKernel, p.Over(n), p.Value(dim), p.In(features), p.In(records(3, 1, features)), p.In(records(5, n, features)), p.Floats(n))
	}),
	p.New("untuned", "hyperloglog", 128, 32_000, func(pages int) p.Job {
		offsets := make([]int32, pages+1)
		for i := range pages {
			offsets[i+1] = offsets[i] + int32(100+workload.Hash(1, i)%800)
		}
		return p.Launch(hyperLogLogKernel, p.Over(pages), p.In(offsets), p.Words(2, int(offsets[pages])), p.Exact[uint8](pages*sketchSize))
	}),
	p.New("untuned", "fix", 4096, 800_000, func(n int) p.Job {
		offsets, messages := orderMessages(n)
		return p.Launch(fixKernel, p.Over(n), p.In(offsets), p.In(messages), p.Exact[order](n))
	}),
	p.New("untuned", "rice", 512, 100_000, func(blocks int) p.Job {
		offsets, widths, data := riceBlocks(blocks)
		return p.Launch(riceKernel, p.Over(blocks), p.In(offsets), p.In(widths), p.In(data), p.Exact[int32](blocks*samplesPerBlock))
	}),
	p.New("untuned", "drainage", 256, 5000, func(n int) p.Job {
		// Elevations are so coarse that no diagonal slope is within rounding of a straight one.
		elevation := workload.Fill(n*n, func(i int) float32 {
			hills := 300 * math.Sin(float64(i%n)/17) * math.Cos(float64(i/n)/23)
			return float32(math.Round(hills+between(1, i, 1000, 1030))) / 4
		})
		return p.Launch(drainageKernel, p.Over(n, n), p.Value(n), p.Value(n), p.In(elevation), p.Exact[uint8](n*n))
	}),
	p.New("untuned", "incometax", 1<<15, 8_000_000, func(n int) p.Job {
		brackets := []bracket{{0, 1900}, {230_000, 2000}, {1_400_000, 2100}, {3_100_000, 4200}, {6_240_000, 4500}, {12_500_000, 4800}}
		incomes := workload.Fill(n, func(i int) int64 { return int64(3e6 * math.Exp(between(1, i, -1, 1)+between(2, i, -1, 1))) })
		return p.Launch(incomeTaxKernel, p.Over(n), p.Value(1_257_000), p.Value(10_000_000), p.Value(len(brackets)), p.In(brackets),
			p.In(incomes), p.Exact[int64](n))
	}),
	p.New("untuned", "contacts", 16, 100, func(side int) p.Job {
		grains, pairs := heap(side)
		return p.Launch(contactsKernel, p.Over(len(pairs)), p.Value(1000.0), p.Value(20.0), p.Value(4.0), p.Value(0.5),
			p.In(grains), p.In(pairs), p.Exact[vector](len(pairs)).Within(1e-9))
	}),
	p.New("untuned_svml", "ctc", 128, 8000, func(clips int) p.Job {
		const frames, classes, length = 50, 29, 16
		texts := workload.Fill(clips*length, func(i int) int32 { return int32(1 + workload.Hash(1, i)%(classes-1)) })
		return p.Launch(ctcKernel, p.Over(clips), p.Value(frames), p.Value(classes), p.Value(length), p.In(texts),
			p.Between(2, clips*frames*classes, -8, -1.5), p.Floats(clips))
	}),
	p.New("untuned", "kalman", 4096, 1_000_000, func(n int) p.Job {
		tracks := workload.Fill(n, trackOf)
		sightings := workload.Fill(n, func(i int) [2]float32 {
			return [2]float32{tracks[i].State[0] + float32(between(3, i, -1, 1)), tracks[i].State[1] + float32(between(4, i, -1, 1))}
		})
		return p.Launch(kalmanKernel, p.Over(n), p.Value[float32](0.1), p.Value[float32](0.05), p.Value[float32](0.25),
			p.In(sightings), p.In(tracks), p.Exact[track](n).Within(1e-5))
	}),
}

func between(stream uint32, i int, least, limit float64) float64 {
	return least + (limit-least)*float64(workload.Unit(stream, i))
}

func pixels(stream uint32, n int) []color.RGBA {
	return workload.Fill(n, func(i int) color.RGBA {
		h := workload.Hash(stream, i)
		return color.RGBA{R: uint8(h), G: uint8(h >> 8), B: uint8(h >> 16), A: 255}
	})
}

// records takes two streams. One value in ten is missing.
func records(stream uint32, n int, features []feature) []float32 {
	return workload.Fill(n*len(features), func(i int) float32 {
		f := features[i%len(features)]
		switch {
		case workload.Hash(stream+1, i)%10 == 0:
			return float32(math.NaN())
		case f.Categorical:
			return float32(workload.Hash(stream, i) % 4)
		}
		return f.Range * workload.Unit(stream, i)
	})
}

// orderMessages returns new orders, of which a fifth are at the market and have no price. Spare bytes follow the last, for the peers.
func orderMessages(n int) (offsets []int32, messages []byte) {
	symbols := []string{"F", "GE", "IBM", "MSFT", "GOOGL"}
	offsets = make([]int32, n+1)
	for i := range n {
		upTo := func(stream, limit uint32) uint32 { return workload.Hash(stream, i) % limit }
		body := fmt.Appendf(nil, "35=D\x0149=DESK%d\x0156=VENUE\x0134=%d\x0152=20270104-14:30:%02d.%03d\x0111=%X\x0155=%s\x0154=%d\x0138=%d\x01",
			upTo(1, 200), i+1, i/1000%60, i%1000, workload.Hash(2, i), symbols[upTo(3, 5)], 1+upTo(4, 2), 10*(1+upTo(5, 300)))
		if upTo(6, 5) == 0 {
			body = append(body, "40=1\x01"...)
		} else {
			body = fmt.Appendf(body, "40=2\x0144=%d.%02d\x01", 1+upTo(7, 400), upTo(8, 100))
		}
		messages = fmt.Appendf(messages, "8=FIX.4.4\x019=%d\x01%s", len(body), body)
		var checksum byte
		for _, c := range messages[offsets[i]:] {
			checksum += c
		}
		messages = fmt.Appendf(messages, "10=%03d\x01", checksum)
		offsets[i+1] = int32(len(messages))
	}
	return offsets, append(messages, make([]byte, 128)...)
}

// riceBlocks returns blocks of widths from 2 to 10, whose folded steps are geometric, with a mean that suits the width.
// Spare bytes follow the last, for the peers.
func riceBlocks(blocks int) (offsets []int32, widths, data []byte) {
	offsets, widths = make([]int32, blocks+1), make([]uint8, blocks)
	for b := range blocks {
		width, at := 2+int(workload.Hash(1, b)%9), 0
		for i := range samplesPerBlock {
			folded := int(-math.Ldexp(1.4, width) * math.Log(1-float64(workload.Unit(2, b*samplesPerBlock+i))))
			code := 1<<width | folded&(1<<width-1)
			for bit := folded>>width + width; bit >= 0; bit-- {
				if at%8 == 0 {
					data = append(data, 0)
				}
				data[len(data)-1] |= byte(code>>bit&1) << (7 - at%8)
				at++
			}
		}
		offsets[b+1], widths[b] = int32(len(data)), uint8(width)
	}
	return offsets, widths, append(data, make([]byte, 8)...)
}

// heap returns grains near the points of a cubic lattice, and the pairs of neighbours, of which about half touch.
func heap(side int) (grains []grain, pairs []pair) {
	random := func(stream uint32, i int, reach float64) vector {
		return vector{between(stream, 3*i, -reach, reach), between(stream, 3*i+1, -reach, reach), between(stream, 3*i+2, -reach, reach)}
	}
	for i := range side * side * side {
		site := vector{float64(i % side), float64(i / side % side), float64(i / side / side)}
		grains = append(grains, grain{site.minus(random(1, i, 0.05)), random(2, i, 1), between(3, i, 0.45, 0.55)})
		for _, step := range []int{1, side, side * side} {
			if i/step%side < side-1 {
				pairs = append(pairs, pair{int32(i), int32(i + step)})
			}
		}
	}
	return grains, pairs
}

// trackOf returns a track whose covariance is symmetric and positive definite.
func trackOf(i int) (t track) {
	var root matrix
	for r := range root {
		t.State[r] = float32(between(1, 4*i+r, -5, 5))
		for c := range root[r] {
			root[r][c] = float32(between(2, 16*i+4*r+c, -0.3, 0.3))
		}
		root[r][r]++
	}
	t.Covariance = root.times(root.transposed())
	return t
}
