package untuned

import "github.com/volley-hpc/volley"

// sq8 is the squared distance from a query to each scalar-quantised vector. Each dimension has its own lowest value and step.
//
//volley:kernel
func sq8(it volley.Item, dim int, query, lows, steps []float32, codes []uint8, distances []float32) {
	var sum float32
	for d, code := range codes[it.X*dim : (it.X+1)*dim] {
		diff := query[d] - (lows[d] + steps[d]*float32(code))
		sum += diff * diff
	}
	distances[it.X] = sum
}
