package programs

import (
	"context"

	"github.com/volley-hpc/volley"
)

// Covariance sets cov to the sample covariance of the columns of data, from which
// it subtracts their means.
func Covariance(ctx context.Context, d volley.Device, data, cov Matrix[float64]) error {
	if err := centreKernel.Run(ctx, volley.Over(data.Cols).On(d), data); err != nil {
		return err
	}
	return covarianceKernel.Run(ctx, volley.Over(cov.Cols, cov.Rows).On(d), data, cov)
}

//volley:kernel
func centre(it volley.Item, data Matrix[float64]) {
	mean := 0.0
	for i := range data.Rows {
		mean += data.At(i, it.X)
	}
	mean /= float64(data.Rows)
	for i := range data.Rows {
		data.Set(i, it.X, data.At(i, it.X)-mean)
	}
}

//volley:kernel
func covariance(it volley.Item, data, cov Matrix[float64]) {
	i, j := it.Y, it.X
	if j < i {
		return
	}
	sum := 0.0
	for k := range data.Rows {
		sum += data.At(k, i) * data.At(k, j)
	}
	sum /= float64(data.Rows - 1)
	cov.Set(i, j, sum)
	cov.Set(j, i, sum)
}
