package programs

import (
	"context"
	"slices"

	"github.com/volley-hpc/volley"
)

// Pathfinder returns, for each cell of the last row, the least sum of a path to it
// from the first row that moves at most one column with each row.
func Pathfinder(ctx context.Context, d volley.Device, wall Matrix[int32]) ([]int32, error) {
	best, next := slices.Clone(wall.Row(0)), make([]int32, wall.Cols)
	for i := 1; i < wall.Rows; i++ {
		if err := descendKernel.Run(ctx, volley.Over(wall.Cols).On(d), wall.Row(i), best, next); err != nil {
			return nil, err
		}
		best, next = next, best
	}
	return best, nil
}

//volley:kernel
func descend(it volley.Item, row, above, best []int32) {
	least := above[it.X]
	if it.X > 0 {
		least = min(least, above[it.X-1])
	}
	if it.X < len(above)-1 {
		least = min(least, above[it.X+1])
	}
	best[it.X] = row[it.X] + least
}
