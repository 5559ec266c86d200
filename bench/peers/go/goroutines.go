package main

import (
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/volley-hpc/volley/bench/workload"
)

// goroutines runs each workload in blocks, on one goroutine for each thread.
type goroutines struct{}

var threads = runtime.GOMAXPROCS(0)

// mapped calls f on every block of grain items in [0, n).
func mapped(n, grain int, f func(lo, hi int)) workload.Run {
	claim := grain * max(1, n/grain/(64*threads))
	return func() error {
		var wg sync.WaitGroup
		var next atomic.Int64
		for range threads {
			wg.Go(func() {
				for {
					start := int(next.Add(1)-1) * claim
					if start >= n {
						return
					}
					for lo := start; lo < min(start+claim, n); lo += grain {
						f(lo, min(lo+grain, n))
					}
				}
			})
		}
		wg.Wait()
		return nil
	}
}

// reduced adds up the shares of the totals that f writes, one for each block. The grain divides n.
func reduced(totals []float64, n, grain int, f func(lo, hi int, share []float64)) workload.Run {
	shares := make([]float64, n/grain*len(totals))
	run := mapped(n, grain, func(lo, hi int) { f(lo, hi, shares[lo/grain*len(totals):]) })
	return func() error {
		err := run()
		clear(totals)
		for share := range slices.Chunk(shares, len(totals)) {
			for k, v := range share {
				totals[k] += v
			}
		}
		return err
	}
}

func (goroutines) VAdd(a, b, out []float32) workload.Run {
	return mapped(len(out), 8192, func(lo, hi int) { vadd(a[lo:], b[lo:], out[lo:hi]) })
}

func (goroutines) Dot(a, b []float32, totals []float64) workload.Run {
	return reduced(totals, len(a), 8192, func(lo, hi int, share []float64) { share[0] = float64(dot(a[lo:hi], b[lo:])) })
}

func (goroutines) MonteCarlo(n int, totals []float64) workload.Run {
	return reduced(totals, n, 8192, func(lo, hi int, share []float64) { share[0] = float64(montecarlo(lo, hi)) })
}

func (goroutines) LinReg(x, y, totals []float64) workload.Run {
	return reduced(totals, len(x), 8192, func(lo, hi int, share []float64) { linreg(x[lo:hi], y[lo:], share) })
}

func (goroutines) BlackScholes(spot, strike, years, call, put []float32) workload.Run {
	return mapped(len(spot), 8192, func(lo, hi int) { blackscholes(spot[lo:hi], strike[lo:], years[lo:], call[lo:], put[lo:]) })
}

func (goroutines) Mandelbrot(n int, out []int32) workload.Run {
	return mapped(n, 4, func(lo, hi int) { mandelbrot(lo, hi, n, out) })
}

func (goroutines) NBody(x, y, z, mass, out []float32) workload.Run {
	return mapped(len(mass), 128, func(lo, hi int) { nbody(lo, hi, x, y, z, mass, out) })
}

func (goroutines) MatMul(n int, a, b, out []float32) workload.Run {
	return mapped(n, 4, func(lo, hi int) { matmul(lo, hi, n, a, b, out) })
}

func (goroutines) MatMulTiled(n int, a, b, out []float32) workload.Run {
	return mapped(n, 32, func(lo, hi int) { matmulTiled(lo, hi, n, a, b, out) })
}

func (goroutines) HeatStep(n int, u, next []float32) workload.Run {
	return mapped(n, 16, func(lo, hi int) { heat(lo, hi, n, u, next) })
}

func (goroutines) Blur(n int, in, out []byte) workload.Run {
	return mapped(n, 16, func(lo, hi int) { blur(lo, hi, n, in, out) })
}

func (goroutines) Histogram(in []byte, totals []float64) workload.Run {
	return reduced(totals, len(in), 1<<18, func(lo, hi int, share []float64) { histogram(in[lo:hi], share) })
}

func (goroutines) WordCount(text []byte, totals []float64) workload.Run {
	return reduced(totals, len(text), 1<<15, func(lo, hi int, share []float64) { share[0] = float64(wordcount(lo, hi, text)) })
}

func (goroutines) SpMV(row, col []int32, val, x, out []float32) workload.Run {
	return mapped(len(out), 256, func(lo, hi int) { spmv(lo, hi, row, col, val, x, out) })
}

func (goroutines) Launch(items int) workload.Run {
	return mapped(items, 1, func(_, _ int) {})
}
