// Command dot takes the dot product of two vectors that are made where they are used.
//
//	go tool volley run -n 4 ./dot [-n N] [-rounds N]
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
//volley:split x=block y=block
func fill(it volley.Item, x, y []float32) {
	x[it.X], y[it.X] = float32(it.X&1023)/1024, float32(it.X&255)/256
}

//volley:kernel reduce=sum
//volley:split x=block y=block
func dot(it volley.Item, x, y []float32) float32 {
	return x[it.X] * y[it.X]
}

func main() { cluster.Main(run) }

func run(ctx context.Context) error {
	n := flag.Int("n", 1<<25, "the length of the vectors")
	rounds := flag.Int("rounds", 20, "how often to take the product")
	flag.Parse()

	q, all := volley.NewQueue(volley.Default()), volley.Over(*n)
	x, y := volley.NewArray[float32](*n), volley.NewArray[float32](*n)
	err := fillKernel.Enqueue(q, all, x, y).Wait(ctx)

	start, product := time.Now(), float32(0)
	for i := 0; i < *rounds && err == nil; i++ {
		product, err = dotKernel.Enqueue(q, all, x, y).Wait(ctx)
	}
	if err != nil {
		return err
	}
	fmt.Fprintln(os.Stderr, "seconds:", time.Since(start).Seconds())
	fmt.Println("product:", product)
	return nil
}
