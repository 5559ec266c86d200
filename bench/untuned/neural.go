package untuned

import (
	"math"

	"github.com/volley-hpc/volley"
)

// crossEntropy is each sample's loss against its label, and the gradient of that loss by its logits.
//
//volley:kernel
func crossEntropy(it volley.Item, classes int, logits []float32, labels []int32, losses, gradients []float32) {
	row := logits[it.X*classes : (it.X+1)*classes]
	gradient := gradients[it.X*classes : (it.X+1)*classes]
	top := row[0]
	for _, x := range row {
		top = max(top, x)
	}
	var sum float32
	for k, x := range row {
		gradient[k] = float32(math.Exp(float64(x - top)))
		sum += gradient[k]
	}
	for k := range gradient {
		gradient[k] /= sum
	}
	label := labels[it.X]
	gradient[label]--
	losses[it.X] = float32(math.Log(float64(sum))) + top - row[label]
}
