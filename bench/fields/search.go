package fields

import (
	"math"
	"math/bits"

	"github.com/volley-hpc/volley"
)

// scoreInt8 is the dot product of a query with each quantised vector.
//
//volley:kernel
func scoreInt8(it volley.Item, dim int, query, vectors []int8, scores []int32) {
	var sum int32
	for k, v := range vectors[it.X*dim : (it.X+1)*dim] {
		sum += int32(v) * int32(query[k])
	}
	scores[it.X] = sum
}

// distance is the squared distance from a query to each vector.
//
//volley:kernel
func distance(it volley.Item, dim int, query, vectors, out []float32) {
	var sum float32
	for k := range dim {
		d := vectors[it.X*dim+k] - query[k]
		sum += d * d
	}
	out[it.X] = sum
}

// A code is a binary embedding of 256 bits.
type code [4]uint64

// hamming counts the bits in which each code differs from the query.
//
//volley:kernel
func hamming(it volley.Item, query []uint64, codes []code, out []int32) {
	differ := 0
	for k, word := range codes[it.X] {
		differ += bits.OnesCount64(word ^ query[k])
	}
	out[it.X] = int32(differ)
}

type point struct{ X, Y, Z float32 }

// nearest finds the centre that is closest to each point, as k-means does.
//
//volley:kernel
func nearest(it volley.Item, k int, centres, points []point, cluster []int32) {
	p := points[it.X]
	best, least := 0, float32(1e30)
	for i, c := range centres[:k] {
		dx, dy, dz := p.X-c.X, p.Y-c.Y, p.Z-c.Z
		if d := dx*dx + dy*dy + dz*dz; d < least {
			best, least = i, d
		}
	}
	cluster[it.X] = int32(best)
}

// cosine is the similarity of each vector to a query of length 1.
//
//volley:kernel
func cosine(it volley.Item, dim int, query, vectors, out []float32) {
	v := vectors[it.X*dim : (it.X+1)*dim]
	var dot, norm float32
	for k := range v {
		dot += v[k] * query[k]
		norm += v[k] * v[k]
	}
	out[it.X] = dot / float32(math.Sqrt(float64(norm)))
}

const subspaces = 8

// quantised is the distance to each product-quantised vector, from a table for each subspace.
//
//volley:kernel
func quantised(it volley.Item, tables []float32, codes []uint8, out []float32) {
	var sum float32
	for m := range subspaces {
		sum += tables[m*256+int(codes[it.X*subspaces+m])]
	}
	out[it.X] = sum
}

type centroid struct{ X, Y, Z, Count float32 }

// centroids adds each point to the total of its cluster, as k-means does.
//
//volley:kernel
func centroids(it volley.Item, points []point, cluster []int32, totals []centroid) {
	p, total := points[it.X], &totals[cluster[it.X]]
	total.X += p.X
	total.Y += p.Y
	total.Z += p.Z
	total.Count++
}
