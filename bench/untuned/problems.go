package untuned

import (
	"image/color"
	"math"
	"math/bits"
	"unicode/utf8"

	p "github.com/volley-hpc/volley/bench/problem"
	"github.com/volley-hpc/volley/bench/workload"
)

// All lists the problems. The small sizes fit in the caches, and the large ones do not, unless arithmetic bounds them.
var All = []p.Problem{
	p.New("untuned", "lut3d", 1<<15, 12_000_000, func(n int) p.Job {
		const size = 33
		return p.Launch(lut3DKernel, p.Over(n), p.Value(size), p.In(grade(size)), p.In(photograph(n)), p.Exact[color.NRGBA](n).Within(1))
	}),
	p.New("untuned", "earthmover", 2048, 500_000, func(n int) p.Job {
		const bins = 64
		return p.Launch(earthMoverKernel, p.Over(n), p.Value(bins), p.In(histograms(1, 1, bins)), p.In(histograms(2, n, bins)), p.Floats(n))
	}),
	p.New("untuned", "hashjoin", 1<<15, 1<<23, func(n int) p.Job {
		// The table is half full, and a fifth of the keys are not in it.
		size := n / 2
		keys := workload.Fill(n, func(i int) int32 { return keyOf(int(workload.Hash(2, i) % uint32(size*5/8))) })
		return p.Launch(hashJoinKernel, p.Over(n), p.Value(size), p.In(hashTable(size, size/2)), p.In(keys), p.Exact[int32](n))
	}),
	p.New("untuned", "toutf16", 2048, 400_000, func(n int) p.Job {
		offsets, text := posts(n)
		return p.Launch(toUTF16Kernel, p.Over(n), p.In(offsets), p.In(text), p.Exact[uint16](len(text)), p.Exact[int32](n))
	}),
	p.New("untuned", "nulls", 128, 16_000, func(pages int) p.Job {
		// A quarter of the rows are null. Spare values follow the last, for the peers.
		valid := workload.Fill(pages*rowsPerPage/8, func(i int) byte { return byte(workload.Hash(1, i) | workload.Hash(2, i)) })
		starts := runs(pages, func(page int) (count int) {
			for _, b := range valid[page*rowsPerPage/8:][:rowsPerPage/8] {
				count += bits.OnesCount8(b)
			}
			return count
		})
		values := workload.Fill(int(starts[pages])+64, func(i int) int32 { return int32(workload.Hash(3, i)) })
		return p.Launch(nullsKernel, p.Over(pages), p.In(starts), p.In(valid), p.In(values), p.Exact[int32](pages*rowsPerPage))
	}),
	p.New("untuned", "ising", 256, 5000, func(n int) p.Job {
		// The random numbers are so coarse that none is within rounding of the chance of a flip.
		random := workload.Fill(n*n, func(i int) float32 { return float32(workload.Hash(1, i)>>20) / 4096 })
		spins := workload.Fill(n*n, func(i int) int8 {
			if math.Sin(float64(i%n)/7)*math.Cos(float64(i/n)/9) < between(2, i, -0.6, 0.6) {
				return -1
			}
			return 1
		})
		return p.Launch(isingKernel, p.Over(n, n), p.Value(n), p.Value(1), p.Value[float32](0.44), p.In(random), p.In(spins), p.Exact[int8](n*n))
	}),
	p.New("untuned", "valueatrisk", 256, 20_000, func(n int) p.Job {
		const days, factors = 500, 20
		returns := workload.Fill(days*factors, func(i int) float64 { return between(1, i/factors, -0.01, 0.01) + between(2, i, -0.02, 0.02) })
		exposures := workload.Fill(n*factors, func(i int) float64 { return between(3, i, -5000, 10_000) })
		return p.Launch(valueAtRiskKernel, p.Over(n), p.Value(days), p.Value(factors), p.In(returns), p.In(exposures), p.Exact[risk](n).Within(1e-12))
	}),
	p.New("untuned", "gyration", 512, 120_000, func(n int) p.Job {
		offsets := runs(n, func(i int) int { return 20 + int(workload.Hash(1, i)%100) })
		return p.Launch(gyrationKernel, p.Over(n), p.In(offsets), p.In(chains(offsets)), p.Floats(n))
	}),
	p.New("untuned", "nms", 128, 4000, func(images int) p.Job {
		const count = 200
		detections := workload.Fill(images*count, func(i int) detection { return detectionOf(i/count, i) })
		return p.Launch(nmsKernel, p.Over(images), p.Value(count), p.Value[float32](0.5), p.In(detections), p.Exact[bool](images*count))
	}),
	p.New("untuned", "pagerank", 1<<13, 1<<21, func(n int) p.Job {
		offsets, sources, links := web(n)
		return p.Launch(pageRankKernel, p.Over(n), p.Value[float32](0.85), p.In(offsets), p.In(sources), p.In(links), p.Between(5, n, 0.2, 1.8), p.Floats(n))
	}),
}

func between(stream uint32, i int, least, limit float64) float64 {
	return least + (limit-least)*float64(workload.Unit(stream, i))
}

// runs returns the offsets of n runs of the given lengths.
func runs(n int, length func(i int) int) []int32 {
	offsets := make([]int32, n+1)
	for i := range n {
		offsets[i+1] = offsets[i] + int32(length(i))
	}
	return offsets
}

// grade returns a cube that warms the colours and raises their contrast. A spare entry follows the last, for the peers.
func grade(size int) []rgb {
	curve := func(x float32) float32 { return x * x * (3 - 2*x) }
	return workload.Fill(size*size*size+1, func(i int) rgb {
		last := float32(size - 1)
		r, g, b := float32(i%size)/last, float32(i/size%size)/last, float32(i/size/size%size)/last
		return rgb{curve(0.9*r + 0.1*g), curve(0.1*r + 0.8*g + 0.1*b), curve(0.1*g + 0.8*b)}
	})
}

// photograph returns colours that change slowly, with some noise.
func photograph(n int) []color.NRGBA {
	return workload.Fill(n, func(i int) color.NRGBA {
		level := func(stream uint32, period float64) uint8 {
			return uint8(128 + 120*math.Sin(float64(i)/period) + between(stream, i, -8, 8))
		}
		return color.NRGBA{R: level(1, 97), G: level(2, 131), B: level(3, 173), A: 255}
	})
}

// histograms returns n rows that each sum to 1.
func histograms(stream uint32, n, bins int) []float32 {
	masses := workload.Units(stream, n*bins)
	for i := range n {
		row := masses[i*bins:][:bins]
		var total float32
		for _, mass := range row {
			total += mass
		}
		for b := range row {
			row[b] /= total
		}
	}
	return masses
}

// keyOf differs for each row.
func keyOf(row int) int32 { return int32(workload.Hash(1, row)) }

func hashTable(size, rows int) []slot {
	table := workload.Fill(size, func(int) slot { return slot{Row: -1} })
	for row := range rows {
		i := int(hash(keyOf(row))) & (size - 1)
		for table[i].Row >= 0 {
			i = (i + 1) & (size - 1)
		}
		table[i] = slot{keyOf(row), int32(row)}
	}
	return table
}

// posts returns texts of 20 to 139 characters: half in ASCII, and the rest with accents, in Cyrillic or in Chinese.
// A tenth end in an emoji, and one in a hundred is cut short by a byte. Spare bytes follow the last, for the peers.
func posts(n int) (offsets []int32, text []byte) {
	offsets = make([]int32, n+1)
	for i := range n {
		script := workload.Hash(1, i) % 10
		for range 20 + workload.Hash(2, i)%120 {
			h := workload.Hash(3, len(text))
			letter := rune(h >> 16)
			r := 'a' + letter%26
			switch {
			case script == 9:
				r = 0x4E00 + letter%0x5000
			case h%6 == 0:
				r = ' '
			case script == 8:
				r = 0x430 + letter%32
			case script >= 5 && h>>8%16 == 0:
				r = 0xE0 + letter%16
			}
			text = utf8.AppendRune(text, r)
		}
		if workload.Hash(4, i)%10 == 0 {
			text = utf8.AppendRune(text, 0x1F600+rune(i%64))
		}
		if workload.Hash(5, i)%100 == 0 {
			text = text[:len(text)-1]
		}
		offsets[i+1] = int32(len(text))
	}
	return offsets, append(text, make([]byte, 128)...)
}

// chains returns molecules that are random walks. Spare atoms follow the last, for the peers.
func chains(offsets []int32) (atoms []atom) {
	masses := []float32{1.008, 1.008, 12.011, 12.011, 14.007, 15.999}
	for m, end := range offsets[1:] {
		var a atom
		for axis := range a.Position {
			a.Position[axis] = float32(between(2, 3*m+axis, 0, 50))
		}
		for i := len(atoms); i < int(end); i++ {
			for axis := range a.Position {
				a.Position[axis] += float32(between(3, 3*i+axis, -1.5, 1.5))
			}
			a.Mass = masses[workload.Hash(4, i)%6]
			atoms = append(atoms, a)
		}
	}
	return append(atoms, make([]atom, 64)...)
}

// detectionOf returns a box near one of an image's 20 objects. Its sides are on whole pixels, so its area is exact.
func detectionOf(image, i int) detection {
	object := 20*image + int(workload.Hash(1, i)%20)
	x, y := between(2, object, 0, 640), between(3, object, 0, 480)
	width, height := between(4, object, 30, 200), between(5, object, 30, 200)
	side := func(stream uint32, centre, reach float64) float32 {
		return float32(math.Round(centre + reach*between(stream, i, 0.25, 0.75)))
	}
	return detection{side(6, x, -width), side(7, y, -height), side(8, x, width), side(9, y, height), int32(workload.Hash(10, object) % 4)}
}

// web returns a graph in which most pages have few links to them, and a few have hundreds. Three links in four are from pages nearby.
func web(n int) (offsets, sources, links []int32) {
	offsets = runs(n, func(i int) int { return int(4 / math.Pow(between(1, i, 0.0005, 1), 0.65)) })
	sources, links = make([]int32, offsets[n]), make([]int32, n)
	for page := range n {
		for e := int(offsets[page]); e < int(offsets[page+1]); e++ {
			source := int(workload.Hash(2, e) % uint32(n))
			if workload.Hash(3, e)%4 != 0 {
				source = (page + source%1000) % n
			}
			sources[e] = int32(source)
			links[source]++
		}
	}
	return offsets, sources, links
}
