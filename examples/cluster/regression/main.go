// Command regression fits a line to two .npy files of float64. Each rank reads its own
// part of them.
//
//	go tool volley run -n 4 ./regression [-make N] x.npy y.npy
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"time"

	"github.com/volley-hpc/volley"
	"github.com/volley-hpc/volley/cluster"
	"github.com/volley-hpc/volley/npy"
)

//go:generate go tool volley gen

//volley:kernel reduce=sum
//volley:split x=block y=block
func sums(it volley.Item, x, y []float64) [2]float64 {
	return [2]float64{x[it.X], y[it.X]}
}

// moments are taken about the means, which keeps their digits when the data lie far from 0.
//
//volley:kernel reduce=sum
//volley:split x=block y=block
func moments(it volley.Item, meanX, meanY float64, x, y []float64) [2]float64 {
	dx, dy := x[it.X]-meanX, y[it.X]-meanY
	return [2]float64{dx * dx, dx * dy}
}

func main() { cluster.Main(run) }

func run(ctx context.Context) error {
	points := flag.Int("make", 0, "first write so many points near y = 3x + 2 to the files")
	if flag.Parse(); flag.NArg() != 2 {
		return errors.New("usage: regression [-make N] x.npy y.npy")
	}
	q := volley.NewQueue(volley.Default())
	if *points > 0 {
		if err := makeFiles(ctx, q, *points, flag.Arg(0), flag.Arg(1)); err != nil {
			return err
		}
	}

	start := time.Now()
	x, _, errX := npy.Open[float64](ctx, flag.Arg(0))
	y, _, errY := npy.Open[float64](ctx, flag.Arg(1))
	if err := errors.Join(errX, errY); err != nil {
		return err
	} else if x.Len() != y.Len() || x.Len() < 2 {
		return fmt.Errorf("the files have %d and %d numbers; they need the same count, and at least 2", x.Len(), y.Len())
	}
	all, n := volley.Over(x.Len()), float64(x.Len())
	s, errS := sumsKernel.Enqueue(q, all, x, y).Wait(ctx)
	m, errM := momentsKernel.Enqueue(q, all, s[0]/n, s[1]/n, x, y).Wait(ctx)
	if err := errors.Join(errS, errM); err != nil {
		return err
	}
	fmt.Fprintln(os.Stderr, "seconds:", time.Since(start).Seconds())
	fmt.Println("slope:", m[1]/m[0])
	fmt.Println("intercept:", (s[1]-m[1]/m[0]*s[0])/n)
	return nil
}
