package untuned

import (
	"math"

	"github.com/volley-hpc/volley"
)

// batchNorm normalises each feature over the samples of a batch, as in training, and then scales and shifts it. Each sample has a row.
//
//volley:kernel
func batchNorm(it volley.Item, samples, features int, gamma, beta, in, out []float32) {
	var mean, variance float32
	for s := range samples {
		mean += in[s*features+it.X]
	}
	mean /= float32(samples)
	for s := range samples {
		d := in[s*features+it.X] - mean
		variance += d * d
	}
	variance /= float32(samples)
	scale := gamma[it.X] / float32(math.Sqrt(float64(variance+1e-5)))
	for s := range samples {
		out[s*features+it.X] = (in[s*features+it.X]-mean)*scale + beta[it.X]
	}
}
