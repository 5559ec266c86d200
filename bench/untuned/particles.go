package untuned

import (
	"math"

	"github.com/volley-hpc/volley"
)

type boid struct{ X, Y, VX, VY float32 }

// boids moves each bird of a flock for one step, by Reynolds's rules: it avoids those that are close, and joins and follows the rest in sight.
//
//volley:kernel
func boids(it volley.Item, count int, flock, next []boid) {
	const space, sight, avoidance, cohesion, alignment, topSpeed = 8, 40, 0.05, 0.005, 0.05, 6
	b := flock[it.X]
	var sum boid
	var awayX, awayY float32
	seen := 0
	for j, other := range flock[:count] {
		if j == it.X {
			continue
		}
		dx, dy := other.X-b.X, other.Y-b.Y
		if square := dx*dx + dy*dy; square < space*space {
			awayX -= dx
			awayY -= dy
		} else if square < sight*sight {
			sum.X += dx
			sum.Y += dy
			sum.VX += other.VX
			sum.VY += other.VY
			seen++
		}
	}
	vx, vy := b.VX+avoidance*awayX, b.VY+avoidance*awayY
	if seen > 0 {
		n := float32(seen)
		vx += cohesion*sum.X/n + alignment*(sum.VX/n-b.VX)
		vy += cohesion*sum.Y/n + alignment*(sum.VY/n-b.VY)
	}
	if speed := float32(math.Sqrt(float64(vx*vx + vy*vy))); speed > topSpeed {
		vx, vy = vx*topSpeed/speed, vy*topSpeed/speed
	}
	next[it.X] = boid{b.X + vx, b.Y + vy, vx, vy}
}
