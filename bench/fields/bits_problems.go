package fields

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"

	p "github.com/volley-hpc/volley/bench/problem"
	"github.com/volley-hpc/volley/bench/workload"
)

var bitProblems = []p.Problem{
	p.New("bits", "unpack", 1<<16, 1<<24, func(n int) p.Job {
		const width = 11
		packed := workload.Fill(n*width/32+2, func(i int) uint32 { return workload.Hash(1, i) })
		return p.Launch(unpackKernel, p.Over(n), p.Value(width), p.In(packed), p.Exact[uint32](n))
	}),
	p.New("bits", "bitmap", 1<<15, 3_000_000, func(n int) p.Job {
		return p.Launch(bitmapKernel, p.Over(n), p.Value[float32](0.25), p.Between(1, 8*n, 0, 1), p.Exact[uint8](n))
	}),
	p.New("bits", "morton", 1<<16, 6_000_000, func(n int) p.Job {
		points := workload.Fill(n, func(i int) point { return point{workload.Unit(1, i), workload.Unit(2, i), workload.Unit(3, i)} })
		return p.Launch(mortonKernel, p.Over(n), p.In(points), p.Exact[uint32](n))
	}),
	p.New("bits", "zigzag", 1<<16, 8_000_000, func(n int) p.Job {
		times := workload.Fill(n+1, func(i int) int64 { return 1.7e12 + 1000*int64(i) + int64(workload.Hash(1, i)%3000) })
		return p.Launch(zigzagKernel, p.Over(n), p.In(times), p.Exact[uint32](n))
	}),
	p.New("bits", "pack", 512, 100_000, func(runs int) p.Job {
		column := workload.Fill(runs*packLength, func(i int) uint32 {
			run := i / packLength
			return workload.Hash(1, run)/2 + workload.Hash(2, i)%(8<<(workload.Hash(3, run)%18))
		})
		return p.Launch(packKernel, p.Over(runs), p.In(column), p.Exact[header](runs), p.Exact[uint32](len(column)))
	}),
	p.New("bits", "varints", 512, 80_000, func(blocks int) p.Job {
		offsets, data := postings(blocks)
		return p.Launch(varintsKernel, p.Over(blocks), p.In(offsets), p.In(data), p.Exact[uint32](blocks*postingsPerBlock))
	}),
	p.New("bits", "tohalf", 1<<16, 40_000_000, func(n int) p.Job {
		values := workload.Fill(n, func(i int) float32 { return float32(math.Ldexp(between(1, i, -1, 1), int(workload.Hash(2, i)%28)-10)) })
		return p.Launch(toHalfKernel, p.Over(n), p.In(values), p.Exact[uint16](n))
	}),
	p.New("bits", "bc4", 512, 8192, func(width int) p.Job {
		side := width / 4
		return p.Launch(bc4Kernel, p.Over(side, side), p.Value(width), p.Bytes(1, width*width), p.Exact[uint64](side*side))
	}),
	p.New("bits", "bitshuffle", 32_000, 3_000_000, func(groups int) p.Job {
		samples := workload.Fill(8*groups, func(i int) uint16 { return uint16(workload.Hash(1, i)) })
		return p.Launch(bitShuffleKernel, p.Over(groups), p.Value(groups), p.In(samples), p.Exact[byte](16*groups))
	}),
	p.New("bits", "simple8b", 384, 48_000, func(blocks int) p.Job {
		offsets, words := series(blocks)
		return p.Launch(simple8bKernel, p.Over(blocks), p.In(offsets), p.In(words), p.Exact[uint64](blocks*blockLength))
	}),
	p.New("bits", "streamvbyte", 1024, 125_000, func(blocks int) p.Job {
		offsets, controls, data := streams(blocks)
		return p.Launch(streamVByteKernel, p.Over(blocks), p.In(offsets), p.In(controls), p.In(data), p.Exact[uint32](blocks*streamLength))
	}),
	p.New("bits", "nucleotides", 1<<14, 2_500_000, func(n int) p.Job {
		const letters = "ACGTACGTACGTacgtacgtN"
		bases := workload.Fill(32*n, func(i int) byte { return letters[workload.Hash(1, i)%uint32(len(letters))] })
		return p.Launch(nucleotidesKernel, p.Over(n), p.In(bases), p.Exact[uint64](n))
	}),
	p.New("bits", "raw10", 1<<15, 12_000_000, func(n int) p.Job {
		return p.Launch(raw10Kernel, p.Over(n), p.Bytes(1, 5*n), p.Exact[uint16](4*n))
	}),
	p.New("bits", "rgb9e5", 1<<14, 6_000_000, func(n int) p.Job {
		colours := workload.Fill(n, func(i int) colour {
			light := math.Exp2(between(1, i, -18, 17))
			channel := func(stream uint32) float32 { return float32(light * between(stream, i, -0.02, 1)) }
			return colour{channel(2), channel(3), channel(4)}
		})
		return p.Launch(rgb9e5Kernel, p.Over(n), p.In(colours), p.Exact[uint32](n))
	}),
	p.New("bits", "mulaw", 1<<17, 32_000_000, func(n int) p.Job {
		samples := workload.Fill(n, func(i int) int16 { return int16(workload.Hash(1, i)) >> (workload.Hash(2, i) % 8) })
		return p.Launch(mulawKernel, p.Over(n), p.In(samples), p.Exact[uint8](n))
	}),
	p.New("bits", "snorm", 1<<15, 8_000_000, func(n int) p.Job {
		tangents := workload.Fill(n, func(i int) tangent {
			v := vec3InCube(1, i).normalised()
			return tangent{v.X, v.Y, v.Z, float32(workload.Hash(2, i)&2) - 1}
		})
		return p.Launch(snormKernel, p.Over(n), p.In(tangents), p.Exact[uint32](n))
	}),
	p.New("bits", "rice", 512, 100_000, func(blocks int) p.Job {
		offsets, widths, data := riceBlocks(blocks)
		return p.Launch(riceKernel, p.Over(blocks), p.In(offsets), p.In(widths), p.In(data), p.Exact[int32](blocks*samplesPerBlock))
	}),
	p.New("bits", "nulls", 128, 16_000, func(pages int) p.Job {
		// A quarter of the rows are null. Spare values follow the last, for the peers.
		valid := workload.Fill(pages*rowsPerPage/8, func(i int) byte { return byte(workload.Hash(1, i) | workload.Hash(2, i)) })
		starts := offsetsOf(pages, func(page int) (count int) {
			for _, b := range valid[page*rowsPerPage/8:][:rowsPerPage/8] {
				count += bits.OnesCount8(b)
			}
			return count
		})
		values := workload.Fill(int(starts[pages])+64, func(i int) int32 { return int32(workload.Hash(3, i)) })
		return p.Launch(nullsKernel, p.Over(pages), p.In(starts), p.In(valid), p.In(values), p.Exact[int32](pages*rowsPerPage))
	}),
}

// postings returns blocks whose mean gaps are from 4 to 8,192, so that a gap takes one to three bytes.
func postings(blocks int) (offsets []int32, data []byte) {
	offsets = make([]int32, blocks+1)
	for b := range blocks {
		mean := float64(int(4) << (workload.Hash(1, b) % 12))
		for k := range postingsPerBlock {
			gap := 1 - mean*math.Log(1-float64(workload.Unit(2, b*postingsPerBlock+k)))
			data = binary.AppendUvarint(data, uint64(gap))
		}
		offsets[b+1] = int32(len(data))
	}
	return offsets, data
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

// streams returns encoded blocks of integers that have up to 1 to 28 bits.
func streams(blocks int) (offsets []int32, controls, data []byte) {
	offsets, controls = make([]int32, blocks+1), make([]byte, blocks*streamLength/4)
	for i := range blocks * streamLength {
		value := workload.Hash(1, i) >> (4 + workload.Hash(2, i)%28)
		data = append(data, byte(value))
		for value >>= 8; value != 0; value >>= 8 {
			data = append(data, byte(value))
			controls[i/4] += 1 << (i % 4 * 2)
		}
		offsets[i/streamLength+1] = int32(len(data))
	}
	return offsets, controls, data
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
