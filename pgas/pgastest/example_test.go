package pgastest_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/volley-hpc/volley/pgas"
	"github.com/volley-hpc/volley/pgas/pgastest"
)

func ExampleRun() {
	t := new(testing.T) // the test's own

	pgastest.Run(t, 4, func(ctx context.Context, world *pgas.Team) error {
		sum := []int{world.Rank()}
		err := pgas.Reduce(ctx, world, sum, sum, pgas.Sum, 0)
		if world.Rank() == 0 {
			fmt.Println(sum)
		}
		return err
	}, pgastest.Hosts(0, 0, 1, 1))
	// Output: [6]
}
