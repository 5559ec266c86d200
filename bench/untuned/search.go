package untuned

import (
	"math"

	"github.com/volley-hpc/volley"
)

// earthMover is the earth mover's distance from a query to each histogram. All have the same total, and their bins are 1 apart.
//
//volley:kernel
func earthMover(it volley.Item, bins int, query, histograms, distances []float32) {
	histogram := histograms[it.X*bins : (it.X+1)*bins]
	var carried, work float32
	for b, mass := range histogram {
		carried += mass - query[b]
		work += float32(math.Abs(float64(carried)))
	}
	distances[it.X] = work
}
