package main

import (
	"context"
	"errors"

	"github.com/volley-hpc/volley"
	"github.com/volley-hpc/volley/npy"
	"github.com/volley-hpc/volley/vrand"
)

//volley:kernel
//volley:split x=block y=block
func sample(it volley.Item, x, y []float64) {
	random := vrand.New(1, it.X)
	at := 10 * random.Float64()
	x[it.X], y[it.X] = at, 3*at+1.5+random.Float64()
}

func makeFiles(ctx context.Context, q *volley.Queue, points int, pathX, pathY string) error {
	x, y := volley.NewArray[float64](points), volley.NewArray[float64](points)
	sampleKernel.Enqueue(q, volley.Over(points), x, y)
	return errors.Join(npy.Save(ctx, pathX, x), npy.Save(ctx, pathY, y), x.Close(), y.Close())
}
