// Command kmeans finds the centres of clusters of points. The points stay on their
// ranks; the centres are broadcast, and the ranks' tallies are combined.
//
//	go tool volley run -n 4 ./kmeans [-points N] [-k N]
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"slices"

	"github.com/volley-hpc/volley"
	"github.com/volley-hpc/volley/cluster"
	"github.com/volley-hpc/volley/vrand"
)

//go:generate go tool volley gen

type point struct{ x, y float32 }

// A tally sums in fixed point, since integers give the same total in any order.
type tally struct{ x, y, count int64 }

const unit = 1 << 20

// scatter puts the points in k clouds along a diagonal.
//
//volley:kernel
//volley:split points=block
func scatter(it volley.Item, k int, points []point) {
	random := vrand.New(1, it.X)
	cloud := 5 * float32(it.X%k)
	points[it.X] = point{cloud + random.NormFloat32(), cloud + random.NormFloat32()}
}

//volley:kernel
//volley:split points=block centres=all tallies=accumulate
func assign(it volley.Item, points, centres []point, tallies []tally) {
	p, nearest, least := points[it.X], 0, float32(0)
	for i, c := range centres {
		if d := (p.x-c.x)*(p.x-c.x) + (p.y-c.y)*(p.y-c.y); i == 0 || d < least {
			nearest, least = i, d
		}
	}
	tallies[nearest].x += int64(p.x * unit)
	tallies[nearest].y += int64(p.y * unit)
	tallies[nearest].count++
}

func main() { cluster.Main(run) }

func run(ctx context.Context) error {
	n := flag.Int("points", 1<<22, "how many points to make")
	k := flag.Int("k", 4, "how many clusters")
	if flag.Parse(); *k < 1 || *n < *k {
		return errors.New("-k must be from 1 to the number of points")
	}
	q, all, points := volley.NewQueue(volley.Default()), volley.Over(*n), volley.NewArray[point](*n)
	scatterKernel.Enqueue(q, all, *k, points)
	centres, totals, tallies := make([]point, *k), make([]tally, *k), volley.NewArray[tally](*k)
	if err := points.Slice(0, *k).Read(ctx, centres); err != nil {
		return err
	}

	const mostSteps = 100
	var before []point
	for step := 0; step < mostSteps && !slices.Equal(centres, before); step++ {
		volley.Fill(q, tallies, tally{})
		assignKernel.Enqueue(q, all, points, volley.ArrayOf(centres), tallies)
		if err := tallies.Read(ctx, totals); err != nil {
			return err
		}
		before = slices.Clone(centres)
		for i, t := range totals {
			if t.count > 0 {
				centres[i] = point{float32(t.x/t.count) / unit, float32(t.y/t.count) / unit}
			}
		}
	}
	for _, c := range centres {
		fmt.Println("centre:", c.x, c.y)
	}
	return nil
}
