// Command kmeans finds three clusters of points on Spark, in barrier mode. Each task
// keeps its points in memory, and an iteration costs one AllReduce, not one Spark job.
//
// Usage:
//
//	go run ./examples/spark/kmeans [-tasks N]
package main

import (
	"context"
	"flag"
	"fmt"
	"iter"
	"math"
	"slices"
	"strconv"

	"github.com/volley-hpc/volley"
	"github.com/volley-hpc/volley/pgas"
	"github.com/volley-hpc/volley/spark"
)

//go:generate go tool volley gen

type point struct{ x, y float64 }

// assign adds each point to the sums of its nearest centre: of x, of y, and of 1.
//
//volley:kernel
func assign(it volley.Item, points, centres []point, sums []float64) {
	p, nearest, least := points[it.X], 0, math.Inf(1)
	for i, c := range centres {
		if distance := (p.x-c.x)*(p.x-c.x) + (p.y-c.y)*(p.y-c.y); distance < least {
			nearest, least = i, distance
		}
	}
	sums[3*nearest] += p.x
	sums[3*nearest+1] += p.y
	sums[3*nearest+2]++
}

func cluster(ctx context.Context, _ *spark.Task, team *pgas.Team, rows iter.Seq[point], emit func(point)) error {
	const iterations = 20
	points := slices.Collect(rows)
	centres := []point{{0, 1}, {1, 1}, {2, 1}}
	for range iterations {
		sums := make([]float64, 3*len(centres))
		if err := assignKernel.Run(ctx, volley.Over(len(points)), points, centres, sums); err != nil {
			return err
		}
		if err := pgas.AllReduce(ctx, team, sums, sums, pgas.Sum); err != nil {
			return err
		}
		for i := range centres {
			if count := sums[3*i+2]; count > 0 {
				centres[i] = point{sums[3*i] / count, sums[3*i+1] / count}
			}
		}
	}
	if team.Rank() == 0 {
		for _, c := range centres {
			emit(c)
		}
	}
	return nil
}

var tasks = flag.Int("tasks", 2, "the `number` of ranks; Spark must have as many slots")

func main() {
	flag.Parse()
	spark.MapTeam("kmeans", cluster)
	spark.Main(run)
}

func run(ctx context.Context, s *spark.Session) error {
	// The points lie about (-10, 0), (0, 10) and (10, 20).
	err := s.Exec(ctx, "CREATE TEMP VIEW points AS SELECT id % 3 * 10 - 10 + randn(1) AS x, id % 3 * 10 + randn(1000) AS y FROM range(300000)")
	if err != nil {
		return err
	}
	err = s.CreateView(ctx, "centres", "volley", spark.Options{"input": "points", "function": "kmeans", "tasks": strconv.Itoa(*tasks)})
	if err != nil {
		return err
	}
	centres, err := spark.Collect[point](ctx, s, "SELECT * FROM centres")
	for _, c := range centres {
		fmt.Printf("%.2f %.2f\n", c.x, c.y)
	}
	return err
}
