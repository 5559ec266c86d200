package untuned

import (
	"math"

	"github.com/volley-hpc/volley"
)

type model struct{ Omega, Alpha, Beta float64 }

// garch is the log-likelihood of each asset's daily returns under its GARCH(1,1) model, which starts at its long-run variance.
//
//volley:kernel
func garch(it volley.Item, days int, models []model, returns, likelihoods []float64) {
	m := models[it.X]
	variance := m.Omega / (1 - m.Alpha - m.Beta)
	var sum float64
	for _, r := range returns[it.X*days : (it.X+1)*days] {
		sum += math.Log(2*math.Pi*variance) + r*r/variance
		variance = m.Omega + m.Alpha*r*r + m.Beta*variance
	}
	likelihoods[it.X] = -sum / 2
}
