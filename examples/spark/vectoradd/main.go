// Command vectoradd sums 96 vectors of 100,000 floats on Spark. The executors add them
// in pairs, in a tree, so only the answer reaches the driver.
//
// Usage:
//
//	go run ./examples/spark/vectoradd
package main

import (
	"context"
	"fmt"

	"github.com/volley-hpc/volley"
	"github.com/volley-hpc/volley/spark"
)

//go:generate go tool volley gen

//volley:kernel
func add(it volley.Item, sum, term []float32) {
	sum[it.X] += term[it.X]
}

type vector struct{ values []float32 }

func addVectors(ctx context.Context, _ *spark.Task, a, b vector) (vector, error) {
	if len(a.values) != len(b.values) {
		return a, fmt.Errorf("one vector has %d values and another %d", len(a.values), len(b.values))
	}
	return a, addKernel.Run(ctx, volley.Over(len(a.values)), a.values, b.values)
}

func main() {
	spark.Reduce("addVectors", addVectors)
	spark.Main(run)
}

func run(ctx context.Context, s *spark.Session) error {
	// Vector i is i, i+1, i+2, and so on.
	err := s.Exec(ctx, "CREATE TEMP VIEW vectors AS SELECT CAST(sequence(id, id + 99999) AS ARRAY<FLOAT>) AS values FROM range(0, 96, 1, 24)")
	if err != nil {
		return err
	}
	if err := s.Exec(ctx, "CREATE TEMP VIEW total USING volley OPTIONS (input 'vectors', function 'addVectors')"); err != nil {
		return err
	}
	total, err := spark.One[[]float32](ctx, s, "SELECT values FROM total")
	if err != nil {
		return err
	}
	fmt.Printf("%d values: %.0f, %.0f, ..., %.0f\n", len(total), total[0], total[1], total[len(total)-1])
	return nil
}
