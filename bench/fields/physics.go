package fields

import "github.com/volley-hpc/volley"

type particle struct{ Position, Velocity point }

// particles moves each particle under gravity for one step, and bounces it off the floor.
//
//volley:kernel
func particles(it volley.Item, dt float32, all []particle) {
	p := &all[it.X]
	p.Velocity.Y -= 9.75 * dt
	p.Position.X += p.Velocity.X * dt
	p.Position.Y += p.Velocity.Y * dt
	p.Position.Z += p.Velocity.Z * dt
	if p.Position.Y < 0 {
		p.Position.Y, p.Velocity.Y = -p.Position.Y, -p.Velocity.Y
	}
}

// jacobi is one sweep of a seven-point stencil over the inside of a cube.
//
//volley:kernel
func jacobi(it volley.Item, n int, u, next []float32) {
	if it.X == 0 || it.Y == 0 || it.Z == 0 || it.X == n-1 || it.Y == n-1 || it.Z == n-1 {
		return
	}
	i := (it.Z*n+it.Y)*n + it.X
	next[i] = (u[i-1] + u[i+1] + u[i-n] + u[i+n] + u[i-n*n] + u[i+n*n]) / 6
}

// life is one generation of Conway's game on a torus.
//
//volley:kernel
func life(it volley.Item, n int, cells, next []uint8) {
	neighbours := 0
	for dy := -1; dy <= 1; dy++ {
		for dx := -1; dx <= 1; dx++ {
			if dx != 0 || dy != 0 {
				neighbours += int(cells[(it.Y+dy+n)%n*n+(it.X+dx+n)%n])
			}
		}
	}
	i := it.Y*n + it.X
	if neighbours == 3 || neighbours == 2 && cells[i] == 1 {
		next[i] = 1
	} else {
		next[i] = 0
	}
}

// wave is one step of the wave equation, to fourth order in space. The grids have a margin of two cells around n by n.
//
//volley:kernel
func wave(it volley.Item, n int, speed, before, now, next []float32) {
	w := n + 4
	i := (it.Y+2)*w + it.X + 2
	near := now[i-1] + now[i+1] + now[i-w] + now[i+w]
	far := now[i-2] + now[i+2] + now[i-2*w] + now[i+2*w]
	next[i] = 2*now[i] - before[i] + speed[i]*(4.0/3*near-far*(1.0/12)-5*now[i])
}

// forces sums a softened Lennard-Jones force on each atom, from its list of neighbours.
//
//volley:kernel
func forces(it volley.Item, each int, atoms []point, neighbours []int32, out []point) {
	const cutoff = 1
	p := atoms[it.X]
	var f point
	for _, j := range neighbours[it.X*each : (it.X+1)*each] {
		q := atoms[j]
		dx, dy, dz := p.X-q.X, p.Y-q.Y, p.Z-q.Z
		if r2 := dx*dx + dy*dy + dz*dz; r2 < cutoff {
			inverse := 1 / (r2 + 1)
			sixth := inverse * inverse * inverse
			s := inverse * sixth * (sixth - 0.5)
			f = point{f.X + s*dx, f.Y + s*dy, f.Z + s*dz}
		}
	}
	out[it.X] = f
}
