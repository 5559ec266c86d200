package untuned

import (
	"math"

	"github.com/volley-hpc/volley"
)

// langevin moves each bead one step through a heat bath, in a periodic box. The temperature is in units of energy.
//
//volley:kernel
func langevin(it volley.Item, seed int, dt, friction, temperature, box float64, masses []float64, forces, velocities, positions [][3]float64) {
	i := it.X
	damping := math.Exp(-friction * dt)
	kick := math.Sqrt((1 - damping*damping) * temperature / masses[i])
	for axis := range 3 {
		v := velocities[i][axis] + dt*forces[i][axis]/masses[i]
		v = damping*v + kick*gaussian(seed, 3*i+axis)
		x := positions[i][axis] + dt*v
		velocities[i][axis] = v
		positions[i][axis] = x - box*math.Floor(x/box)
	}
}

// gaussian is a normal random number, by SplitMix64 and the transform of Box and Muller.
func gaussian(seed, counter int) float64 {
	z := uint64(seed) + uint64(counter)*0x9E3779B97F4A7C15
	z = (z ^ z>>30) * 0xBF58476D1CE4E5B9
	z = (z ^ z>>27) * 0x94D049BB133111EB
	z ^= z >> 31
	u := (float64(z>>32) + 0.5) / (1 << 32)
	v := float64(uint32(z)) / (1 << 32)
	return math.Sqrt(-2*math.Log(u)) * math.Cos(2*math.Pi*v)
}
