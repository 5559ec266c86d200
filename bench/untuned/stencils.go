package untuned

import (
	"math"

	"github.com/volley-hpc/volley"
)

// compass goes clockwise from the east.
var compass = [8]struct{ dx, dy int }{{1, 0}, {1, 1}, {0, 1}, {-1, 1}, {-1, 0}, {-1, -1}, {0, -1}, {1, -1}}

// drainage finds where water leaves each cell of a terrain, by the D8 rule: it sets the bit of the neighbour
// with the steepest way down. The first wins a tie, and a pit gives 0.
//
//volley:kernel
func drainage(it volley.Item, width, height int, elevation []float32, directions []uint8) {
	here := elevation[it.Y*width+it.X]
	var steepest float32
	var direction uint8
	for k, step := range compass {
		x, y := it.X+step.dx, it.Y+step.dy
		if x < 0 || x >= width || y < 0 || y >= height {
			continue
		}
		slope := here - elevation[y*width+x]
		if step.dx != 0 && step.dy != 0 {
			slope /= math.Sqrt2
		}
		if slope > steepest {
			steepest, direction = slope, 1<<k
		}
	}
	directions[it.Y*width+it.X] = direction
}
