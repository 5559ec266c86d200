// Package overhead holds Go benchmarks of what Volley costs besides the
// arithmetic: small launches, memory, pausing, and running the generator.
package overhead

import "github.com/volley-hpc/volley"

//go:generate go tool volley gen

//volley:kernel reduce=sum
func dotInt8(it volley.Item, x, y []int8) int32 {
	return int32(x[it.X]) * int32(y[it.X])
}

//volley:kernel
func saxpy(it volley.Item, a float32, x, y []float32) {
	y[it.X] += a * x[it.X]
}

// farness needs no arrays, so its range may be of any size. It sums in floating
// point, which leaves the compiler no short cut.
//
//volley:kernel reduce=sum
func farness(it volley.Item) float64 {
	return float64(it.X + it.Y)
}

// triple never returns if its element is odd.
//
//volley:kernel
func triple(it volley.Item, state []uint32) {
	x := state[it.X]
	for x != 0 {
		x *= 3
	}
	state[it.X] = x
}
