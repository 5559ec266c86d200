package fields

import (
	"math"

	"github.com/volley-hpc/volley"
)

// perlin draws a terrain from octaves of Perlin's gradient noise. The table is a permutation of the bytes, twice over.
//
//volley:kernel
func perlin(it volley.Item, width, octaves int, frequency float32, table []uint8, heights []float32) {
	x, y := float32(it.X)*frequency, float32(it.Y)*frequency
	sum, amplitude := float32(0), float32(1)
	for range octaves {
		sum += amplitude * noise(table, x, y)
		x, y, amplitude = 2*x, 2*y, amplitude/2
	}
	heights[it.Y*width+it.X] = sum
}

func noise(table []uint8, x, y float32) float32 {
	left, top := float32(math.Floor(float64(x))), float32(math.Floor(float64(y)))
	column, row := int(left)&255, int(top)&255
	x, y = x-left, y-top
	a, b := int(table[column])+row, int(table[column+1])+row
	upper := lerp(slope(table[a], x, y), slope(table[b], x-1, y), fade(x))
	lower := lerp(slope(table[a+1], x, y-1), slope(table[b+1], x-1, y-1), fade(x))
	return lerp(upper, lower, fade(y))
}

// slope is the rise to (x, y) along the diagonal that the hash picks.
func slope(hash uint8, x, y float32) float32 {
	if hash&1 != 0 {
		x = -x
	}
	if hash&2 != 0 {
		y = -y
	}
	return x + y
}

func fade(t float32) float32 { return t * t * t * (t*(t*6-15) + 10) }

type ray struct{ Origin, Direction vector }

type triangle struct{ A, B, C vector }

// raycast finds the first triangle that each ray hits within reach, and how far away it is. A miss gives -1 and the reach.
//
//volley:kernel
func raycast(it volley.Item, count int, reach float64, mesh []triangle, rays []ray, hits []int32, distances []float64) {
	first, nearest := -1, reach
	for i, t := range mesh[:count] {
		if distance, ok := intersect(rays[it.X], t); ok && distance < nearest {
			first, nearest = i, distance
		}
	}
	hits[it.X], distances[it.X] = int32(first), nearest
}

// intersect is the test of Möller and Trumbore.
func intersect(r ray, t triangle) (distance float64, ok bool) {
	const epsilon = 1e-9
	ab, ac := t.B.minus(t.A), t.C.minus(t.A)
	p := r.Direction.cross(ac)
	determinant := ab.dot(p)
	if math.Abs(determinant) < epsilon {
		return 0, false
	}
	inverse, offset := 1/determinant, r.Origin.minus(t.A)
	u := offset.dot(p) * inverse
	if u < 0 || u > 1 {
		return 0, false
	}
	q := offset.cross(ab)
	v := r.Direction.dot(q) * inverse
	if v < 0 || u+v > 1 {
		return 0, false
	}
	distance = ac.dot(q) * inverse
	return distance, distance > epsilon
}
