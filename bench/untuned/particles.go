package untuned

import (
	"math"

	"github.com/volley-hpc/volley"
)

type vector struct{ X, Y, Z float64 }

func (a vector) plus(b vector) vector   { return vector{a.X + b.X, a.Y + b.Y, a.Z + b.Z} }
func (a vector) minus(b vector) vector  { return vector{a.X - b.X, a.Y - b.Y, a.Z - b.Z} }
func (a vector) times(s float64) vector { return vector{a.X * s, a.Y * s, a.Z * s} }
func (a vector) dot(b vector) float64   { return a.X*b.X + a.Y*b.Y + a.Z*b.Z }

// A water molecule is the places of its oxygen and its two hydrogens, in nanometres.
type water [3]vector

// shake restores the shape of each water molecule after a free step, by moving its atoms along the bonds as they were before the step.
//
//volley:kernel
func shake(it volley.Item, tolerance float64, before, moved, after []water) {
	masses := [3]float64{15.999, 1.008, 1.008}
	lengths := [3]float64{0.1, 0.1633, 0.1} // from each atom to the next
	old, atoms := before[it.X], moved[it.X]
	for range 100 {
		done := true
		for i, length := range lengths {
			j := (i + 1) % 3
			bond := atoms[i].minus(atoms[j])
			miss := length*length - bond.dot(bond)
			if math.Abs(miss) <= tolerance*length*length {
				continue
			}
			done = false
			along := old[i].minus(old[j])
			push := miss / (2 * (1/masses[i] + 1/masses[j]) * bond.dot(along))
			atoms[i] = atoms[i].plus(along.times(push / masses[i]))
			atoms[j] = atoms[j].minus(along.times(push / masses[j]))
		}
		if done {
			break
		}
	}
	after[it.X] = atoms
}
