package untuned

import (
	"math"

	"github.com/volley-hpc/volley"
)

// dense is a fully connected layer with a ReLU. X is the neuron, which has a row of weights, and Y is the sample.
//
//volley:kernel
func dense(it volley.Item, inputs, outputs int, weights, bias, in, out []float32) {
	sum := bias[it.X]
	for k := range inputs {
		sum += weights[it.X*inputs+k] * in[it.Y*inputs+k]
	}
	out[it.Y*outputs+it.X] = max(sum, 0)
}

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
