// Edited prints what a kernel returns, twice by Run and twice by Call.
package main

import (
	"context"
	"fmt"

	"github.com/volley-hpc/volley"
)

// No declaration that the kernel uses says how long this is.
var zeros = makeZeros()

func makeZeros() (z [300]int) { return z }

func step() int { return 1 }

//volley:kernel reduce=sum
func count(it volley.Item) int { return step() + zeros[it.X] }

func main() {
	for range 2 {
		fmt.Println(countKernel.Run(context.Background(), volley.Over(100)))
	}
	fmt.Println(countKernel.Call(100), countKernel.Call(100))
}
