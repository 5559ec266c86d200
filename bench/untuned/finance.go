package untuned

import (
	"math"

	"github.com/volley-hpc/volley"
)

// A swap receives a fixed rate each half year, and pays the floating one. Its start is in years from now.
type swap struct {
	Notional, Rate, Start float64
	Payments              int64
}

// swaps values each interest-rate swap on a curve, which has a zero rate for each whole year.
//
//volley:kernel
func swaps(it volley.Item, curve []float64, book []swap, values []float64) {
	s := book[it.X]
	var annuity float64
	for k := range s.Payments {
		annuity += 0.5 * discount(curve, s.Start+0.5*float64(k+1))
	}
	floating := discount(curve, s.Start) - discount(curve, s.Start+0.5*float64(s.Payments))
	values[it.X] = s.Notional * (s.Rate*annuity - floating)
}

func discount(curve []float64, t float64) float64 {
	year := int(t)
	rate := curve[year] + (curve[year+1]-curve[year])*(t-float64(year))
	return math.Exp(-rate * t)
}
