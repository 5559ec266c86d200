package programs

import (
	"context"

	"github.com/volley-hpc/volley"
)

// Gemm sets c to alpha·a·b + beta·c.
func Gemm(ctx context.Context, d volley.Device, alpha float64, a, b Matrix[float64], beta float64, c Matrix[float64]) error {
	return gemmKernel.Run(ctx, volley.Over(c.Cols, c.Rows).On(d), alpha, a, b, beta, c)
}

//volley:kernel
func gemm(it volley.Item, alpha float64, a, b Matrix[float64], beta float64, c Matrix[float64]) {
	i, j := it.Y, it.X
	sum := 0.0
	for k := range a.Cols {
		sum += a.At(i, k) * b.At(k, j)
	}
	c.Set(i, j, alpha*sum+beta*c.At(i, j))
}

// TwoMM sets out to alpha·a·b·c + beta·out.
func TwoMM(ctx context.Context, d volley.Device, alpha float64, a, b, c Matrix[float64], beta float64, out Matrix[float64]) error {
	ab := NewMatrix[float64](a.Rows, b.Cols)
	if err := productKernel.Run(ctx, volley.Over(ab.Cols, ab.Rows).On(d), a, b, ab); err != nil {
		return err
	}
	return Gemm(ctx, d, alpha, ab, c, beta, out)
}

//volley:kernel
func product(it volley.Item, a, b, ab Matrix[float64]) {
	row := ab.Row(it.Y)
	for k, v := range a.Row(it.Y) {
		row[it.X] += v * b.Row(k)[it.X]
	}
}

// Syrk sets the lower triangle of c to that of alpha·a·aᵀ + beta·c.
func Syrk(ctx context.Context, d volley.Device, alpha float64, a Matrix[float64], beta float64, c Matrix[float64]) error {
	return syrkKernel.Run(ctx, volley.Over(c.Cols, c.Rows).On(d), alpha, a, beta, c)
}

//volley:kernel
func syrk(it volley.Item, alpha float64, a Matrix[float64], beta float64, c Matrix[float64]) {
	i, j := it.Y, it.X
	if j > i {
		return
	}
	sum := 0.0
	for k := range a.Cols {
		sum += a.At(i, k) * a.At(j, k)
	}
	c.Set(i, j, alpha*sum+beta*c.At(i, j))
}
