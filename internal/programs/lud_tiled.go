package programs

import (
	"context"

	"github.com/volley-hpc/volley"
)

type square = [tile][tile]float32

// LudTiled is Lud, a tile of the diagonal at a time.
func LudTiled(ctx context.Context, d volley.Device, a Matrix[float32]) error {
	for k := 0; k < a.Rows; k += tile {
		if err := factorCornerKernel.Run(ctx, volley.Over(tile, tile).On(d), a, k); err != nil {
			return err
		}
		next := min(k+tile, a.Rows)
		if err := solveStripsKernel.Run(ctx, volley.Over(a.Rows-next).From(next).On(d), a, k); err != nil {
			return err
		}
		side := tilesIn(a.Rows-next) * tile
		if err := updateRestKernel.Run(ctx, volley.Over(side, side).From(next, next).On(d), a, k); err != nil {
			return err
		}
	}
	return nil
}

// factorCorner factors the tile at row and column k, which the matrix may cut short.
//
//volley:kernel group=16x16
func factorCorner(it volley.Item, a Matrix[float32], k int, corner volley.Local[square]) {
	i, j, size := it.Y, it.X, min(tile, a.Rows-k)
	inside := i < size && j < size
	if inside {
		corner[i][j] = a.At(k+i, k+j)
	}
	for p := range size - 1 {
		it.Barrier()
		if j == p && i > p {
			corner[i][p] /= corner[p][p]
		}
		it.Barrier()
		if j > p && i > p {
			corner[i][j] -= corner[i][p] * corner[p][j]
		}
	}
	if inside {
		a.Set(k+i, k+j, corner[i][j])
	}
}

// solveStrips finishes column X of U, right of the corner, and row X of L, below it.
//
//volley:kernel
func solveStrips(it volley.Item, a Matrix[float32], k int) {
	for i := k; i < k+tile; i++ {
		u, l := a.At(i, it.X), a.At(it.X, i)
		for p := k; p < i; p++ {
			u -= a.At(i, p) * a.At(p, it.X)
			l -= a.At(it.X, p) * a.At(p, i)
		}
		a.Set(i, it.X, u)
		a.Set(it.X, i, l/a.At(i, i))
	}
}

// updateRest subtracts the product of the strips from what lies between them.
//
//volley:kernel group=16x16
func updateRest(it volley.Item, a Matrix[float32], k int, lower, upper volley.Local[square]) {
	y, x := it.Local().Y, it.Local().X
	if it.Y < a.Rows {
		lower[y][x] = a.At(it.Y, k+x)
	}
	if it.X < a.Cols {
		upper[y][x] = a.At(k+y, it.X)
	}
	it.Barrier()
	var sum float32
	for p := range tile {
		sum += lower[y][p] * upper[p][x]
	}
	if it.Y < a.Rows && it.X < a.Cols {
		a.Row(it.Y)[it.X] -= sum
	}
}
