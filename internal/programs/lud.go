package programs

import (
	"context"

	"github.com/volley-hpc/volley"
)

// Lud factors a square matrix in place, without pivoting. L is left below the
// diagonal, where its ones are implied, and U in the rest.
func Lud(ctx context.Context, d volley.Device, a Matrix[float32]) error {
	for k := range a.Rows - 1 {
		rest := a.Rows - k - 1
		if err := scaleColumnKernel.Run(ctx, volley.Over(rest).From(k+1).On(d), a, k); err != nil {
			return err
		}
		if err := eliminateKernel.Run(ctx, volley.Over(rest, rest).From(k+1, k+1).On(d), a, k); err != nil {
			return err
		}
	}
	return nil
}

//volley:kernel
func scaleColumn(it volley.Item, a Matrix[float32], k int) {
	a.Row(it.X)[k] /= a.At(k, k)
}

//volley:kernel
func eliminate(it volley.Item, a Matrix[float32], k int) {
	a.Row(it.Y)[it.X] -= a.At(it.Y, k) * a.At(k, it.X)
}
