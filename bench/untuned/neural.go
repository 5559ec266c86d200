package untuned

import (
	"math"

	"github.com/volley-hpc/volley"
)

const (
	blank       = 0
	longestText = 32
)

// ctc is the loss of connectionist temporal classification: less the logarithm of the chance that a clip's frames spell its text.
// Each frame has a row of log-probabilities. A text has from 1 to longestText labels, none of them blank.
//
//volley:kernel
func ctc(it volley.Item, frames, classes, length int, texts []int32, logProbs, losses []float32) {
	text := texts[it.X*length : (it.X+1)*length]
	states := 2*length + 1 // the odd ones are the labels, and the even ones the blanks around them
	var alpha [2*longestText + 1]float32
	for s := 1; s < states; s++ {
		alpha[s] = float32(math.Inf(-1))
	}
	for t := range frames {
		row := logProbs[(it.X*frames+t)*classes:]
		for s := states - 1; s >= 0; s-- {
			sum, class := alpha[s], int32(blank)
			if s > 0 {
				sum = logAdd(sum, alpha[s-1])
			}
			if s%2 == 1 {
				class = text[s/2]
				if s > 1 && class != text[s/2-1] {
					sum = logAdd(sum, alpha[s-2])
				}
			}
			alpha[s] = sum + row[class]
		}
	}
	losses[it.X] = -logAdd(alpha[states-1], alpha[states-2])
}

func logAdd(a, b float32) float32 {
	if a < b {
		a, b = b, a
	}
	if math.IsInf(float64(b), -1) {
		return a
	}
	return a + float32(math.Log1p(math.Exp(float64(b-a))))
}
