package emitted

import (
	"math"

	"github.com/volley-hpc/volley"
)

// Strides, records and tables.

// fast lacks check
//
//volley:kernel
func pairs(it volley.Item, n int, x, out []float32) {
	var sum float32
	for k := 0; k < n; k += 2 {
		sum += x[k] * x[k+1]
	}
	out[it.X] = sum
}

// avx2 has VSHUFPS
// avx2 has gang (8|16|32)x1
//
//volley:kernel
func swapParts(it volley.Item, in, out []complex64) {
	out[it.X] = complex(imag(in[it.X]), real(in[it.X]))
}

// wide lacks check site
// avx2 has VPSHUFB
// avx512vnni has VPERMT2B
//
//volley:kernel
func translate(it volley.Item, table, in, out []byte) {
	out[it.X] = table[in[it.X]]
}

// wide lacks check site|floattoint v
// wide has check retry
// avx512 has VPERMT2D
//
//volley:kernel
func stretch(it volley.Item, scale float32, in, out []byte) {
	from := 4 * int(float32(it.X)*scale)
	for c := range 4 {
		out[4*it.X+c] = in[from+c]
	}
}

// wide lacks if
// wide lacks (?s)store.*load
//
//volley:kernel
func bounce(it volley.Item, all []struct{ x, speed float32 }) {
	p := &all[it.X]
	p.x += p.speed
	if p.x < 0 {
		p.x = -p.x
	}
}

// avx512 has VPSHUFB
//
//volley:kernel
func mirror(it volley.Item, dst, src []byte) {
	dst[it.X] = src[len(src)-1-it.X]
}

// Two indexes are one apart, though only one is known to be strided.
//
// avx2 has gang
//
//volley:kernel
func disguisedStride(it volley.Item, k int, dst, src []float32) {
	dst[2*it.X+1] = -src[it.X]
	dst[it.X*(2+k)+it.X*-k] = src[it.X]
}

// fast lacks check
// avx2 has MULXQ
//
//volley:kernel
func addBias(it volley.Item, channels int, bias, out []float32) {
	out[it.X] += bias[it.X%channels]
}

// avx512 has VEXTRACTF32X4 \$3
// avx2 has VEXTRACTF128
//
//volley:kernel
func transposed(it volley.Item, n int, in, out []float32) {
	out[it.X*n+it.Y] = in[it.Y*n+it.X]
}

// The guess that the offset is small removes the upper limit, for active lanes alone.
//
// fast lacks load buf2 .* safe
//
//volley:kernel
func clampedLookup(it volley.Item, key []uint8, offsets []int, table, out []float32) {
	if offset := offsets[it.Size().Y]; key[it.X] > 9 {
		out[it.X] = table[min(max(int(key[it.X])+offset, 0), 65535)]
	}
}

// avx512 has VPBLENDMD
//
//volley:kernel
func triples(it volley.Item, in []int32, out []int32) {
	out[it.X] = in[3*it.X]*in[3*it.X+1] + in[3*it.X+2]
}

// avx512 has VINSERT[IF]32X4
//
//volley:kernel
func chosenPoint(it volley.Item, chosen []int32, points [][3]float32, out []float32) {
	p := points[chosen[it.X]&0xffff]
	out[it.X] = float32(math.Sqrt(float64(p[0]*p[0] + p[1]*p[1] + p[2]*p[2])))
}

// avx2 has VINSERTPS
//
//volley:kernel
func firstColumn(it volley.Item, n int, in, out []float32) {
	v := in[it.X*n]
	out[it.X] = float32(math.Sqrt(float64(v*v+1))) / (v + 2)
}

// wide lacks (?s)store.*load
//
//volley:kernel
func twoOutputs(it volley.Item, in, sums, gaps []float32) {
	sums[it.X] = in[it.X] + in[it.X+1]
	gaps[it.X] = in[it.X] - in[it.X+1]
}

// avx512 has gang 1x1
// avx512 has VPCMPU?B
// avx2 has VPMOVMSKB
//
//volley:kernel
func thirdField(it volley.Item, offsets []int32, text []byte, starts []int32) {
	line, at := text[offsets[it.X]:offsets[it.X+1]], 0
	for tabs := 0; at < len(line) && tabs < 2; at++ {
		if line[at] == '\t' {
			tabs++
		}
	}
	starts[it.X] = int32(at)
}

// avx512 has VPERMT2D
// avx2 has VPERMD
//
//volley:kernel
func weighByKind(it volley.Item, kinds []int32, weights, x []float32) {
	x[it.X] *= weights[kinds[it.X]]
}

// avx512 has VPMAXUD
//
//volley:kernel
func pick(it volley.Item, at []int32, from, to []float32) {
	to[it.X] = from[at[it.X]]
}

// wide lacks sqrt
// avx512 has VPERMT2D
//
//volley:kernel
func toLinear(it volley.Item, gamma float64, levels []uint8, light []float32) {
	light[it.X] = float32(math.Pow(math.Sqrt(float64(levels[it.X])/255), gamma))
}

// wide lacks (?s)store.*load
//
//volley:kernel
func transposeBlocks(it volley.Item, blocks, turned []float32) {
	for row := range 8 {
		for column := range 8 {
			turned[it.X*64+column*8+row] = blocks[it.X*64+row*8+column]
		}
	}
}

// cases has (?s)eq arg0 1.*eq arg0 3.*mul item.X 3
// cases lacks loop
//
//volley:kernel
func meanOfChannels(it volley.Item, channels int, pixels, grey []uint8) {
	sum := 0
	for _, level := range pixels[it.X*channels : (it.X+1)*channels] {
		sum += int(level)
	}
	grey[it.X] = uint8(sum / channels)
}

type listing struct {
	id   int64
	open bool
	name [7]byte
}

// wide lacks i8 = load
//
//volley:kernel
func pickListings(it volley.Item, places []int32, listings, picked []listing) {
	picked[it.X] = listings[places[it.X]]
}
