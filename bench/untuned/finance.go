package untuned

import "github.com/volley-hpc/volley"

// rsi is Wilder's relative strength index of each asset, for each day after the first. Until a period has passed, the averages are plain means.
//
//volley:kernel
func rsi(it volley.Item, days, period int, closes, indexes []float64) {
	prices := closes[it.X*days : (it.X+1)*days]
	out := indexes[it.X*(days-1) : (it.X+1)*(days-1)]
	var gain, loss float64
	for t := 1; t < days; t++ {
		change, n := prices[t]-prices[t-1], float64(min(t, period))
		gain = (gain*(n-1) + max(change, 0)) / n
		loss = (loss*(n-1) + max(-change, 0)) / n
		if gain+loss == 0 {
			out[t-1] = 50
		} else {
			out[t-1] = 100 * gain / (gain + loss)
		}
	}
}
