package untuned

import (
	"math"

	"github.com/volley-hpc/volley"
)

type contract struct{ Forward, Strike, Years float64 }

// sabr is the Black volatility of each option under the SABR model, by Hagan's formula.
//
//volley:kernel
func sabr(it volley.Item, alpha, beta, rho, nu float64, contracts []contract, volatilities []float64) {
	c := contracts[it.X]
	moneyness, level := math.Log(c.Forward/c.Strike), math.Pow(c.Forward*c.Strike, (1-beta)/2)
	z, smile := nu/alpha*level*moneyness, 1.0
	if math.Abs(z) > 1e-6 {
		smile = z / math.Log((math.Sqrt(1-2*rho*z+z*z)+z-rho)/(1-rho))
	}
	skew := square((1 - beta) * moneyness)
	drift := square((1-beta)*alpha/level)/24 + rho*beta*nu*alpha/(4*level) + (2-3*rho*rho)*nu*nu/24
	volatilities[it.X] = alpha / (level * (1 + skew/24 + skew*skew/1920)) * smile * (1 + drift*c.Years)
}
