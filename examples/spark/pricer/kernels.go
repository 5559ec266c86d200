package main

import (
	"github.com/volley-hpc/volley"
	"github.com/volley-hpc/volley/vmath"
)

//go:generate go tool volley gen

// price adds the column call.
//
//volley:kernel
func price(it volley.Item, rate, volatility float32, spot, strike, years, call []float32) {
	call[it.X] = blackScholes(spot[it.X], strike[it.X], years[it.X], rate, volatility)
}

// worth is what one of each call would cost.
//
//volley:kernel reduce=sum
func worth(it volley.Item, rate, volatility float32, spot, strike, years []float32) float64 {
	return float64(blackScholes(spot[it.X], strike[it.X], years[it.X], rate, volatility))
}

// blackScholes prices a European call.
func blackScholes(spot, strike, years, rate, volatility float32) float32 {
	spread := volatility * vmath.Sqrt(years)
	d := (vmath.Log(spot/strike) + (rate+volatility*volatility/2)*years) / spread
	return spot*normalCDF(d) - strike*vmath.Exp(-rate*years)*normalCDF(d-spread)
}

// normalCDF approximates the chance that a standard normal number is below d.
func normalCDF(d float32) float32 {
	k := 1 / (1 + 0.2316419*vmath.Abs(d))
	p := k * (0.31938153 + k*(-0.356563782+k*(1.781477937+k*(-1.821255978+k*1.330274429))))
	w := 0.39894228 * vmath.Exp(-0.5*d*d) * p
	if d > 0 {
		return 1 - w
	}
	return w
}
