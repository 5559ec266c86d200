package programs

import (
	"context"

	"github.com/volley-hpc/volley"
)

// tile is the side of the squares that work-groups take on.
const tile = 16

func tilesIn(n int) int { return (n + tile - 1) / tile }

// NeedlemanWunschTiled is NeedlemanWunsch with a launch for each diagonal of tiles.
func NeedlemanWunschTiled(ctx context.Context, d volley.Device, s Scoring, a, b []byte) (Matrix[int32], error) {
	score, rows, cols := s.gapsOnly(a, b), tilesIn(len(a)), tilesIn(len(b))
	for diagonal := range rows + cols - 1 {
		first, last := max(0, diagonal-rows+1), min(cols-1, diagonal)
		tiles := volley.Over((last - first + 1) * tile).On(d)
		if err := alignTilesKernel.Run(ctx, tiles, s, a, b, diagonal, first, score); err != nil {
			return score, err
		}
	}
	return score, nil
}

// Each item has a column of its group's tile, and starts a step after its neighbour.
//
//volley:kernel group=16
func alignTiles(it volley.Item, s Scoring, a, b []byte, diagonal, first int, score Matrix[int32], cells volley.Local[[tile + 1][tile + 1]int32]) {
	tileCol, x := first+it.Group().X, it.Local().X
	top, left := (diagonal-tileCol)*tile, tileCol*tile
	height, width := min(tile, len(a)-top), min(tile, len(b)-left)
	if x == 0 {
		cells[0][0] = score.At(top, left)
	}
	if x < width {
		cells[0][x+1] = score.At(top, left+x+1)
	}
	if x < height {
		cells[x+1][0] = score.At(top+x+1, left)
	}
	for step := range height + width - 1 {
		it.Barrier()
		if y := step - x; x < width && y >= 0 && y < height {
			cells[y+1][x+1] = s.best(a[top+y], b[left+x], cells[y][x], cells[y][x+1], cells[y+1][x])
		}
	}
	if x < width {
		for y := range height {
			score.Set(top+y+1, left+x+1, cells[y+1][x+1])
		}
	}
}
