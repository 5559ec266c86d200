package untuned

import "github.com/volley-hpc/volley"

type vector struct{ X, Y, Z float32 }

type quaternion struct{ W, X, Y, Z float32 }

func (a quaternion) times(b quaternion) quaternion {
	return quaternion{
		a.W*b.W - a.X*b.X - a.Y*b.Y - a.Z*b.Z,
		a.W*b.X + a.X*b.W + a.Y*b.Z - a.Z*b.Y,
		a.W*b.Y - a.X*b.Z + a.Y*b.W + a.Z*b.X,
		a.W*b.Z + a.X*b.Y - a.Y*b.X + a.Z*b.W,
	}
}

func (a quaternion) normalised() quaternion {
	length := sqrt(a.W*a.W + a.X*a.X + a.Y*a.Y + a.Z*a.Z)
	return quaternion{a.W / length, a.X / length, a.Y / length, a.Z / length}
}

// tumble turns each rigid grain for one step, by Euler's equations. Spins and torques are about the principal axes,
// whose moments of inertia are ix, iy and iz.
//
//volley:kernel
func tumble(it volley.Item, dt, ix, iy, iz float32, torques, spins []vector, attitudes []quaternion, nextSpins []vector, nextAttitudes []quaternion) {
	w, torque := spins[it.X], torques[it.X]
	w = vector{
		w.X + dt*(torque.X+(iy-iz)*w.Y*w.Z)/ix,
		w.Y + dt*(torque.Y+(iz-ix)*w.Z*w.X)/iy,
		w.Z + dt*(torque.Z+(ix-iy)*w.X*w.Y)/iz,
	}
	nextSpins[it.X] = w
	nextAttitudes[it.X] = attitudes[it.X].times(quaternion{1, w.X * dt / 2, w.Y * dt / 2, w.Z * dt / 2}).normalised()
}
