package pgas_test

import (
	"context"
	"fmt"
	"log"

	"github.com/volley-hpc/volley/pgas"
)

// Each rank sums a share of the terms of an integral. Run alone, the job has one rank.
func ExampleAllReduce() {
	ctx := context.Background()
	world, err := pgas.Join(ctx)
	if err != nil {
		log.Fatal(err)
	}
	const steps = 1_000_000
	pi := []float64{0}
	for i := world.Rank(); i < steps; i += world.Size() {
		x := (float64(i) + 0.5) / steps
		pi[0] += 4 / (1 + x*x) / steps
	}
	if err := pgas.AllReduce(ctx, world, pi, pi, pgas.Sum); err != nil {
		log.Fatal(err)
	}
	if world.Rank() == 0 {
		fmt.Printf("%.6f\n", pi[0])
	}
	if err := world.Close(); err != nil {
		log.Fatal(err)
	}
	// Output: 3.141593
}
