package fields

import (
	"math"

	"github.com/volley-hpc/volley"
)

type bond struct {
	Face, Coupon, Yield float64
	Periods             int64
}

// bonds discounts the payments of each bond.
//
//volley:kernel
func bonds(it volley.Item, all []bond, prices []float64) {
	b := all[it.X]
	price, discount, step := 0.0, 1.0, 1/(1+b.Yield)
	for range b.Periods {
		discount *= step
		price += b.Face * b.Coupon * discount
	}
	prices[it.X] = price + b.Face*discount
}

// average is the moving average of a series of prices.
//
//volley:kernel
func average(it volley.Item, window int, prices, out []float64) {
	sum := 0.0
	for _, p := range prices[it.X : it.X+window] {
		sum += p
	}
	out[it.X] = sum / float64(window)
}

// asian is the payoff of an Asian call on one random path of a price that starts at 100.
//
//volley:kernel reduce=sum
func asian(it volley.Item, steps int, drift, volatility, strike float32) float64 {
	state := uint32(it.X)*2654435761 | 1
	price, total := float32(100), float32(0)
	for range steps {
		state ^= state << 13
		state ^= state >> 17
		state ^= state << 5
		shock := float32(state>>8)/(1<<23) - 1
		price *= float32(math.Exp(float64(drift + volatility*shock)))
		total += price
	}
	return float64(max(total/float32(steps)-strike, 0))
}
