package untuned

import (
	"math"

	"github.com/volley-hpc/volley"
)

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
