// Racy launches a histogram, or with an argument a kernel whose items race.
package main

import (
	"context"
	"fmt"
	"os"

	"github.com/volley-hpc/volley"
)

//volley:kernel
func histogram(it volley.Item, keys, counts []int32) { counts[keys[it.X]]++ }

//volley:kernel
func follow(it volley.Item, next, x []int32) { x[it.X] = x[next[it.X]] + 1 }

func main() {
	next, x := []int32{1, 2, 3, 3}, make([]int32, 4)
	run := histogramKernel.Run
	if len(os.Args) > 1 {
		run = followKernel.Run
	}
	fmt.Println(run(context.Background(), volley.Over(4), next, x), x)
}
