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

// dihedrals is the angle of twist about the middle bond of each chain of four atoms.
//
//volley:kernel
func dihedrals(it volley.Item, atoms []vector, chains [][4]int32, angles []float64) {
	c := chains[it.X]
	first, middle, last := atoms[c[1]].minus(atoms[c[0]]), atoms[c[2]].minus(atoms[c[1]]), atoms[c[3]].minus(atoms[c[2]])
	m, n := first.cross(middle), middle.cross(last)
	angles[it.X] = math.Atan2(math.Sqrt(middle.dot(middle))*first.dot(n), m.dot(n))
}
