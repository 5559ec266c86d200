package workload

import "runtime"

// A job is a workload with its inputs ready.
type job struct {
	run      Run
	checksum func() float64
}

func vadd(impl Implementation, n int) job {
	out := make([]float32, n)
	return job{impl.VAdd(units(1, n), units(2, n), out), arrayChecksum(out)}
}

func dot(impl Implementation, n int) job {
	totals := make([]float64, 1)
	return job{impl.Dot(units(1, n), units(2, n), totals), totalsChecksum(totals)}
}

func monteCarlo(impl Implementation, n int) job {
	totals := make([]float64, 1)
	return job{impl.MonteCarlo(n, totals), totalsChecksum(totals)}
}

func linReg(impl Implementation, n int) job {
	x := fill(n, func(i int) float64 { return float64(unit(1, i)) })
	y := fill(n, func(i int) float64 { return 2*x[i] + float64(unit(2, i)) })
	totals := make([]float64, 5)
	return job{impl.LinReg(x, y, totals), totalsChecksum(totals)}
}

func blackScholes(impl Implementation, n int) job {
	between := func(stream uint32, least, width float32) []float32 {
		return fill(n, func(i int) float32 { return least + width*unit(stream, i) })
	}
	out := make([]float32, 2*n)
	return job{impl.BlackScholes(between(1, 16, 32), between(2, 16, 32), between(3, 0.25, 4), out[:n], out[n:]), arrayChecksum(out)}
}

func mandelbrot(impl Implementation, n int) job {
	out := make([]int32, n*n)
	return job{impl.Mandelbrot(n, out), weightedSum(out, func(int) float64 { return 1 })}
}

func nBody(impl Implementation, n int) job {
	out := make([]float32, 3*n)
	return job{impl.NBody(units(1, n), units(2, n), units(3, n), units(4, n), out), arrayChecksum(out)}
}

func matMul(impl Implementation, n int) job {
	out := make([]float32, n*n)
	return job{impl.MatMul(n, units(1, n*n), units(2, n*n), out), arrayChecksum(out)}
}

func matMulTiled(impl Implementation, n int) job {
	out := make([]float32, n*n)
	return job{impl.MatMulTiled(n, units(1, n*n), units(2, n*n), out), arrayChecksum(out)}
}

func heat(impl Implementation, n int) job {
	grid, next, spare := units(1, n*n), make([]float32, n*n), make([]float32, n*n)
	steps := make([]Run, 20)
	for i := range steps {
		steps[i] = impl.HeatStep(n, grid, next)
		grid, next, spare = next, spare, next
	}
	run := func() error {
		for _, step := range steps {
			if err := step(); err != nil {
				return err
			}
		}
		return nil
	}
	return job{run, arrayChecksum(grid)}
}

func blur(impl Implementation, n int) job {
	out := make([]byte, n*n)
	return job{impl.Blur(n, randomBytes(n*n), out), arrayChecksum(out)}
}

func histogram(impl Implementation, n int) job {
	totals := make([]float64, 256)
	return job{impl.Histogram(randomBytes(n), totals), totalsChecksum(totals)}
}

func wordCount(impl Implementation, n int) job {
	const alphabet = "    \n\tabcdefghijklmnopqrstuvwxyz"
	text := fill(n, func(i int) byte { return alphabet[hash(1, i)>>27] })
	totals := make([]float64, 1)
	return job{impl.WordCount(text, totals), totalsChecksum(totals)}
}

func spMV(impl Implementation, n int) job {
	row, col := make([]int32, n+1), make([]int32, 0, 33*n)
	for r := range n {
		h := hash(1, r)
		for range 1 + h%(2<<(h>>29)) {
			col = append(col, int32((r+int(hash(2, len(col))%4096))%n))
		}
		row[r+1] = int32(len(col))
	}
	out := make([]float32, n)
	return job{impl.SpMV(row, col, units(3, len(col)), units(4, n), out), arrayChecksum(out)}
}

func launch(impl Implementation, _ int) job {
	return job{impl.Launch(runtime.GOMAXPROCS(0)), totalsChecksum(nil)}
}
