// Command pi estimates pi by throwing darts. Only the seed and the total travel.
//
//	go tool volley run -n 4 ./pi [-darts N]
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"time"

	"github.com/volley-hpc/volley"
	"github.com/volley-hpc/volley/cluster"
	"github.com/volley-hpc/volley/vrand"
)

//go:generate go tool volley gen

// throw throws two darts, which is what one block of random bits is enough for.
//
//volley:kernel reduce=sum
//volley:split
func throw(it volley.Item, seed uint64) (hits int) {
	random := vrand.New(seed, it.X)
	for range 2 {
		if x, y := random.Float32(), random.Float32(); x*x+y*y < 1 {
			hits++
		}
	}
	return hits
}

func main() { cluster.Main(run) }

func run(ctx context.Context) error {
	darts := flag.Int("darts", 1<<28, "how many to throw")
	flag.Parse()

	start, pairs := time.Now(), max(*darts/2, 1)
	hits, err := throwKernel.Run(ctx, volley.Over(pairs), 1)
	if err != nil {
		return err
	}
	fmt.Fprintln(os.Stderr, "seconds:", time.Since(start).Seconds())
	fmt.Println("pi:", 2*float64(hits)/float64(pairs))
	return nil
}
