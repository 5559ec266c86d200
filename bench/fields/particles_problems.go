package fields

import (
	"math"

	p "github.com/volley-hpc/volley/bench/problem"
	"github.com/volley-hpc/volley/bench/workload"
)

var particleProblems = []p.Problem{
	p.New("particles", "particles", 1<<15, 1<<22, func(n int) p.Job {
		all := workload.Fill(n, func(i int) particle { return particle{coarsePoint(1, i), coarsePoint(2, i)} })
		return p.Launch(particlesKernel, p.Over(n), p.Value[float32](1.0/32), p.Out(all))
	}),
	p.New("particles", "forces", 2000, 400_000, func(n int) p.Job {
		const each = 32
		neighbours := workload.Fill(n*each, func(i int) int32 { return int32((i/each + int(workload.Hash(2, i)%1024)) % n) })
		return p.Launch(forcesKernel, p.Over(n), p.Value(each), points(1, n), p.In(neighbours), p.Exact[point](n).Within(1e-5))
	}),
	p.New("particles", "deposit", 50, 500, func(n int) p.Job {
		all := workload.Fill(16*n*n, func(i int) chargedParticle {
			return chargedParticle{between(1, i, 0, float64(n)), between(2, i, 0, float64(n)), between(3, i, -1, 1)}
		})
		return p.Launch(depositKernel, p.Over(len(all)), p.Value(n), p.In(all), p.Sums(make([]float64, (n+1)*(n+1))).Within(1e-12))
	}),
	p.New("particles", "boris", 16, 250, func(n int) p.Job {
		fields := workload.Fill((n+1)*(n+1), func(i int) field { return field{vectorBetween(1, i, -1, 1), vectorBetween(2, i, -1, 1)} })
		ions := workload.Fill(16*n*n, func(i int) ion { return ion{vectorBetween(3, i, 0, float64(n)), vectorBetween(4, i, -1, 1)} })
		return p.Launch(borisKernel, p.Over(len(ions)), p.Value(n), p.Value(0.1), p.In(fields), p.In(ions), p.Exact[ion](len(ions)).Within(1e-12))
	}),
	p.New("particles", "sph", 7, 28, func(n int) p.Job {
		starts, particles := fluid(n)
		return p.Launch(sphKernel, p.Over(len(particles)), p.Value(n), p.Value[float32](315/(64*math.Pi)), p.In(starts), p.In(particles),
			p.Floats(len(particles)))
	}),
	p.New("particles_svml", "kepler", 4096, 1_000_000, func(n int) p.Job {
		orbits := workload.Fill(n, func(i int) orbit {
			axis := between(1, i, 1, 5)
			return orbit{axis, between(2, i, 0, 0.8), between(3, i, 0, 2*math.Pi), 2 * math.Pi / math.Pow(axis, 1.5)}
		})
		return p.Launch(keplerKernel, p.Over(n), p.Value(2.5), p.In(orbits), p.Exact[position](n).Within(1e-11))
	}),
	p.New("particles_svml", "dihedrals", 4096, 2_000_000, func(n int) p.Job {
		atoms, chains := polymer(n)
		return p.Launch(dihedralsKernel, p.Over(n), p.In(atoms), p.In(chains), p.Exact[float64](n).Within(1e-9))
	}),
	p.New("particles", "tumble", 1<<14, 2_000_000, func(n int) p.Job {
		attitudes := workload.Fill(n, func(i int) quaternion {
			v := direction(1, i)
			return quaternion{0.1 + workload.Unit(2, i), v.X, v.Y, v.Z}.normalised()
		})
		vectors := func(stream uint32) p.Arg {
			return p.In(workload.Fill(n, func(i int) point { return direction(stream, i) }))
		}
		return p.Launch(tumbleKernel, p.Over(n), p.Value[float32](0.01), p.Value[float32](1.3), p.Value[float32](1.7), p.Value[float32](2.4),
			vectors(3), vectors(4), p.In(attitudes), p.Exact[point](n).Within(1e-5), p.Exact[quaternion](n).Within(1e-5))
	}),
	p.New("particles", "rdf", 256, 8192, func(n int) p.Job {
		const solvents, bins, box = 3000, 128, 32
		return p.Launch(rdfKernel, p.Over(n), p.Value(solvents), p.Value(bins), p.Value[float32](box),
			p.In(atoms(1, n, box)), p.In(atoms(2, solvents, box)), p.Sums(make([]int64, bins)))
	}),
	p.New("particles_svml", "ewald", 256, 8192, func(n int) p.Job {
		const count, box = 1000, 30
		ions := workload.Fill(count, func(i int) pointCharge {
			return pointCharge{between(1, i, 0, box), between(2, i, 0, box), between(3, i, 0, box), float64(1 - i%2*2)}
		})
		waves := workload.Fill(n, func(i int) wavevector {
			const unit = 2 * math.Pi / box
			return wavevector{unit * float64(i%25-12), unit * float64(i/25%25-12), unit * float64(i/625)}
		})
		return p.Launch(ewaldKernel, p.Over(n), p.Value(count), p.In(ions), p.In(waves), p.Exact[factor](n).Within(1e-10))
	}),
	p.New("particles", "boids", 512, 8192, func(n int) p.Job {
		// Places have so few bits that distances are exact, fused or not.
		place := func(stream uint32, i int) float32 { return float32(workload.Hash(stream, i)%2048) / 4 }
		flock := workload.Fill(n, func(i int) boid {
			return boid{place(1, i), place(2, i), float32(between(3, i, -5, 5)), float32(between(4, i, -5, 5))}
		})
		return p.Launch(boidsKernel, p.Over(n), p.Value(n), p.In(flock), p.Exact[boid](n).Within(1e-5))
	}),
	p.New("particles", "barneshut", 1024, 50_000, func(n int) p.Job {
		tree, stars := galaxy(n)
		return p.Launch(barnesHutKernel, p.Over(n), p.Value(len(tree)), p.Value(0.6), p.Value(0.01), p.In(tree), p.In(stars), p.Exact[vector](n).Within(1e-11))
	}),
	p.New("particles", "shake", 2048, 300_000, func(n int) p.Job {
		before := workload.Fill(n, molecule)
		moved := workload.Fill(n, func(i int) (atoms water) {
			for k, atom := range before[i] {
				atoms[k] = atom.plus(inCube(4, 3*i+k).times(0.004))
			}
			return atoms
		})
		return p.Launch(shakeKernel, p.Over(n), p.Value(1e-8), p.In(before), p.In(moved), p.Exact[water](n).Within(1e-8))
	}),
	p.New("particles", "tracers", 1<<13, 3_000_000, func(n int) p.Job {
		const side = 128
		eddies := workload.Fill(side*side, func(i int) pair {
			x, y := float64(i%side)/10, float64(i/side)/10
			return pair{float32(math.Sin(x) * math.Cos(y)), float32(-math.Cos(x) * math.Sin(y))}
		})
		places := workload.Fill(n, func(i int) pair { return pair{workload.Unit(1, i), workload.Unit(2, i)}.times(side - 1) })
		return p.Launch(tracersKernel, p.Over(n), p.Value(side), p.Value[float32](0.5), p.In(eddies), p.In(places), p.Exact[pair](n).Within(1e-5))
	}),
	p.New("particles_svml", "langevin", 1<<12, 1_500_000, func(n int) p.Job {
		const box = 50.0
		return p.Launch(langevinKernel, p.Over(n), p.Value(2027), p.Value(0.01), p.Value(0.5), p.Value(2.5), p.Value(box), p.In(doubles(1, n, 1, 16)),
			p.In(triples(2, n, -10, 10)), p.Out(triples(3, n, -1, 1)).Within(1e-13), p.Out(triples(4, n, 0, box)).Within(1e-13))
	}),
	p.New("particles", "contacts", 16, 100, func(side int) p.Job {
		grains, pairs := heap(side)
		return p.Launch(contactsKernel, p.Over(len(pairs)), p.Value(1000.0), p.Value(20.0), p.Value(4.0), p.Value(0.5),
			p.In(grains), p.In(pairs), p.Exact[vector](len(pairs)).Within(1e-9))
	}),
	p.New("particles", "gyration", 512, 120_000, func(n int) p.Job {
		offsets := offsetsOf(n, func(i int) int { return 20 + int(workload.Hash(1, i)%100) })
		return p.Launch(gyrationKernel, p.Over(n), p.In(offsets), p.In(chains(offsets)), p.Floats(n))
	}),
}

func vectorBetween(stream uint32, i int, least, limit float64) vector {
	return vector{between(stream, 3*i, least, limit), between(stream, 3*i+1, least, limit), between(stream, 3*i+2, least, limit)}
}

// fluid returns 4 to 12 particles for each of n by n by n cells, and where each cell's begin.
func fluid(n int) (starts []int32, particles []point) {
	starts = ragged(1, n*n*n, 4, 12)
	within := func(stream uint32, cell int) float32 {
		return float32(cell) + 0.999*workload.Unit(stream, len(particles))
	}
	for cell, end := range starts[1:] {
		for len(particles) < int(end) {
			particles = append(particles, point{within(2, cell%n), within(3, cell/n%n), within(4, cell/(n*n))})
		}
	}
	return starts, particles
}

// polymer returns a random walk of atoms, and n chains of four that lie near each other, three for each atom.
func polymer(n int) (atoms []vector, chains [][4]int32) {
	atoms = make([]vector, n/3+10)
	for i := 1; i < len(atoms); i++ {
		atoms[i] = atoms[i-1].minus(vector{between(1, i, -1, 1), between(2, i, -1, 1), between(3, i, -1, 1)})
	}
	return atoms, workload.Fill(n, func(i int) (chain [4]int32) {
		chain[0] = int32(i / 3)
		for k := 1; k < len(chain); k++ {
			chain[k] = chain[k-1] + 1 + int32(workload.Hash(4, 4*i+k)%3)
		}
		return chain
	})
}

func direction(stream uint32, i int) point {
	return point{2*workload.Unit(stream, 3*i) - 1, 2*workload.Unit(stream, 3*i+1) - 1, 2*workload.Unit(stream, 3*i+2) - 1}
}

// atoms lie on a grid so coarse that squared distances are exact, fused or not, and each pair has one right bin.
func atoms(stream uint32, n int, box float32) []atom {
	coordinate := func(i int) float32 { return float32(workload.Hash(stream, i)%2048) / 2048 * box }
	return workload.Fill(n, func(i int) atom { return atom{coordinate(3 * i), coordinate(3*i + 1), coordinate(3*i + 2)} })
}

// galaxy returns the octree of n stars that crowd towards the origin, and the stars in the order of its leaves.
func galaxy(n int) (tree []cell, stars []vector) {
	var grow func(inside []vector, corner vector, side float64)
	grow = func(inside []vector, corner vector, side float64) {
		at, count := len(tree), float64(len(inside))
		tree = append(tree, cell{Centre: inside[0], Mass: count / float64(n), Next: int64(at + 1)})
		if len(inside) == 1 {
			stars = append(stars, inside[0])
			return
		}
		half := side / 2
		var sum vector
		var octants [8][]vector
		for _, s := range inside {
			sum = vector{sum.X + s.X, sum.Y + s.Y, sum.Z + s.Z}
			k := int((s.X-corner.X)/half) + 2*int((s.Y-corner.Y)/half) + 4*int((s.Z-corner.Z)/half)
			octants[k] = append(octants[k], s)
		}
		for k, octant := range octants {
			if len(octant) > 0 {
				grow(octant, vector{corner.X + half*float64(k&1), corner.Y + half*float64(k>>1&1), corner.Z + half*float64(k>>2)}, half)
			}
		}
		tree[at].Centre, tree[at].Side, tree[at].Next = vector{sum.X / count, sum.Y / count, sum.Z / count}, side, int64(len(tree))
	}
	grow(workload.Fill(n, func(i int) vector {
		reach := between(1, i, 0.05, 0.95)
		return vector{reach * between(2, i, -1, 1), reach * between(3, i, -1, 1), reach * between(4, i, -1, 1)}
	}), vector{-1, -1, -1}, 2)
	return tree, stars
}

func inCube(stream uint32, i int) vector { return vectorBetween(stream, i, -1, 1) }

func unit(v vector) vector { return v.times(1 / math.Sqrt(v.dot(v))) }

// molecule returns one of the right shape, at a random place and angle.
func molecule(i int) water {
	const halfSpan = 0.1633 / 2
	oxygen, forward, other := inCube(1, i).times(5), unit(inCube(2, i)), inCube(3, i)
	aside := unit(other.minus(forward.times(other.dot(forward)))).times(halfSpan)
	middle := oxygen.plus(forward.times(math.Sqrt(0.1*0.1 - halfSpan*halfSpan)))
	return water{oxygen, middle.plus(aside), middle.minus(aside)}
}

func triples(stream uint32, n int, least, limit float64) [][3]float64 {
	numbers := doubles(stream, 3*n, least, limit)
	return workload.Fill(n, func(i int) [3]float64 { return [3]float64(numbers[3*i:]) })
}

// heap returns grains near the points of a cubic lattice, and the pairs of neighbours, of which about half touch.
func heap(side int) (grains []grain, pairs []grainPair) {
	random := func(stream uint32, i int, reach float64) vector {
		return vector{between(stream, 3*i, -reach, reach), between(stream, 3*i+1, -reach, reach), between(stream, 3*i+2, -reach, reach)}
	}
	for i := range side * side * side {
		site := vector{float64(i % side), float64(i / side % side), float64(i / side / side)}
		grains = append(grains, grain{site.minus(random(1, i, 0.05)), random(2, i, 1), between(3, i, 0.45, 0.55)})
		for _, step := range []int{1, side, side * side} {
			if i/step%side < side-1 {
				pairs = append(pairs, grainPair{int32(i), int32(i + step)})
			}
		}
	}
	return grains, pairs
}

// chains returns molecules that are random walks. Spare atoms follow the last, for the peers.
func chains(offsets []int32) (atoms []weighedAtom) {
	masses := []float32{1.008, 1.008, 12.011, 12.011, 14.007, 15.999}
	for m, end := range offsets[1:] {
		var a weighedAtom
		for axis := range a.Position {
			a.Position[axis] = float32(between(2, 3*m+axis, 0, 50))
		}
		for i := len(atoms); i < int(end); i++ {
			for axis := range a.Position {
				a.Position[axis] += float32(between(3, 3*i+axis, -1.5, 1.5))
			}
			a.Mass = masses[workload.Hash(4, i)%6]
			atoms = append(atoms, a)
		}
	}
	return append(atoms, make([]weighedAtom, 64)...)
}
