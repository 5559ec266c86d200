// Queued prints what a kernel leaves in arrays.
package main

import (
	"context"
	"fmt"

	"github.com/volley-hpc/volley"
)

type pair struct{ X, Y []int }

//volley:kernel
func set(it volley.Item, p *pair) { p.X[it.X] = 1 }

func main() {
	x, got := volley.NewArray[int](4), make([]int, 4)
	err := setKernel.Enqueue(volley.NewQueue(nil), volley.Over(2), &pairArrays{X: x.Slice(0, 2), Y: x.Slice(2, 4)}).Wait(context.Background())
	fmt.Println(err, x.Read(context.Background(), got), got)
}
