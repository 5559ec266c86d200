package untuned

import (
	"math"

	"github.com/volley-hpc/volley"
)

const stateSize = 16

// mamba is the selective scan of a state-space layer. X is the channel, which has a row of a, and Y is the sequence.
// Each token has a row of b and of c, and a step and an input for each channel.
//
//volley:kernel
func mamba(it volley.Item, channels, length int, a, b, c, steps, in, out []float32) {
	var state [stateSize]float32
	for t := range length {
		token := it.Y*length + t
		i := token*channels + it.X
		var sum float32
		for s := range state {
			decay := float32(math.Exp(float64(steps[i] * a[it.X*stateSize+s])))
			state[s] = decay*state[s] + steps[i]*in[i]*b[token*stateSize+s]
			sum += state[s] * c[token*stateSize+s]
		}
		out[i] = sum
	}
}
