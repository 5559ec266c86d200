package cuda_test

import (
	"context"
	"fmt"
	"log"

	"github.com/volley-hpc/volley"
	"github.com/volley-hpc/volley/bench/kernels"
	_ "github.com/volley-hpc/volley/cuda"
)

// The same program runs with or without a GPU.
func Example() {
	device, err := volley.Open("cuda")
	if err != nil {
		device = volley.Default()
	}
	q := volley.NewQueue(device)
	x, y := volley.ArrayOf([]float32{1, 2, 3}), volley.ArrayOf([]float32{4, 5, 6})
	sum, err := kernels.DotKernel.Enqueue(q, volley.Over(3), x, y).Wait(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(sum)
	// Output: 32
}
