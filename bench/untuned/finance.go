package untuned

import "github.com/volley-hpc/volley"

// drawdown is the greatest share of its value that each fund has lost from an earlier peak. Each fund has a row of daily values.
//
//volley:kernel
func drawdown(it volley.Item, days int, values, losses []float64) {
	var peak, worst float64
	for _, value := range values[it.X*days : (it.X+1)*days] {
		peak = max(peak, value)
		worst = max(worst, (peak-value)/peak)
	}
	losses[it.X] = worst
}
