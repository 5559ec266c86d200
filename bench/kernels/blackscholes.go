package kernels

import (
	"github.com/volley-hpc/volley"
	"github.com/volley-hpc/volley/vmath"
)

// BlackScholes prices a European call and a put on one stock.
//
//volley:kernel
func BlackScholes(it volley.Item, spot, strike, years, call, put []float32) {
	const rate, volatility = 0.02, 0.3
	s, k, t := spot[it.X], strike[it.X], years[it.X]
	spread := volatility * vmath.Sqrt(t)
	d := (vmath.Log(s/k) + (rate+volatility*volatility/2)*t) / spread
	c1, c2 := normalCDF(d), normalCDF(d-spread)
	discounted := k * vmath.Exp(-rate*t)
	call[it.X] = s*c1 - discounted*c2
	put[it.X] = discounted*(1-c2) - s*(1-c1)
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
