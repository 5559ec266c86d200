package untuned

import (
	"math"

	"github.com/volley-hpc/volley"
)

// requantise turns the 32-bit sums of a quantised layer into its 8-bit outputs.
// Each channel has a bias, and a scale that is a multiplier with 31 bits of fraction and a further shift to the right.
//
//volley:kernel
func requantise(it volley.Item, channels, zeroPoint int, biases, multipliers, shifts, sums []int32, out []int8) {
	i := it.Y*channels + it.X
	shift := 31 + shifts[it.X]
	product := int64(sums[i]+biases[it.X]) * int64(multipliers[it.X])
	scaled := (product + 1<<(shift-1)) >> shift
	out[i] = int8(min(max(int(scaled)+zeroPoint, math.MinInt8), math.MaxInt8))
}
