package untuned

import (
	"math"

	"github.com/volley-hpc/volley"
)

// bollinger gives the bands that lie some standard deviations below and above the moving average of a price.
//
//volley:kernel
func bollinger(it volley.Item, window int, deviations float64, prices, lower, upper []float64) {
	recent := prices[it.X : it.X+window]
	var sum, squares float64
	for _, price := range recent {
		sum += price
	}
	mean := sum / float64(window)
	for _, price := range recent {
		squares += (price - mean) * (price - mean)
	}
	width := deviations * math.Sqrt(squares/float64(window))
	lower[it.X], upper[it.X] = mean-width, mean+width
}
