package untuned

import (
	"math"

	"github.com/volley-hpc/volley"
)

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
