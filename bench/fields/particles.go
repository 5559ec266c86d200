package fields

import (
	"math"

	"github.com/volley-hpc/volley"
)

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

type chargedParticle struct{ X, Y, Charge float64 }

// deposit shares each particle's charge among the corners of its cell, in a grid of n by n cells.
//
//volley:kernel
func deposit(it volley.Item, n int, particles []chargedParticle, density []float64) {
	p := particles[it.X]
	x, y := int(p.X), int(p.Y)
	fx, fy := p.X-float64(x), p.Y-float64(y)
	i := y*(n+1) + x
	density[i] += p.Charge * (1 - fx) * (1 - fy)
	density[i+1] += p.Charge * fx * (1 - fy)
	density[i+n+1] += p.Charge * (1 - fx) * fy
	density[i+n+2] += p.Charge * fx * fy
}

type vector struct{ X, Y, Z float64 }

func (a vector) minus(b vector) vector  { return vector{a.X - b.X, a.Y - b.Y, a.Z - b.Z} }
func (a vector) plus(b vector) vector   { return vector{a.X + b.X, a.Y + b.Y, a.Z + b.Z} }
func (a vector) times(s float64) vector { return vector{a.X * s, a.Y * s, a.Z * s} }
func (a vector) dot(b vector) float64   { return a.X*b.X + a.Y*b.Y + a.Z*b.Z }
func (a vector) length() float64        { return math.Sqrt(a.dot(a)) }
func (a vector) cross(b vector) vector {
	return vector{a.Y*b.Z - a.Z*b.Y, a.Z*b.X - a.X*b.Z, a.X*b.Y - a.Y*b.X}
}

type ion struct{ Position, Velocity vector }

type field struct{ E, B vector }

// boris pushes each ion of a plasma through electric and magnetic fields, which are known at the corners of n by n cells.
//
//volley:kernel
func boris(it volley.Item, n int, dt float64, fields []field, ions, next []ion) {
	p := ions[it.X]
	x, y := int(p.Position.X), int(p.Position.Y)
	fx, fy := p.Position.X-float64(x), p.Position.Y-float64(y)
	var e, b vector
	for dy, wy := range [2]float64{1 - fy, fy} {
		for dx, wx := range [2]float64{1 - fx, fx} {
			corner := fields[(y+dy)*(n+1)+x+dx]
			e, b = e.plus(corner.E.times(wx*wy)), b.plus(corner.B.times(wx*wy))
		}
	}
	kick, t := e.times(dt/2), b.times(dt/2)
	v := p.Velocity.plus(kick)
	v = v.plus(v.plus(v.cross(t)).cross(t.times(2 / (1 + t.dot(t))))).plus(kick)
	next[it.X] = ion{p.Position.plus(v.times(dt)), v}
}

// sph is the density at each particle of a fluid, by the poly6 kernel. The particles are sorted into n by n by n cells,
// whose side of 1 is the smoothing radius.
//
//volley:kernel
func sph(it volley.Item, n int, scale float32, starts []int32, particles []point, density []float32) {
	p := particles[it.X]
	cx, cy, cz := int(p.X), int(p.Y), int(p.Z)
	var sum float32
	for z := max(cz-1, 0); z <= min(cz+1, n-1); z++ {
		for y := max(cy-1, 0); y <= min(cy+1, n-1); y++ {
			for x := max(cx-1, 0); x <= min(cx+1, n-1); x++ {
				cell := (z*n+y)*n + x
				for _, q := range particles[starts[cell]:starts[cell+1]] {
					dx, dy, dz := p.X-q.X, p.Y-q.Y, p.Z-q.Z
					if w := 1 - (dx*dx + dy*dy + dz*dz); w > 0 {
						sum += w * w * w
					}
				}
			}
		}
	}
	density[it.X] = scale * sum
}

type orbit struct{ Axis, Eccentricity, Anomaly, Motion float64 }

type position struct{ X, Y float64 }

// kepler places each body in the plane of its orbit at a time, solving Kepler's equation by Newton's method.
//
//volley:kernel
func kepler(it volley.Item, time float64, orbits []orbit, positions []position) {
	o := orbits[it.X]
	e, mean := o.Eccentricity, o.Anomaly+o.Motion*time
	anomaly := mean + e*math.Sin(mean)
	for range 20 {
		sin, cos := math.Sincos(anomaly)
		step := (anomaly - e*sin - mean) / (1 - e*cos)
		anomaly -= step
		if math.Abs(step) < 1e-10 {
			break
		}
	}
	sin, cos := math.Sincos(anomaly)
	positions[it.X] = position{o.Axis * (cos - e), o.Axis * math.Sqrt(1-e*e) * sin}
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
func tumble(it volley.Item, dt, ix, iy, iz float32, torques, spins []point, attitudes []quaternion, nextSpins []point, nextAttitudes []quaternion) {
	w, torque := spins[it.X], torques[it.X]
	w = point{
		w.X + dt*(torque.X+(iy-iz)*w.Y*w.Z)/ix,
		w.Y + dt*(torque.Y+(iz-ix)*w.Z*w.X)/iy,
		w.Z + dt*(torque.Z+(ix-iy)*w.X*w.Y)/iz,
	}
	nextSpins[it.X] = w
	nextAttitudes[it.X] = attitudes[it.X].times(quaternion{1, w.X * dt / 2, w.Y * dt / 2, w.Z * dt / 2}).normalised()
}

type atom struct{ X, Y, Z float32 }

// rdf counts the pairs of a solute atom and a solvent atom by distance, for their radial distribution function.
// The box is periodic, and the bins reach to half its side.
//
//volley:kernel
func rdf(it volley.Item, solvents, bins int, box float32, solute, solvent []atom, counts []int64) {
	a, binWidth := solute[it.X], box/2/float32(bins)
	for _, b := range solvent[:solvents] {
		dx, dy, dz := nearestImage(b.X-a.X, box), nearestImage(b.Y-a.Y, box), nearestImage(b.Z-a.Z, box)
		r := float32(math.Sqrt(float64(dx*dx + dy*dy + dz*dz)))
		if bin := int(r / binWidth); bin < bins {
			counts[bin]++
		}
	}
}

func nearestImage(d, box float32) float32 { return d - box*float32(math.Round(float64(d/box))) }

type (
	wavevector  struct{ X, Y, Z float64 }
	pointCharge struct{ X, Y, Z, Charge float64 }
	factor      struct{ Real, Imaginary float64 }
)

// ewald is the structure factor of the ions at each wavevector, for the reciprocal part of Ewald's sum.
//
//volley:kernel
func ewald(it volley.Item, count int, ions []pointCharge, waves []wavevector, factors []factor) {
	k := waves[it.X]
	var sum factor
	for _, a := range ions[:count] {
		sin, cos := math.Sincos(k.X*a.X + k.Y*a.Y + k.Z*a.Z)
		sum.Real += a.Charge * cos
		sum.Imaginary += a.Charge * sin
	}
	factors[it.X] = sum
}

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

type pair struct{ X, Y float32 }

func (a pair) plus(b pair) pair     { return pair{a.X + b.X, a.Y + b.Y} }
func (a pair) times(s float32) pair { return pair{a.X * s, a.Y * s} }

// tracers moves each drifting particle one Runge-Kutta step through a current, which is known at n by n points.
//
//volley:kernel
func tracers(it volley.Item, n int, dt float32, current, before, after []pair) {
	at := before[it.X]
	k1 := velocityAt(current, n, at)
	k2 := velocityAt(current, n, at.plus(k1.times(dt/2)))
	k3 := velocityAt(current, n, at.plus(k2.times(dt/2)))
	k4 := velocityAt(current, n, at.plus(k3.times(dt)))
	after[it.X] = at.plus(k1.plus(k2.times(2)).plus(k3.times(2)).plus(k4).times(dt / 6))
}

// velocityAt interpolates between four points. Outside the grid it takes the nearest edge.
func velocityAt(current []pair, n int, at pair) pair {
	x, y := min(max(at.X, 0), float32(n-1)), min(max(at.Y, 0), float32(n-1))
	column, row := min(int(x), n-2), min(int(y), n-2)
	fx, fy := x-float32(column), y-float32(row)
	i := row*n + column
	south := current[i].times(1 - fx).plus(current[i+1].times(fx))
	north := current[i+n].times(1 - fx).plus(current[i+n+1].times(fx))
	return south.times(1 - fy).plus(north.times(fy))
}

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

type grain struct {
	Position, Velocity vector
	Radius             float64
}

type grainPair struct{ A, B int32 }

// contacts is the force on the first grain of each pair, as in the discrete element method: Hertz's damped repulsion,
// and a drag against sliding, up to Coulomb's limit. Grains that do not touch give zero.
//
//volley:kernel
func contacts(it volley.Item, stiffness, damping, drag, friction float64, grains []grain, pairs []grainPair, forces []vector) {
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

type weighedAtom struct {
	Position [3]float32
	Mass     float32
}

// gyration is each molecule's radius of gyration: the root of the mean squared distance of its mass from its centre.
//
//volley:kernel
func gyration(it volley.Item, offsets []int32, atoms []weighedAtom, radii []float32) {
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
