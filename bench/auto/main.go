// Auto compares the auto device with each single device, from 8 items to 10^8.
//
//	go run ./bench/auto [-most 100000000]
//
// The last column is auto's time over the best of the others.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"slices"
	"time"

	"github.com/volley-hpc/volley"
	"github.com/volley-hpc/volley/bench/kernels"
	_ "github.com/volley-hpc/volley/cuda"
	"github.com/volley-hpc/volley/internal/sample"
	_ "github.com/volley-hpc/volley/opencl"
)

// A workload prepares launches of n items on a device. Its run makes count of them, and waits.
type workload struct {
	name    string
	shrink  int // how much smaller its largest size is, for its items' cost
	prepare func(ctx context.Context, d volley.Device, n int) (run func(count int) error, free func())
}

var workloads = []workload{
	{"saxpy, slices", 1, func(ctx context.Context, d volley.Device, n int) (func(int) error, func()) {
		r, x, y := volley.Over(n).On(d), inputs(n, 0), inputs(n, 1)
		return repeat(func() error { return sample.SaxpyKernel.Run(ctx, r, 0.5, x, y) }), func() {}
	}},
	{"saxpy, arrays", 1, func(ctx context.Context, d volley.Device, n int) (func(int) error, func()) {
		q, x, y := volley.NewQueue(d), volley.ArrayOf(inputs(n, 0)), volley.ArrayOf(inputs(n, 1))
		return func(count int) error {
			for range count {
				sample.SaxpyKernel.Enqueue(q, volley.Over(n), 0.5, x, y)
			}
			return q.Wait(ctx)
		}, func() { _, _ = x.Close(), y.Close() }
	}},
	{"Black-Scholes, slices", 10, func(ctx context.Context, d volley.Device, n int) (func(int) error, func()) {
		r, x, call, put := volley.Over(n).On(d), inputs(n, 0), inputs(n, 1), inputs(n, 2)
		return repeat(func() error { return kernels.BlackScholesKernel.Run(ctx, r, x, x, x, call, put) }), func() {}
	}},
}

func repeat(launch func() error) func(int) error {
	return func(count int) (err error) {
		for ; count > 0 && err == nil; count-- {
			err = launch()
		}
		return err
	}
}

var slicesOfOnes [3][]float32

// inputs returns one of three slices that all devices share.
func inputs(n, which int) []float32 {
	if len(slicesOfOnes[which]) < n {
		slicesOfOnes[which] = slices.Repeat([]float32{1}, n)
	}
	return slicesOfOnes[which][:n]
}

func main() {
	most := flag.Int("most", 100_000_000, "the largest number of items")
	flag.Parse()
	log.SetFlags(0)
	var devices []volley.Device
	for _, selector := range []string{"cpu", "opencl", "cuda", "auto"} {
		if d, err := volley.Open(selector); err == nil {
			devices = append(devices, d)
		}
	}
	for _, w := range workloads {
		fmt.Printf("\n%-22s", w.name)
		for _, d := range devices {
			fmt.Printf("%14s", d.Name())
		}
		fmt.Println()
		for _, n := range []int{8, 100, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8} {
			if n > *most/w.shrink {
				break
			}
			times, err := compare(w, devices, n)
			if err != nil {
				log.Fatal(err)
			}
			fmt.Printf("%22d", n)
			for _, t := range times {
				fmt.Printf("%11.3f µs", t*1e6)
			}
			fmt.Printf("%8.2f\n", times[len(times)-1]/slices.Min(times[:len(times)-1]))
		}
	}
}

// compare returns the median seconds of a launch on each device. The devices take turns, in
// batches that are long enough to time, after a first launch that includes any build.
func compare(w workload, devices []volley.Device, n int) ([]float64, error) {
	const batch, leastRounds, mostRounds, budget = 5 * time.Millisecond, 7, 41, time.Second
	runs, counts, samples := make([]func(int) error, len(devices)), make([]int, len(devices)), make([][]float64, len(devices))
	for i, d := range devices {
		run, free := w.prepare(context.Background(), d, n)
		defer free()
		if err := run(1); err != nil {
			return nil, err
		}
		runs[i], counts[i] = run, 1
	}
	for round, began := 0, time.Now(); round < leastRounds || round < mostRounds && time.Since(began) < budget; round++ {
		for turn := range devices {
			i := (turn + round) % len(devices)
			start := time.Now()
			if err := runs[i](counts[i]); err != nil {
				return nil, err
			}
			each := time.Since(start).Seconds() / float64(counts[i])
			samples[i], counts[i] = append(samples[i], each), 1+int(batch.Seconds()/max(each, 1e-9))
		}
	}
	medians := make([]float64, len(devices))
	for i := range samples {
		slices.Sort(samples[i])
		medians[i] = samples[i][len(samples[i])/2]
	}
	return medians, nil
}
