package vrand_test

import (
	"fmt"

	"github.com/volley-hpc/volley"
	"github.com/volley-hpc/volley/vrand"
)

// In a program, this would be a kernel with reduce=sum.
func dart(it volley.Item, seed uint64) int {
	r := vrand.New(seed, it.X)
	if x, y := r.Float64(), r.Float64(); x*x+y*y < 1 {
		return 1
	}
	return 0
}

func Example() {
	const darts = 100_000
	hits := 0
	for i := range darts {
		hits += dart(volley.Over(darts).Item(i), 42)
	}
	fmt.Printf("π is about %.1f\n", 4*float64(hits)/darts)
	// Output: π is about 3.1
}
