package untuned

import (
	"math"

	"github.com/volley-hpc/volley"
)

type point struct{ X, Y float32 }

// hausdorff is the Hausdorff distance from a query to each outline. All have count points.
//
//volley:kernel
func hausdorff(it volley.Item, count int, query, outlines []point, distances []float32) {
	outline := outlines[it.X*count : (it.X+1)*count]
	distances[it.X] = max(directed(query, outline), directed(outline, query))
}

// directed is the greatest distance from a point of one set to the nearest of another.
func directed(from, to []point) float32 {
	var farthest float32
	for _, a := range from {
		nearest := float32(math.MaxFloat32)
		for _, b := range to {
			dx, dy := a.X-b.X, a.Y-b.Y
			if d := dx*dx + dy*dy; d < nearest {
				nearest = d
			}
		}
		farthest = max(farthest, nearest)
	}
	return float32(math.Sqrt(float64(farthest)))
}
