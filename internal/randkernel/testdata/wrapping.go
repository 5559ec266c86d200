// seed 1, axes 1, portable true

package main

import "github.com/volley-hpc/volley"

// The byte wraps within a gang, whose masks suit wider lanes.
//
//volley:kernel
func sample(it volley.Item, inFloat64, outFloat64 []float64) {
	if int8(3*it.X+2) >= 0 {
		outFloat64[it.X] = inFloat64[it.X]
	}
}
