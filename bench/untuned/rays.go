package untuned

import (
	"math"

	"github.com/volley-hpc/volley"
)

type vector struct{ X, Y, Z float64 }

func (a vector) minus(b vector) vector { return vector{a.X - b.X, a.Y - b.Y, a.Z - b.Z} }
func (a vector) dot(b vector) float64  { return a.X*b.X + a.Y*b.Y + a.Z*b.Z }
func (a vector) cross(b vector) vector {
	return vector{a.Y*b.Z - a.Z*b.Y, a.Z*b.X - a.X*b.Z, a.X*b.Y - a.Y*b.X}
}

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
