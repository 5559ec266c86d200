package untuned

import (
	"math"

	"github.com/volley-hpc/volley"
)

type vector struct{ X, Y, Z float64 }

func (v vector) minus(w vector) vector  { return vector{v.X - w.X, v.Y - w.Y, v.Z - w.Z} }
func (v vector) times(s float64) vector { return vector{v.X * s, v.Y * s, v.Z * s} }
func (v vector) dot(w vector) float64   { return v.X*w.X + v.Y*w.Y + v.Z*w.Z }
func (v vector) length() float64        { return math.Sqrt(v.dot(v)) }

type grain struct {
	Position, Velocity vector
	Radius             float64
}

type pair struct{ A, B int32 }

// contacts is the force on the first grain of each pair, as in the discrete element method: Hertz's damped repulsion,
// and a drag against sliding, up to Coulomb's limit. Grains that do not touch give zero.
//
//volley:kernel
func contacts(it volley.Item, stiffness, damping, drag, friction float64, grains []grain, pairs []pair, forces []vector) {
	a, b := grains[pairs[it.X].A], grains[pairs[it.X].B]
	apart := a.Position.minus(b.Position)
	distance := apart.length()
	overlap := a.Radius + b.Radius - distance
	if overlap <= 0 {
		forces[it.X] = vector{}
		return
	}
	normal := apart.times(1 / distance)
	velocity := a.Velocity.minus(b.Velocity)
	parting := velocity.dot(normal)
	patch := math.Sqrt(overlap * a.Radius * b.Radius / (a.Radius + b.Radius))
	push := max(patch*(stiffness*overlap-damping*parting), 0)
	rub := velocity.minus(normal.times(parting)).times(drag)
	if size := rub.length(); size > friction*push {
		rub = rub.times(friction * push / size)
	}
	forces[it.X] = normal.times(push).minus(rub)
}
