package untuned

import (
	"math"

	"github.com/volley-hpc/volley"
)

// An atom's Radius includes that of the solvent.
type atom struct{ X, Y, Z, Radius float32 }

type direction struct{ X, Y, Z float32 }

// sasa is each atom's solvent-accessible surface area, by Shrake and Rupley's count of the points on its sphere that no neighbour buries.
//
//volley:kernel
func sasa(it volley.Item, points int, sphere []direction, offsets, neighbours []int32, atoms []atom, areas []float32) {
	a := atoms[it.X]
	exposed := 0
	for _, d := range sphere[:points] {
		x, y, z := a.X+a.Radius*d.X, a.Y+a.Radius*d.Y, a.Z+a.Radius*d.Z
		buried := false
		for _, j := range neighbours[offsets[it.X]:offsets[it.X+1]] {
			b := atoms[j]
			dx, dy, dz := x-b.X, y-b.Y, z-b.Z
			if dx*dx+dy*dy+dz*dz < b.Radius*b.Radius {
				buried = true
				break
			}
		}
		if !buried {
			exposed++
		}
	}
	areas[it.X] = 4 * math.Pi * a.Radius * a.Radius * float32(exposed) / float32(points)
}
