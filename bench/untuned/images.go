package untuned

import (
	"math"

	"github.com/volley-hpc/volley"
)

// clahe is the last step of adaptive histogram equalisation. Each square tile has a table of levels,
// and a pixel blends those of the four tiles whose centres surround it.
//
//volley:kernel
func clahe(it volley.Item, width, height, tile int, tables [][256]uint8, in, out []uint8) {
	across, down := width/tile, height/tile
	left, right, fx := nearestTiles(it.X, tile, across)
	top, bottom, fy := nearestTiles(it.Y, tile, down)
	level := in[it.Y*width+it.X]
	upper := (1-fx)*float32(tables[top*across+left][level]) + fx*float32(tables[top*across+right][level])
	lower := (1-fx)*float32(tables[bottom*across+left][level]) + fx*float32(tables[bottom*across+right][level])
	out[it.Y*width+it.X] = uint8((1-fy)*upper + fy*lower + 0.5)
}

func nearestTiles(at, tile, count int) (before, after int, share float32) {
	place := (float32(at)+0.5)/float32(tile) - 0.5
	before = int(math.Floor(float64(place)))
	return max(before, 0), min(before+1, count-1), place - float32(before)
}
