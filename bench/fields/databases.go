package fields

import "github.com/volley-hpc/volley"

// revenue is query 6 of TPC-H: what was given away in certain discounts on small orders, shipped from one day until another.
//
//volley:kernel reduce=sum
func revenue(it volley.Item, from, until int, shipped []int32, discounts, quantities, prices []float64) float64 {
	day, discount := int(shipped[it.X]), discounts[it.X]
	if day >= from && day < until && discount >= 0.05 && discount <= 0.07 && quantities[it.X] < 24 {
		return prices[it.X] * discount
	}
	return 0
}
