package untuned

import (
	"math"

	"github.com/volley-hpc/volley"
)

// jensenShannon is the divergence of each document's distribution over topics from the query's.
//
//volley:kernel
func jensenShannon(it volley.Item, topics int, query, documents, divergences []float32) {
	var sum float32
	for k, share := range documents[it.X*topics : (it.X+1)*topics] {
		mean := (share + query[k]) / 2
		sum += relativeEntropy(share, mean) + relativeEntropy(query[k], mean)
	}
	divergences[it.X] = sum / 2
}

func relativeEntropy(p, q float32) float32 {
	if p == 0 {
		return 0
	}
	return p * float32(math.Log(float64(p/q)))
}
