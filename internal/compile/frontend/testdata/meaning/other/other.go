// Package other is called by kernels of another package.
package other

// Scale is read by kernels.
var Scale = 3

// A Grid has fields that other packages cannot name.
type Grid struct {
	cells []int32
	width uint8
	Note  any
}

// At returns a cell.
func (g *Grid) At(x, y int) int32 { return g.cells[y*int(g.width%4)+x] * int32(Scale) }

type step struct {
	up   bool
	size float32
}

var steps = [...]step{{true, 1.5}, 3: {size: -2}, {true, 0.25}}

// Step reads a table that launchers cannot name.
func Step(i int) float32 {
	if steps[i].up {
		return -steps[i].size
	}
	return steps[i].size
}
