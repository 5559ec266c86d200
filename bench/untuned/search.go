package untuned

import (
	"math"

	"github.com/volley-hpc/volley"
)

// normalise scales each embedding to a length of 1, so that a dot product gives the cosine. A zero vector stays zero.
//
//volley:kernel
func normalise(it volley.Item, dim int, vectors, units []float32) {
	vector := vectors[it.X*dim : (it.X+1)*dim]
	var squares float32
	for _, v := range vector {
		squares += v * v
	}
	length := max(float32(math.Sqrt(float64(squares))), 1e-12)
	for k, v := range vector {
		units[it.X*dim+k] = v / length
	}
}
