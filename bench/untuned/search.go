package untuned

import (
	"math"

	"github.com/volley-hpc/volley"
)

// A feature is a quantity whose values span Range, or a category, whose values are whole numbers.
type feature struct {
	Range       float32
	Categorical bool
}

// gower is Gower's distance from a query to each record: the mean difference over the features that both have.
// A missing value is NaN. With no feature in common, the distance is 1.
//
//volley:kernel
func gower(it volley.Item, dim int, features []feature, query, records, distances []float32) {
	record := records[it.X*dim : (it.X+1)*dim]
	var sum float32
	shared := 0
	for d, f := range features {
		diff := float64(record[d] - query[d])
		if math.IsNaN(diff) {
			continue
		}
		shared++
		if !f.Categorical {
			sum += float32(math.Abs(diff)) / f.Range
		} else if diff != 0 {
			sum++
		}
	}
	if shared == 0 {
		distances[it.X] = 1
		return
	}
	distances[it.X] = sum / float32(shared)
}
