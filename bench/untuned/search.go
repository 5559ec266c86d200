package untuned

import (
	"math"

	"github.com/volley-hpc/volley"
)

// mahalanobis is the distance from a query to each vector, given the inverse of their covariance matrix.
//
//volley:kernel
func mahalanobis(it volley.Item, dim int, inverse, query, vectors, distances []float32) {
	vector := vectors[it.X*dim : (it.X+1)*dim]
	var sum float32
	for i := range dim {
		var row float32
		for j := range dim {
			row += inverse[i*dim+j] * (vector[j] - query[j])
		}
		sum += (vector[i] - query[i]) * row
	}
	distances[it.X] = float32(math.Sqrt(float64(sum)))
}
