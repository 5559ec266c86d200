package untuned

import (
	"math"

	"github.com/volley-hpc/volley"
)

// adam is one step of the Adam optimiser. The corrections are 1 less each beta to the power of the step.
//
//volley:kernel
func adam(it volley.Item, rate, correction1, correction2 float32, gradients, m, v, weights []float32) {
	const beta1, beta2, epsilon = 0.9, 0.999, 1e-8
	i := it.X
	g := gradients[i]
	m[i] = beta1*m[i] + (1-beta1)*g
	v[i] = beta2*v[i] + (1-beta2)*g*g
	weights[i] -= rate * (m[i] / correction1) / (float32(math.Sqrt(float64(v[i]/correction2))) + epsilon)
}

// rope turns each pair of a token's features by an angle that encodes its position. X is the pair, and Y the token.
//
//volley:kernel
func rope(it volley.Item, dim int, cos, sin, in, out []float32) {
	i, angle := it.Y*dim+2*it.X, it.Y*dim/2+it.X
	a, b := in[i], in[i+1]
	out[i] = a*cos[angle] - b*sin[angle]
	out[i+1] = a*sin[angle] + b*cos[angle]
}
