package untuned

import (
	"math"

	"github.com/volley-hpc/volley"
)

type vector struct{ X, Y, Z float64 }

// A cell of an octree comes just before its descendants, and Next is the first cell after them. A leaf is one star, and has no side.
type cell struct {
	Centre     vector // of mass
	Mass, Side float64
	Next       int64
}

// barnesHut is the acceleration of each star by gravity. A cell that spans an angle of less than theta counts as one mass.
//
//volley:kernel
func barnesHut(it volley.Item, count int, theta, softening float64, tree []cell, stars, accelerations []vector) {
	star := stars[it.X]
	var a vector
	for i := 0; i < count; {
		c := tree[i]
		dx, dy, dz := c.Centre.X-star.X, c.Centre.Y-star.Y, c.Centre.Z-star.Z
		square := dx*dx + dy*dy + dz*dz
		if c.Side*c.Side >= theta*theta*square {
			i++
			continue
		}
		square += softening * softening
		pull := c.Mass / (square * math.Sqrt(square))
		a.X += pull * dx
		a.Y += pull * dy
		a.Z += pull * dz
		i = int(c.Next)
	}
	accelerations[it.X] = a
}
