package programs

import (
	"context"

	"github.com/volley-hpc/volley"
)

// Atax sets y to aᵀ·a·x.
func Atax(ctx context.Context, d volley.Device, a Matrix[float64], x, y []float64) error {
	elements, ax := volley.Over(a.Cols, a.Rows).On(d), make([]float64, a.Rows)
	if err := rowDotsKernel.Run(ctx, elements, a, x, ax); err != nil {
		return err
	}
	clear(y)
	return addRowsKernel.Run(ctx, elements, a, ax, y)
}

//volley:kernel reduce=sum along=X
func rowDots(it volley.Item, a Matrix[float64], x []float64) float64 {
	return a.At(it.Y, it.X) * x[it.X]
}

//volley:kernel
func addRows(it volley.Item, a Matrix[float64], weights, y []float64) {
	y[it.X] += a.At(it.Y, it.X) * weights[it.Y]
}

// Bicg sets q to a·p and s to aᵀ·r, in one pass over a: the heart of the
// biconjugate gradient method.
func Bicg(ctx context.Context, d volley.Device, a Matrix[float64], p, r, q, s []float64) error {
	clear(q)
	clear(s)
	return bicgKernel.Run(ctx, volley.Over(a.Cols, a.Rows).On(d), a, p, r, q, s)
}

//volley:kernel
func bicg(it volley.Item, a Matrix[float64], p, r, q, s []float64) {
	i, j := it.Y, it.X
	q[i] += a.At(i, j) * p[j]
	s[j] += a.At(i, j) * r[i]
}

// Mvt adds a·y1 to x1 and aᵀ·y2 to x2, for a square matrix.
func Mvt(ctx context.Context, d volley.Device, a Matrix[float64], x1, x2, y1, y2 []float64) error {
	return mvtKernel.Run(ctx, volley.Over(a.Rows).On(d), a.Data, x1, x2, y1, y2)
}

//volley:kernel
func mvt(it volley.Item, a, x1, x2, y1, y2 []float64) {
	i, n := it.X, it.Size().X
	for j := 0; j < n; j++ {
		x1[i] += a[i*n+j] * y1[j]
	}
	for j := 0; j < n; j++ {
		x2[i] += a[j*n+i] * y2[j]
	}
}

// Gesummv sets y to alpha·a·x + beta·b·x.
func Gesummv(ctx context.Context, d volley.Device, alpha float64, a Matrix[float64], beta float64, b Matrix[float64], x, y []float64) error {
	return gesummvKernel.Run(ctx, volley.Over(a.Rows).On(d), alpha, a, beta, b, x, y)
}

//volley:kernel
func gesummv(it volley.Item, alpha float64, a Matrix[float64], beta float64, b Matrix[float64], x, y []float64) {
	rowA, rowB := a.Row(it.X), b.Row(it.X)
	var ax, bx float64
	for j, v := range x {
		ax += rowA[j] * v
		bx += rowB[j] * v
	}
	y[it.X] = alpha*ax + beta*bx
}
