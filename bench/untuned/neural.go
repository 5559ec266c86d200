package untuned

import (
	"math"

	"github.com/volley-hpc/volley"
)

// router sends each token to the two best of a mixture of experts, and weighs them by the softmax of their logits. The earlier wins a tie.
//
//volley:kernel
func router(it volley.Item, experts int, logits []float32, chosen [][2]int32, weights [][2]float32) {
	best, second := float32(math.Inf(-1)), float32(math.Inf(-1))
	var bestAt, secondAt int
	for e, logit := range logits[it.X*experts : (it.X+1)*experts] {
		if logit > best {
			second, secondAt = best, bestAt
			best, bestAt = logit, e
		} else if logit > second {
			second, secondAt = logit, e
		}
	}
	odds := float32(math.Exp(float64(second - best)))
	chosen[it.X] = [2]int32{int32(bestAt), int32(secondAt)}
	weights[it.X] = [2]float32{1 / (1 + odds), odds / (1 + odds)}
}
