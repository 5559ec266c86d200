package untuned

import (
	"math"

	"github.com/volley-hpc/volley"
)

const seriesLength = 32

// dtw is the distance from a query to each time series, under dynamic time warping.
//
//volley:kernel
func dtw(it volley.Item, query, series, distances []float32) {
	candidate := series[it.X*seriesLength : (it.X+1)*seriesLength]
	infinity := float32(math.Inf(1))
	var previous, current [seriesLength + 1]float32
	for j := 1; j <= seriesLength; j++ {
		previous[j] = infinity
	}
	for _, q := range query[:seriesLength] {
		current[0] = infinity
		for j, c := range candidate {
			current[j+1] = (q-c)*(q-c) + min(previous[j], previous[j+1], current[j])
		}
		previous = current
	}
	distances[it.X] = float32(math.Sqrt(float64(previous[seriesLength])))
}
