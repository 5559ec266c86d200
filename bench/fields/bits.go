package fields

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"

	"github.com/volley-hpc/volley"
)

// unpack reads integers of the given width in bits, packed end to end as in Parquet. A spare word follows the last.
//
//volley:kernel
func unpack(it volley.Item, width int, packed, values []uint32) {
	bit := it.X * width
	pair := uint64(packed[bit/32]) | uint64(packed[bit/32+1])<<32
	values[it.X] = uint32(pair>>(bit%32)) & (1<<width - 1)
}

// bitmap sets a bit for each value of a column that is below a limit.
//
//volley:kernel
func bitmap(it volley.Item, limit float32, values []float32, out []uint8) {
	var set uint8
	for bit := range 8 {
		if values[8*it.X+bit] < limit {
			set |= 1 << bit
		}
	}
	out[it.X] = set
}

// morton packs each point of the unit cube into 30 interleaved bits, so that near points sort together.
//
//volley:kernel
func morton(it volley.Item, points []point, codes []uint32) {
	p := points[it.X]
	codes[it.X] = spread(p.X)<<2 | spread(p.Y)<<1 | spread(p.Z)
}

// spread gives ten bits of a coordinate, with two zeros between each and the next.
func spread(coordinate float32) uint32 {
	v := uint32(min(max(coordinate*1024, 0), 1023))
	v = (v | v<<16) & 0x030000FF
	v = (v | v<<8) & 0x0300F00F
	v = (v | v<<4) & 0x030C30C3
	return (v | v<<2) & 0x09249249
}

// zigzag codes the steps between timestamps so that small ones, of either sign, have few bits.
//
//volley:kernel
func zigzag(it volley.Item, times []int64, codes []uint32) {
	step := times[it.X+1] - times[it.X]
	codes[it.X] = uint32(step<<1 ^ step>>63)
}

const packLength = 128

type header struct{ Base, Width uint32 }

// pack stores each run of a column as offsets from its least value, in as few bits as they need. Each run has room for the worst case.
//
//volley:kernel
func pack(it volley.Item, column []uint32, headers []header, packed []uint32) {
	values := column[it.X*packLength : (it.X+1)*packLength]
	base := slices.Min(values)
	width := bits.Len32(slices.Max(values) - base)
	headers[it.X] = header{base, uint32(width)}
	var pending uint64
	filled, next := 0, it.X*packLength
	for _, v := range values {
		pending |= uint64(v-base) << filled
		filled += width
		if filled >= 32 {
			packed[next] = uint32(pending)
			next++
			pending >>= 32
			filled -= 32
		}
	}
}

const postingsPerBlock = 128

// varints decodes each block of a posting list, which holds the gaps between IDs in seven bits to a byte.
//
//volley:kernel
func varints(it volley.Item, offsets []int32, data []byte, ids []uint32) {
	block := data[offsets[it.X]:offsets[it.X+1]]
	var id uint32
	for k := range postingsPerBlock {
		gap, size := binary.Uvarint(block)
		block = block[size:]
		id += uint32(gap)
		ids[it.X*postingsPerBlock+k] = id
	}
}

// toHalf packs each number into an IEEE 754 binary16, rounding to the nearest and ties to even.
//
//volley:kernel
func toHalf(it volley.Item, values []float32, halves []uint16) {
	b := math.Float32bits(values[it.X])
	sign, size := b>>16&0x8000, b&0x7FFFFFFF
	var h uint32
	switch {
	case size > 0x7F800000: // NaN
		h = 0x7E00
	case size >= (127+16)<<23: // too large
		h = 0x7C00
	case size < (127-14)<<23: // subnormal: the addition shifts and rounds
		h = math.Float32bits(math.Float32frombits(size)+0.5) - math.Float32bits(0.5)
	default:
		h = (size - (127-15)<<23 + 0xFFF + size>>13&1) >> 13
	}
	halves[it.X] = uint16(sign | h)
}

// levelCodes are BC4's codes for its eight levels, darkest first.
var levelCodes = [8]uint8{1, 7, 6, 5, 4, 3, 2, 0}

// bc4 packs each 4 by 4 pixels of a texture into a word: the greatest, the least, and three bits for each pixel.
//
//volley:kernel
func bc4(it volley.Item, width int, plane []uint8, blocks []uint64) {
	var pixels [16]int
	least, greatest := 255, 0
	for i := range pixels {
		pixels[i] = int(plane[(4*it.Y+i/4)*width+4*it.X+i%4])
		least, greatest = min(least, pixels[i]), max(greatest, pixels[i])
	}
	span := max(greatest-least, 1)
	block := uint64(greatest) | uint64(least)<<8
	for i, v := range pixels {
		level := ((v-least)*7 + span/2) / span
		block |= uint64(levelCodes[level]) << (16 + 3*i)
	}
	blocks[it.Y*(width/4)+it.X] = block
}

// bitShuffle splits samples into a plane for each bit, which compresses better. Each group of eight gives a byte of every plane.
//
//volley:kernel
func bitShuffle(it volley.Item, groups int, samples []uint16, planes []byte) {
	for bit := range 16 {
		var b byte
		for k, sample := range samples[8*it.X : 8*it.X+8] {
			b |= byte(sample>>bit&1) << k
		}
		planes[bit*groups+it.X] = b
	}
}

const blockLength = 256

// The top four bits of a word choose how the other 60 are divided.
var packings = [16]struct{ count, width int }{
	{240, 0}, {120, 0}, {60, 1}, {30, 2}, {20, 3}, {15, 4}, {12, 5}, {10, 6},
	{8, 7}, {7, 8}, {6, 10}, {5, 12}, {4, 15}, {3, 20}, {2, 30}, {1, 60},
}

// simple8b decodes each block of a time series from its Simple-8b words.
//
//volley:kernel
func simple8b(it volley.Item, offsets []int32, words, values []uint64) {
	n := it.X * blockLength
	for _, word := range words[offsets[it.X]:offsets[it.X+1]] {
		packing := packings[word>>60]
		mask := uint64(1)<<packing.width - 1
		for range packing.count {
			values[n] = word & mask
			word >>= packing.width
			n++
		}
	}
}

const streamLength = 128

// streamVByte decodes each block of integers from Stream VByte: two bits of control give each one's length, of 1 to 4 bytes.
//
//volley:kernel
func streamVByte(it volley.Item, offsets []int32, controls, data []byte, values []uint32) {
	at := int(offsets[it.X])
	for i := it.X * streamLength; i < (it.X+1)*streamLength; i++ {
		length := int(controls[i/4]>>(i%4*2)&3) + 1
		var value uint32
		for k := range length {
			value |= uint32(data[at+k]) << (8 * k)
		}
		values[i] = value
		at += length
	}
}

// nucleotides packs each 32 bases of a genome into a word, two bits to each. An unknown base counts as A.
//
//volley:kernel
func nucleotides(it volley.Item, bases []byte, packed []uint64) {
	var word uint64
	for i, base := range bases[it.X*32 : (it.X+1)*32] {
		var code uint64
		switch base {
		case 'C', 'c':
			code = 1
		case 'G', 'g':
			code = 2
		case 'T', 't':
			code = 3
		}
		word |= code << (2 * i)
	}
	packed[it.X] = word
}

// raw10 unpacks a camera's MIPI RAW10 pixels. Four bytes hold the high bits of four pixels, and a fifth holds the two low bits of each.
//
//volley:kernel
func raw10(it volley.Item, packed []byte, pixels []uint16) {
	group := packed[5*it.X : 5*it.X+5]
	for k := range 4 {
		pixels[4*it.X+k] = uint16(group[k])<<2 | uint16(group[4]>>(2*k)&3)
	}
}

type colour struct{ R, G, B float32 }

// rgb9e5 packs each high-dynamic-range colour into a word: nine bits for each channel, and five for an exponent that they share.
//
//volley:kernel
func rgb9e5(it volley.Item, colours []colour, packed []uint32) {
	const bias, precision, greatest = 15, 9, 65408
	c := colours[it.X]
	r, g, b := min(max(c.R, 0), greatest), min(max(c.G, 0), greatest), min(max(c.B, 0), greatest)
	brightest := max(r, g, b, 0x1p-16)
	_, exponent := math.Frexp(float64(brightest))
	scale := float32(math.Ldexp(1, precision-exponent))
	if uint32(brightest*scale+0.5) == 1<<precision {
		exponent++
		scale /= 2
	}
	packed[it.X] = uint32(r*scale+0.5) | uint32(g*scale+0.5)<<9 | uint32(b*scale+0.5)<<18 | uint32(exponent+bias)<<27
}

// mulaw packs each 16-bit sample of sound into a byte, as G.711 does: a sign, three bits of exponent and four of mantissa, all inverted.
//
//volley:kernel
func mulaw(it volley.Item, samples []int16, codes []uint8) {
	const bias, loudest = 132, 32635
	sample, sign := int(samples[it.X]), 0
	if sample < 0 {
		sample, sign = -sample, 0x80
	}
	sample = min(sample, loudest) + bias
	exponent := bits.Len(uint(sample)) - 8
	mantissa := sample >> (exponent + 3) & 15
	codes[it.X] = ^uint8(sign | exponent<<4 | mantissa)
}

// A tangent's W is its handedness, 1 or -1.
type tangent struct{ X, Y, Z, W float32 }

// snorm packs each tangent of a mesh into a word, in the signed 10-10-10-2 format of graphics cards.
//
//volley:kernel
func snorm(it volley.Item, tangents []tangent, packed []uint32) {
	t := tangents[it.X]
	packed[it.X] = toSigned(t.X, 10) | toSigned(t.Y, 10)<<10 | toSigned(t.Z, 10)<<20 | toSigned(t.W, 2)<<30
}

// toSigned maps [-1, 1] to an integer of the given width, in two's complement.
func toSigned(v float32, width int) uint32 {
	greatest := 1<<(width-1) - 1
	scaled := max(-1, min(v, 1)) * float32(greatest)
	return uint32(int32(math.Round(float64(scaled)))) & (1<<width - 1)
}

const samplesPerBlock = 192

// A bitReader takes the highest bit of each byte first.
type bitReader struct {
	data []byte
	at   int
}

func (r *bitReader) bit() uint32 {
	b := r.data[r.at/8] >> (7 - r.at%8) & 1
	r.at++
	return uint32(b)
}

func (r *bitReader) bits(n int) uint32 {
	var v uint32
	for range n {
		v = v<<1 | r.bit()
	}
	return v
}

// rice decodes each block of lossless sound, as FLAC does. The step between two samples is folded to be positive,
// and has its high part in unary, and then as many low bits as the block's width.
//
//volley:kernel
func rice(it volley.Item, offsets []int32, widths []uint8, data []byte, samples []int32) {
	r := bitReader{data: data[offsets[it.X]:offsets[it.X+1]]}
	width := int(widths[it.X])
	var sample int32
	for i := range samplesPerBlock {
		var high uint32
		for r.bit() == 0 {
			high++
		}
		folded := high<<width | r.bits(width)
		sample += int32(folded>>1) ^ -int32(folded&1)
		samples[it.X*samplesPerBlock+i] = sample
	}
}

const rowsPerPage = 1024

// nulls spreads the values of each page of a Parquet column, which stores none for a null, over the rows whose bit is set.
// The other rows get 0.
//
//volley:kernel
func nulls(it volley.Item, starts []int32, valid []byte, values, column []int32) {
	next := starts[it.X]
	for row := it.X * rowsPerPage; row < (it.X+1)*rowsPerPage; row++ {
		if valid[row/8]&(1<<(row%8)) != 0 {
			column[row] = values[next]
			next++
		} else {
			column[row] = 0
		}
	}
}
