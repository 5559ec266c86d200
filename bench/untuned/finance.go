package untuned

import (
	"math"

	"github.com/volley-hpc/volley"
)

type loan struct {
	Balance, Rate float64 // the rate is yearly
	Months        int64   // that remain
}

// mortgages is the present value of each fixed-rate loan. Each month has a discount factor, and a share of the balance that is paid early.
//
//volley:kernel
func mortgages(it volley.Item, discounts, prepayments []float64, loans []loan, values []float64) {
	l := loans[it.X]
	balance, rate := l.Balance, l.Rate/12
	payment := balance * rate / (1 - math.Pow(1+rate, -float64(l.Months)))
	var value float64
	for month := range l.Months {
		balance -= payment - balance*rate
		early := balance * prepayments[month]
		value += (payment + early) * discounts[month]
		balance -= early
		payment *= 1 - prepayments[month]
	}
	values[it.X] = value
}
