// seed 9431, axes 1, portable true

package main

import "github.com/volley-hpc/volley"

// Every item faults, so the body has no result to add to the total.
//
//volley:kernel reduce=max
func sample(it volley.Item, argInt_1 int, inInt []int) uint8 {
	var zero int
	v := [5]int{0, 0 % zero, argInt_1, inInt[it.X], zero}
	for j := 1; j < 5; j++ {
		for k := j; k > 0 && v[k] < v[k-1]; k-- {
			v[k], v[k-1] = v[k-1], v[k]
		}
	}
	return 0
}
