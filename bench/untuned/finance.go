package untuned

import "github.com/volley-hpc/volley"

// tail is how many of 500 days lie beyond a confidence of 99%.
const tail = 5

type risk struct{ ValueAtRisk, Shortfall float64 }

// valueAtRisk replays history on each portfolio. It gives the least of the worst losses, and their mean; a gain counts as no loss.
// Each portfolio has a row of exposures to the factors, and each day has a row of their returns.
//
//volley:kernel
func valueAtRisk(it volley.Item, days, factors int, returns, exposures []float64, risks []risk) {
	portfolio := exposures[it.X*factors : (it.X+1)*factors]
	var worst [tail]float64 // greatest first
	for day := range days {
		var loss float64
		for f, exposure := range portfolio {
			loss -= exposure * returns[day*factors+f]
		}
		if loss <= worst[tail-1] {
			continue
		}
		k := tail - 1
		for ; k > 0 && worst[k-1] < loss; k-- {
			worst[k] = worst[k-1]
		}
		worst[k] = loss
	}
	var total float64
	for _, loss := range worst {
		total += loss
	}
	risks[it.X] = risk{ValueAtRisk: worst[tail-1], Shortfall: total / tail}
}
