package cluster_test

import (
	"context"
	"fmt"

	"github.com/volley-hpc/volley"
	"github.com/volley-hpc/volley/cluster"
	"github.com/volley-hpc/volley/internal/crew/kernels"
)

// The program prints the same alone and under mpirun, srun or "volley run".
func ExampleMain() {
	cluster.Main(func(ctx context.Context) error {
		q, all := volley.NewQueue(volley.Default()), volley.Over(1000)
		x := volley.NewArray[int32](1000)
		volley.Fill(q, x, 7)
		total, err := kernels.DotKernel.Enqueue(q, all, x, x).Wait(ctx)
		fmt.Println(total)
		return err
	})
	// Output: 7000
}
