package main

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/volley-hpc/volley/algo"
)

// loops are the rows whose rival is a plain loop on one goroutine.
func loops() (rows []row) {
	for _, j := range []struct {
		name string
		make func(n int) job
	}{
		{"sum/float32", sumJob}, {"max/float32", maxJob}, {"argmax/float32", argMaxJob},
		{"scan/int32", scanJob[int32]}, {"scan/float32", scanJob[float32]},
		{"histogram/uint8", byteHistogramJob}, {"histogram/float32", floatHistogramJob},
		{"select/float32", selectJob}, {"top10/float32", topJob}, {"transpose/float32", transposeJob},
	} {
		for _, n := range []int{small, large} {
			rows = append(rows, row{fmt.Sprintf("%s/%d", j.name, n), func() job { return j.make(n) }})
		}
	}
	return rows
}

func versus[T comparable](output []T, loop func(), ours func(context.Context) error) job {
	return job{contenders: []contender{plain("loop", loop), {name: "algo", run: ours}}, agree: agreement(output)}
}

// nearZero gives whole numbers whose sums are exact in any order, even as float32.
func nearZero[T algo.Number](r *rand.Rand) T { return T(r.IntN(9) - 4) }

func sumJob(n int) job {
	x, result := generate(n, nearZero[float32]), make([]float32, 1)
	return versus(result, func() {
		var sum float32
		for _, v := range x {
			sum += v
		}
		result[0] = sum
	}, func(ctx context.Context) (err error) {
		result[0], err = algo.Sum(ctx, x)
		return err
	})
}

// argMax is quicker than slices.Max, which looks for NaNs.
func argMax(x []float32) (at int) {
	greatest := x[0]
	for i, v := range x {
		if v > greatest {
			at, greatest = i, v
		}
	}
	return at
}

func maxJob(n int) job {
	x, result := generate(n, normal), make([]float32, 1)
	return versus(result, func() { result[0] = x[argMax(x)] }, func(ctx context.Context) (err error) {
		result[0], err = algo.Max(ctx, x)
		return err
	})
}

func argMaxJob(n int) job {
	x, result := generate(n, normal), make([]int, 1)
	return versus(result, func() { result[0] = argMax(x) }, func(ctx context.Context) (err error) {
		result[0], err = algo.ArgMax(ctx, x)
		return err
	})
}

func scanJob[T algo.Number](n int) job {
	src, dst := generate(n, nearZero[T]), make([]T, n)
	return versus(dst, func() {
		var sum T
		for i, v := range src {
			sum += v
			dst[i] = sum
		}
	}, func(ctx context.Context) error { return algo.Scan(ctx, dst, src) })
}

func byteHistogramJob(n int) job {
	x, counts := generate(n, func(r *rand.Rand) uint8 { return uint8(r.Uint32()) }), new([256]int)
	return versus(counts[:], func() {
		clear(counts[:])
		for _, v := range x {
			counts[v]++
		}
	}, func(ctx context.Context) error { return algo.Histogram(ctx, counts[:], x, 0, 1) })
}

func floatHistogramJob(n int) job {
	const low, width, bins = -3, 0.06, 100
	x, counts := generate(n, normal), make([]int, bins)
	return versus(counts, func() {
		clear(counts)
		for _, v := range x {
			if bin := (v - low) / width; bin >= 0 && bin < bins {
				counts[int(bin)]++
			}
		}
	}, func(ctx context.Context) error { return algo.Histogram(ctx, counts, x, low, width) })
}

func selectJob(n int) job {
	src, keep, dst := generate(n, normal), generate(n, func(r *rand.Rand) bool { return r.IntN(2) == 0 }), make([]float32, n)
	return versus(dst, func() {
		kept := dst[:0]
		for i, v := range src {
			if keep[i] {
				kept = append(kept, v)
			}
		}
	}, func(ctx context.Context) error {
		_, err := algo.Select(ctx, dst, src, keep)
		return err
	})
}

// topJob's loop keeps the best so far in order, and passes over most elements with one comparison.
func topJob(n int) job {
	const k = 10
	x, result := generate(n, normal), make([]int, k)
	return versus(result, func() {
		values := slices.Repeat([]float32{float32(math.Inf(-1))}, k)
		for i, v := range x {
			if v <= values[k-1] {
				continue
			}
			at := k - 1
			for ; at > 0 && values[at-1] < v; at-- {
				values[at], result[at] = values[at-1], result[at-1]
			}
			values[at], result[at] = v, i
		}
	}, func(ctx context.Context) error {
		_, indexes, err := algo.TopK(ctx, x, k)
		copy(result, indexes)
		return err
	})
}

func transposeJob(n int) job {
	rows := int(math.Sqrt(float64(n) * 5 / 8))
	columns := n / rows
	src, dst := generate(rows*columns, normal), make([]float32, rows*columns)
	return versus(dst, func() {
		for column := range columns {
			for row := range rows {
				dst[column*rows+row] = src[row*columns+column]
			}
		}
	}, func(ctx context.Context) error { return algo.Transpose(ctx, dst, src, rows, columns) })
}
