package untuned

import (
	"math/bits"

	"github.com/volley-hpc/volley"
)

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
