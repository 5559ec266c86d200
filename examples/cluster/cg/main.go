// Command cg solves Poisson's equation on a square by conjugate gradients. Each total
// feeds the next launch as an array, so the host waits only to test for convergence.
//
//	go tool volley run -n 4 ./cg [-side N] [-tolerance X]
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"math"

	"github.com/volley-hpc/volley"
	"github.com/volley-hpc/volley/cluster"
)

//go:generate go tool volley gen

// A sparse matrix is stored as so many entries for each row. Spare entries are zero.
const width = 5

//volley:kernel
//volley:split values=block columns=block
func laplacian(it volley.Item, side int, values []float64, columns []int32) {
	x, y := it.X%side, it.X/side
	for k, step := range [width][2]int{{0, 0}, {-1, 0}, {1, 0}, {0, -1}, {0, 1}} {
		value, column := 0.0, it.X
		if k == 0 {
			value = 4
		} else if uint(x+step[0]) < uint(side) && uint(y+step[1]) < uint(side) {
			value, column = -1, it.X+step[1]*side+step[0]
		}
		values[it.X*width+k], columns[it.X*width+k] = value, int32(column)
	}
}

// multiply sets ap to A times p, and returns p times ap. The compiler cannot know where
// columns point, and would send all of p to every rank; the directive gives the bandwidth.
//
//volley:kernel reduce=sum
//volley:split ap=block values=block columns=block p=halo(band)
func multiply(it volley.Item, band int, ap, values []float64, columns []int32, p []float64) float64 {
	var sum float64
	for k := it.X * width; k < (it.X+1)*width; k++ {
		sum += values[k] * p[columns[k]]
	}
	ap[it.X] = sum
	return p[it.X] * sum
}

// ratio is 0 once the solution is exact.
func ratio(a, b []float64) float64 {
	if b[0] == 0 {
		return 0
	}
	return a[0] / b[0]
}

// advance moves x along p, and returns the square of the new residual.
//
//volley:kernel reduce=sum
//volley:split rr=all pap=all x=block r=block p=block ap=block
func advance(it volley.Item, rr, pap, x, r, p, ap []float64) float64 {
	alpha := ratio(rr, pap)
	x[it.X] += alpha * p[it.X]
	r[it.X] -= alpha * ap[it.X]
	return r[it.X] * r[it.X]
}

//volley:kernel
//volley:split rr=all before=all p=block r=block
func turn(it volley.Item, rr, before, p, r []float64) {
	p[it.X] = r[it.X] + ratio(rr, before)*p[it.X]
}

func main() { cluster.Main(run) }

func run(ctx context.Context) error {
	side := flag.Int("side", 512, "the points along an edge")
	tolerance := flag.Float64("tolerance", 1e-8, "the residual to stop at, relative to the first")
	if flag.Parse(); *side < 1 || *side > 20_000 {
		return errors.New("-side must be from 1 to 20,000")
	}
	n, q := *side**side, volley.NewQueue(volley.Default())
	all, vector := volley.Over(n), func() *volley.Array[float64] { return volley.NewArray[float64](n) }
	values, columns := volley.NewArray[float64](n*width), volley.NewArray[int32](n*width)
	x, r, p, ap := vector(), vector(), vector(), vector()
	laplacianKernel.Enqueue(q, all, *side, values, columns)
	volley.Fill(q, r, 1)
	volley.Copy(q, p, r)

	const testEvery = 25
	rr, residual, steps := volley.ArrayOf([]float64{float64(n)}), 1.0, 0
	for residual > *tolerance {
		pap := multiplyKernel.Enqueue(q, all, *side, ap, values, columns, p)
		next := advanceKernel.Enqueue(q, all, rr, pap.Array(), x, r, p, ap)
		turnKernel.Enqueue(q, all, next.Array(), rr, p, r)
		if rr, steps = next.Array(), steps+1; steps%testEvery == 0 {
			square, err := next.Wait(ctx)
			if err != nil {
				return err
			}
			residual = math.Sqrt(square / float64(n))
		}
	}
	centre, middle := make([]float64, 1), *side/2*(*side+1)
	if err := x.Slice(middle, middle+1).Read(ctx, centre); err != nil {
		return err
	}
	fmt.Println("steps:", steps)
	fmt.Println("centre:", centre[0]/float64((*side+1)*(*side+1)))
	return nil
}
