package untuned

import (
	"math"

	"github.com/volley-hpc/volley"
)

// groupNorm normalises each group of an image's channels, scales and shifts each channel, and applies SiLU, as a diffusion model does.
// Each channel is a plane of pixels, and each item is a group of one image.
//
//volley:kernel
func groupNorm(it volley.Item, groups, channelsPerGroup, pixels int, gamma, beta, in, out []float32) {
	size := channelsPerGroup * pixels
	x, y := in[it.X*size:(it.X+1)*size], out[it.X*size:(it.X+1)*size]
	mean, variance := meanAndVariance(x)
	scale := 1 / float32(math.Sqrt(float64(variance+1e-5)))
	for c := range channelsPerGroup {
		channel := it.X%groups*channelsPerGroup + c
		for i := c * pixels; i < (c+1)*pixels; i++ {
			y[i] = silu((x[i]-mean)*scale*gamma[channel] + beta[channel])
		}
	}
}

func meanAndVariance(x []float32) (mean, variance float32) {
	for _, v := range x {
		mean += v
	}
	mean /= float32(len(x))
	for _, v := range x {
		variance += (v - mean) * (v - mean)
	}
	return mean, variance / float32(len(x))
}

func silu(x float32) float32 { return x / (1 + float32(math.Exp(float64(-x)))) }
