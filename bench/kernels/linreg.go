package kernels

import "github.com/volley-hpc/volley"

// Moments are the sums that a least-squares line is fitted from.
type Moments struct {
	X, Y, XX, XY, YY float64
}

// LinReg sums the moments of a set of points.
//
//volley:kernel reduce=sum
func LinReg(it volley.Item, xs, ys []float64) Moments {
	x, y := xs[it.X], ys[it.X]
	return Moments{X: x, Y: y, XX: x * x, XY: x * y, YY: y * y}
}
