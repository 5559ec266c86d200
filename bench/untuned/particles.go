package untuned

import (
	"math"

	"github.com/volley-hpc/volley"
)

type atom struct {
	Position [3]float32
	Mass     float32
}

// gyration is each molecule's radius of gyration: the root of the mean squared distance of its mass from its centre.
//
//volley:kernel
func gyration(it volley.Item, offsets []int32, atoms []atom, radii []float32) {
	molecule := atoms[offsets[it.X]:offsets[it.X+1]]
	var centre [3]float32
	var mass float32
	for _, a := range molecule {
		mass += a.Mass
		for axis, x := range a.Position {
			centre[axis] += a.Mass * x
		}
	}
	for axis := range centre {
		centre[axis] /= mass
	}
	var moment float32
	for _, a := range molecule {
		for axis, x := range a.Position {
			d := x - centre[axis]
			moment += a.Mass * d * d
		}
	}
	radii[it.X] = float32(math.Sqrt(float64(moment / mass)))
}
