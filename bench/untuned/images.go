package untuned

import (
	"math"

	"github.com/volley-hpc/volley"
)

// canny thins edges as Canny's detector does: it keeps the pixels that are greatest along their gradients, and marks them strong or weak.
// The inputs have a margin of one pixel.
//
//volley:kernel
func canny(it volley.Item, width int, low, high float32, gx, gy, magnitudes []float32, edges []uint8) {
	const tan22, tan67 = 0.41421356, 2.41421356
	stride := width + 2
	i := (it.Y+1)*stride + it.X + 1
	across, down := float32(math.Abs(float64(gx[i]))), float32(math.Abs(float64(gy[i])))
	var step int
	switch {
	case down <= tan22*across:
		step = 1
	case down >= tan67*across:
		step = stride
	case (gx[i] > 0) == (gy[i] > 0):
		step = stride + 1
	default:
		step = stride - 1
	}
	var edge uint8
	if m := magnitudes[i]; m > magnitudes[i-step] && m >= magnitudes[i+step] {
		if m >= high {
			edge = 255
		} else if m >= low {
			edge = 128
		}
	}
	edges[it.Y*width+it.X] = edge
}
