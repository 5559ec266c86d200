package untuned

import "github.com/volley-hpc/volley"

type level struct{ Price, Size float64 }

type fill struct{ Quantity, AveragePrice, BasisPoints float64 }

// slippage fills a market order to buy from each snapshot of an order book, which has depth offers, cheapest first.
// It gives how much is filled, at what mean price, and how far that lies above the best offer.
//
//volley:kernel
func slippage(it volley.Item, depth int, books []level, orders []float64, fills []fill) {
	offers := books[it.X*depth : (it.X+1)*depth]
	remaining := orders[it.X]
	var cost float64
	for _, offer := range offers {
		taken := min(remaining, offer.Size)
		cost += taken * offer.Price
		remaining -= taken
		if remaining == 0 {
			break
		}
	}
	filled := orders[it.X] - remaining
	average := cost / filled
	fills[it.X] = fill{Quantity: filled, AveragePrice: average, BasisPoints: (average/offers[0].Price - 1) * 10_000}
}
