package untuned

import "github.com/volley-hpc/volley"

// depthwise is MobileNet's 3 by 3 convolution of each channel by itself, with a bias and ReLU6.
// X is the channel, which varies fastest in memory. The input has a margin of one pixel around n by n.
//
//volley:kernel
func depthwise(it volley.Item, n, channels int, weights, bias, in, out []float32) {
	c, x, y := it.X, it.Y, it.Z
	sum := bias[c]
	for dy := range 3 {
		for dx := range 3 {
			sum += weights[(dy*3+dx)*channels+c] * in[((y+dy)*(n+2)+x+dx)*channels+c]
		}
	}
	out[(y*n+x)*channels+c] = min(max(sum, 0), 6)
}
