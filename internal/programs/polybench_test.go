package programs

import (
	"context"

	"github.com/volley-hpc/volley"
)

const alpha, beta = 1.5, 1.25

// serialGemm goes through memory in order, as a tuned serial loop would.
func serialGemm(alpha float64, a, b Matrix[float64], beta float64, c Matrix[float64]) {
	for i := range c.Rows {
		out := c.Data[i*c.Cols:][:c.Cols]
		for j := range out {
			out[j] *= beta
		}
		for k := range a.Cols {
			weight := alpha * a.Data[i*a.Cols+k]
			for j, v := range b.Data[k*b.Cols:][:len(out)] {
				out[j] += weight * v
			}
		}
	}
}

func serialDot(a, b []float64) (sum float64) {
	for i, v := range b {
		sum += a[i] * v
	}
	return sum
}

func serialAxpy(weight float64, x, y []float64) {
	for i := range y {
		y[i] += weight * x[i]
	}
}

func gemmProblem(n int) problem {
	r := seeded()
	a, b, c := randomMatrix(r, n, n+4, 1.0), randomMatrix(r, n+4, n+2, 1.0), randomMatrix(r, n, n+2, 1.0)
	return problem{
		launch: func(ctx context.Context, d volley.Device) error { return Gemm(ctx, d, alpha, a, b, beta, c) },
		serial: func() { serialGemm(alpha, a, b, beta, c) },
		answer: contentsOf(c.Data),
	}
}

func twoMMProblem(n int) problem {
	r := seeded()
	a, b := randomMatrix(r, n, n+4, 1.0), randomMatrix(r, n+4, n+2, 1.0)
	c, out := randomMatrix(r, n+2, n+6, 1.0), randomMatrix(r, n, n+6, 1.0)
	return problem{
		launch: func(ctx context.Context, d volley.Device) error { return TwoMM(ctx, d, alpha, a, b, c, beta, out) },
		serial: func() {
			ab := NewMatrix[float64](n, n+2)
			serialGemm(alpha, a, b, 0, ab)
			serialGemm(1, ab, c, beta, out)
		},
		answer: contentsOf(out.Data),
	}
}

func syrkProblem(n int) problem {
	r, m := seeded(), n+6
	a, c := randomMatrix(r, n, m, 1.0), randomMatrix(r, n, n, 1.0)
	return problem{
		launch: func(ctx context.Context, d volley.Device) error { return Syrk(ctx, d, alpha, a, beta, c) },
		serial: func() {
			for i := range n {
				for j := range i + 1 {
					c.Data[i*n+j] = alpha*serialDot(a.Data[i*m:], a.Data[j*m:][:m]) + beta*c.Data[i*n+j]
				}
			}
		},
		answer: contentsOf(c.Data),
	}
}

func ataxProblem(n int) problem {
	r, m := seeded(), n+6
	a, x, y := randomMatrix(r, n, m, 1.0), randomSlice(r, m, 1.0), randomSlice(r, m, 1.0)
	return problem{
		launch: func(ctx context.Context, d volley.Device) error { return Atax(ctx, d, a, x, y) },
		serial: func() {
			clear(y)
			for i := range n {
				serialAxpy(serialDot(a.Data[i*m:], x), a.Data[i*m:], y)
			}
		},
		answer: contentsOf(y),
	}
}

func bicgProblem(n int) problem {
	r, m := seeded(), n+6
	a, p, residual := randomMatrix(r, n, m, 1.0), randomSlice(r, m, 1.0), randomSlice(r, n, 1.0)
	q, s := randomSlice(r, n, 1.0), randomSlice(r, m, 1.0)
	return problem{
		launch: func(ctx context.Context, d volley.Device) error { return Bicg(ctx, d, a, p, residual, q, s) },
		serial: func() {
			clear(s)
			for i := range n {
				q[i] = serialDot(a.Data[i*m:], p)
				serialAxpy(residual[i], a.Data[i*m:], s)
			}
		},
		answer: contentsOf(q, s),
	}
}

func mvtProblem(n int) problem {
	r := seeded()
	a := randomMatrix(r, n, n, 1.0)
	x1, x2, y1, y2 := randomSlice(r, n, 1.0), randomSlice(r, n, 1.0), randomSlice(r, n, 1.0), randomSlice(r, n, 1.0)
	return problem{
		launch: func(ctx context.Context, d volley.Device) error { return Mvt(ctx, d, a, x1, x2, y1, y2) },
		serial: func() {
			for i := range n {
				x1[i] += serialDot(a.Data[i*n:], y1)
				serialAxpy(y2[i], a.Data[i*n:], x2)
			}
		},
		answer: contentsOf(x1, x2),
	}
}

func gesummvProblem(n int) problem {
	r, m := seeded(), n+6
	a, b, x, y := randomMatrix(r, n, m, 1.0), randomMatrix(r, n, m, 1.0), randomSlice(r, m, 1.0), make([]float64, n)
	return problem{
		launch: func(ctx context.Context, d volley.Device) error { return Gesummv(ctx, d, alpha, a, beta, b, x, y) },
		serial: func() {
			for i := range y {
				y[i] = alpha*serialDot(a.Data[i*m:], x) + beta*serialDot(b.Data[i*m:], x)
			}
		},
		answer: contentsOf(y),
	}
}

func covarianceProblem(n int) problem {
	samples := n + 6
	data, cov := randomMatrix(seeded(), samples, n, 10.0), NewMatrix[float64](n, n)
	return problem{
		launch: func(ctx context.Context, d volley.Device) error { return Covariance(ctx, d, data, cov) },
		serial: func() {
			mean := make([]float64, n)
			for k := range samples {
				serialAxpy(1/float64(samples), data.Data[k*n:], mean)
			}
			for k := range samples {
				row := data.Data[k*n:][:n]
				serialAxpy(-1, mean, row)
				for i, v := range row {
					serialAxpy(v/float64(samples-1), row, cov.Data[i*n:][:i+1])
				}
			}
			for i := range n {
				for j := range i {
					cov.Data[j*n+i] = cov.Data[i*n+j]
				}
			}
		},
		answer: contentsOf(data.Data, cov.Data),
	}
}

func jacobiProblem(n int) problem {
	const steps = 5
	r, w := seeded(), n+6
	a, b := randomMatrix(r, n, w, 1.0), randomMatrix(r, n, w, 1.0)
	sweep := func(src, dst []float64) {
		for i := 1; i < n-1; i++ {
			for at := i*w + 1; at < (i+1)*w-1; at++ {
				dst[at] = 0.2 * (src[at-w] + src[at-1] + src[at] + src[at+1] + src[at+w])
			}
		}
	}
	return problem{
		launch: func(ctx context.Context, d volley.Device) error { return Jacobi2D(ctx, d, steps, a, b) },
		serial: func() {
			for range steps {
				sweep(a.Data, b.Data)
				sweep(b.Data, a.Data)
			}
		},
		answer: contentsOf(a.Data, b.Data),
	}
}

func fdtdProblem(n int) problem {
	r, w := seeded(), n+6
	f := &Fields{randomMatrix(r, n, w, 1.0), randomMatrix(r, n, w, 1.0), randomMatrix(r, n, w, 1.0)}
	source := randomSlice(r, 7, 1.0)
	ex, ey, hz := f.Ex.Data, f.Ey.Data, f.Hz.Data
	return problem{
		launch: func(ctx context.Context, d volley.Device) error { return Fdtd2D(ctx, d, f, source) },
		serial: func() {
			for _, drive := range source {
				for at := range w {
					ey[at] = drive
				}
				for at := w; at < len(ey); at++ {
					ey[at] -= 0.5 * (hz[at] - hz[at-w])
				}
				for i := range n {
					for at := i*w + 1; at < (i+1)*w; at++ {
						ex[at] -= 0.5 * (hz[at] - hz[at-1])
					}
				}
				for i := range n - 1 {
					for at := i * w; at < (i+1)*w-1; at++ {
						hz[at] -= 0.7 * (ex[at+1] - ex[at] + ey[at+w] - ey[at])
					}
				}
			}
		},
		answer: contentsOf(ex, ey, hz),
	}
}
