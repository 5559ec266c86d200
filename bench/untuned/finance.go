package untuned

import (
	"math"

	"github.com/volley-hpc/volley"
)

type option struct{ Spot, Strike, Years, Volatility float64 }

// binomial prices American puts on a Cox-Ross-Rubinstein tree.
//
//volley:kernel
func binomial(it volley.Item, rate float64, options []option, out []float64) {
	const steps = 100
	o := options[it.X]
	dt := o.Years / steps
	up, discount := math.Exp(o.Volatility*math.Sqrt(dt)), math.Exp(-rate*dt)
	p := (1/discount - 1/up) / (up - 1/up)
	var prices, values [steps + 1]float64
	for j := range values {
		prices[j] = o.Spot * math.Pow(up, float64(2*j-steps))
		values[j] = max(o.Strike-prices[j], 0)
	}
	for t := steps; t > 0; t-- {
		for j := range t {
			prices[j] *= up
			hold := discount * (p*values[j+1] + (1-p)*values[j])
			values[j] = max(hold, o.Strike-prices[j])
		}
	}
	out[it.X] = values[0]
}
