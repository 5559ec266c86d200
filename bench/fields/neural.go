package fields

import (
	"math"

	"github.com/volley-hpc/volley"
)

// gelu is the activation of a transformer, in its usual approximation.
//
//volley:kernel
func gelu(it volley.Item, in, out []float32) {
	x := in[it.X]
	inner := 0.7978846 * (x + 0.044715*x*x*x)
	out[it.X] = 0.5 * x * (1 + float32(math.Tanh(float64(inner))))
}

// softmax turns each row of scores into probabilities.
//
//volley:kernel
func softmax(it volley.Item, classes int, scores, out []float32) {
	row, result := scores[it.X*classes:][:classes], out[it.X*classes:][:classes]
	top := row[0]
	for _, s := range row {
		top = max(top, s)
	}
	var sum float32
	for k, s := range row {
		result[k] = float32(math.Exp(float64(s - top)))
		sum += result[k]
	}
	for k := range result {
		result[k] /= sum
	}
}

// conv is a 3 by 3 convolution layer with a ReLU. Its n by n outputs, one plane for each Z, come from padded planes.
//
//volley:kernel
func conv(it volley.Item, n, channels int, weights, in, out []float32) {
	padded := n + 2
	var sum float32
	for c := range channels {
		for ky := range 3 {
			for kx := range 3 {
				sum += weights[((it.Z*channels+c)*3+ky)*3+kx] * in[(c*padded+it.Y+ky)*padded+it.X+kx]
			}
		}
	}
	out[(it.Z*n+it.Y)*n+it.X] = max(sum, 0)
}

// maxpool halves each side of an image, to n by n.
//
//volley:kernel
func maxpool(it volley.Item, n int, in, out []float32) {
	i := 2*it.Y*2*n + 2*it.X
	out[it.Y*n+it.X] = max(in[i], in[i+1], in[i+2*n], in[i+2*n+1])
}

// layernorm gives each row a mean of 0 and a variance of 1, and then scales and shifts it.
//
//volley:kernel
func layernorm(it volley.Item, dim int, gain, bias, in, out []float32) {
	row := in[it.X*dim : (it.X+1)*dim]
	var mean, variance float32
	for _, x := range row {
		mean += x
	}
	mean /= float32(dim)
	for _, x := range row {
		variance += (x - mean) * (x - mean)
	}
	scale := 1 / float32(math.Sqrt(float64(variance/float32(dim)+1e-5)))
	for k, x := range row {
		out[it.X*dim+k] = (x-mean)*scale*gain[k] + bias[k]
	}
}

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
