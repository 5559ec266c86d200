package conformance

import "github.com/volley-hpc/volley"

// dampen is an item's result that takes a loop. It is a negative zero if its value is.
func dampen(it volley.Item, trips int, values []float32) float32 {
	v := values[cell(it)]
	for range trips {
		v = float32(v*0.75) + float32(v*0.125)
	}
	return v
}

//volley:kernel reduce=sum
func sumWeights(it volley.Item, trips int, values []float32) float32 {
	return dampen(it, trips, values)
}

//volley:kernel reduce=sum along=X
func rowWeights(it volley.Item, trips int, values []float32) float32 {
	return dampen(it, trips, values)
}

//volley:kernel reduce=argmax
func heaviest(it volley.Item, trips int, values []float32) float32 { return dampen(it, trips, values) }

//volley:kernel reduce=sum
func sumChunks(it volley.Item, n int, values, running []float64) (total float64) {
	for i := it.X * n; i < (it.X+1)*n; i++ {
		total += values[i]
		running[i] = total
	}
	return total
}
