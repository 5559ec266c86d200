// Command heat lets heat spread through a cube from one hot face. Ranks hold slabs, and
// exchange their faces at each step. With -checkpoints, a run that is stopped goes on
// from its last checkpoint, on any number of ranks.
//
//	go tool volley run -n 4 ./heat [-n N] [-steps N] [-checkpoints FOLDER] [-every N]
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"time"

	"github.com/volley-hpc/volley"
	"github.com/volley-hpc/volley/cluster"
)

//go:generate go tool volley gen

//volley:kernel
//volley:split u=block
func ignite(it volley.Item, n int, u []float32) {
	var heat float32
	if it.X == 0 {
		heat = 100
	}
	u[(it.Z*n+it.Y)*n+it.X] = heat
}

//volley:kernel
//volley:split next=block u=halo
func diffuse(it volley.Item, n int, next, u []float32) {
	i := (it.Z*n+it.Y)*n + it.X
	next[i] = 0.25*u[i] + float32(0.125*(u[i-1]+u[i+1]+u[i-n]+u[i+n]+u[i-n*n]+u[i+n*n]))
}

//volley:kernel reduce=sum
//volley:split u=block
func total(it volley.Item, n int, u []float32) float64 {
	return float64(u[(it.Z*n+it.Y)*n+it.X])
}

var (
	side   = flag.Int("n", 256, "the cells along an edge, at least 3")
	steps  = flag.Int("steps", 100, "the step to stop at")
	folder = flag.String("checkpoints", "", "a folder for checkpoints")
	every  = flag.Int("every", 50, "the steps between checkpoints")
)

func main() { cluster.Main(run) }

func run(ctx context.Context) error {
	flag.Parse()
	n, q := *side, volley.NewQueue(volley.Default())
	cube, inside := volley.Over(n, n, n), volley.Over(n-2, n-2, n-2).From(1, 1, 1)
	u, step, err := restore(ctx, *folder, n)
	if err != nil {
		return err
	} else if u == nil {
		u = volley.NewArray[float32](n * n * n)
		igniteKernel.Enqueue(q, cube, n, u)
	}
	next := volley.NewArray[float32](n * n * n)
	igniteKernel.Enqueue(q, cube, n, next) // for its faces, which never change
	if err := q.Wait(ctx); err != nil {
		return err
	}

	start := time.Now()
	for step < *steps {
		diffuseKernel.Enqueue(q, inside, n, next, u)
		if u, next, step = next, u, step+1; *folder != "" && step%max(*every, 1) == 0 {
			if err := checkpoint(ctx, *folder, step, u, n); err != nil {
				return err
			}
		}
	}
	heat, err := totalKernel.Enqueue(q, cube, n, u).Wait(ctx)
	if err != nil {
		return err
	}
	fmt.Fprintln(os.Stderr, "seconds:", time.Since(start).Seconds())
	fmt.Println("heat:", heat)
	return nil
}
