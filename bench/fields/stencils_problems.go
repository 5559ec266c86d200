package fields

import (
	"math"

	p "github.com/volley-hpc/volley/bench/problem"
	"github.com/volley-hpc/volley/bench/workload"
)

var stencilProblems = []p.Problem{
	p.New("stencils", "jacobi", 50, 250, func(n int) p.Job {
		return p.Launch(jacobiKernel, p.Over(n, n, n), p.Value(n), p.Between(1, n*n*n, 0, 1), p.Floats(n*n*n))
	}),
	p.New("stencils", "life", 600, 4000, func(n int) p.Job {
		cells := workload.Fill(n*n, func(i int) uint8 { return uint8(workload.Hash(1, i) & 1) })
		return p.Launch(lifeKernel, p.Over(n, n), p.Value(n), p.In(cells), p.Exact[uint8](n*n))
	}),
	p.New("stencils", "wave", 250, 2500, func(n int) p.Job {
		cells := (n + 4) * (n + 4)
		return p.Launch(waveKernel, p.Over(n, n), p.Value(n), p.Between(1, cells, 0.1, 0.2), p.Between(2, cells, -1, 1), p.Between(3, cells, -1, 1), p.Floats(cells))
	}),
	p.New("stencils", "grayscott", 256, 2500, func(n int) p.Job {
		return p.Launch(grayScottKernel, p.Over(n, n), p.Value(n), p.Value[float32](0.035), p.Value[float32](0.065),
			p.Between(1, n*n, 0, 1), p.Between(2, n*n, 0, 0.5), p.Floats(n*n), p.Floats(n*n))
	}),
	p.New("stencils", "boltzmann", 112, 1200, func(n int) p.Job {
		w := n + 2
		discs := workload.Fill(w*w, func(i int) bool { return math.Hypot(float64(i%w%50-25), float64(i/w%50-25)) < 9 })
		now := workload.Fill(9*w*w, func(i int) float32 { return directions[i/(w*w)].Weight * (0.9 + 0.2*workload.Unit(1, i)) })
		return p.Launch(boltzmannKernel, p.Over(n, n), p.Value(n), p.Value[float32](1.7), p.In(discs), p.In(now), p.Floats(len(now)))
	}),
	p.New("stencils", "redblack", 200, 3000, func(n int) p.Job {
		grid := func(stream uint32) []float64 {
			return workload.Fill((n+2)*(n+2), func(i int) float64 { return float64(workload.Unit(stream, i)) })
		}
		return p.Launch(redBlackKernel, p.Over(n/2, n), p.Value(n), p.Value(1), p.Value(1.8), p.In(grid(1)), p.Out(grid(2)).Within(1e-13))
	}),
	p.New("stencils", "shallowwater", 160, 2400, func(n int) p.Job {
		cells := (n + 2) * (n + 2)
		return p.Launch(shallowWaterKernel, p.Over(n, n), p.Value(n), p.Value[float32](0.1),
			p.Between(1, cells, 1, 2), p.Between(2, cells, -1, 1), p.Between(3, cells, -1, 1), p.Floats(cells), p.Floats(cells), p.Floats(cells))
	}),
	p.New("stencils", "weno", 1<<14, 6_000_000, func(n int) p.Job {
		u := workload.Fill(n+5, func(i int) float64 { return math.Sin(float64(i)/20) + float64(i/500%2) + between(1, i, 0, 0.01) })
		return p.Launch(wenoKernel, p.Over(n), p.Value(0.4), p.In(u), p.Exact[float64](n).Within(1e-11))
	}),
	p.New("stencils", "eikonal", 300, 3200, func(n int) p.Job {
		w := n + 2
		times := workload.Fill(w*w, func(i int) float32 { return float32(math.Hypot(float64(i%w), float64(i/w)) + between(1, i, 0, 2)) })
		return p.Launch(eikonalKernel, p.Over(n, n), p.Value(n), p.Between(2, w*w, 0.5, 1.5), p.In(times), p.Floats(w*w))
	}),
	p.New("stencils", "fdtd", 36, 180, func(n int) p.Job {
		points := (n + 1) * (n + 1) * (n + 1)
		electric := func(stream uint32) p.Arg { return p.Between(stream, points, -1, 1) }
		magnetic := func(stream uint32) p.Arg {
			return p.Out(workload.Fill(points, func(i int) float32 { return float32(between(stream, i, -1, 1)) })).Within(1e-5)
		}
		return p.Launch(fdtdKernel, p.Over(n, n, n), p.Value(n), p.Value[float32](0.57),
			electric(1), electric(2), electric(3), magnetic(4), magnetic(5), magnetic(6))
	}),
	p.New("stencils", "coarsen", 31, 127, func(n int) p.Job {
		side := 2*n + 1
		fine := workload.Fill(side*side*side, func(i int) float64 { return between(1, i, -1, 1) })
		return p.Launch(coarsenKernel, p.Over(n, n, n), p.Value(n), p.In(fine), p.Exact[float64](n*n*n).Within(1e-13))
	}),
	p.New("stencils", "cahnhilliard", 200, 2500, func(n int) p.Job {
		now := workload.Fill((n+4)*(n+4), func(i int) float64 { return between(1, i, -1, 1) })
		return p.Launch(cahnHilliardKernel, p.Over(n, n), p.Value(n), p.Value(0.01), p.Value(0.5), p.In(now), p.Exact[float64](len(now)).Within(1e-13))
	}),
	p.New("stencils", "arakawa", 160, 2500, func(n int) p.Job {
		field := func(stream uint32) p.Arg {
			return p.In(workload.Fill(n*n, func(i int) float64 { return between(stream, i, -1, 1) }))
		}
		return p.Launch(arakawaKernel, p.Over(n, n), p.Value(n), p.Value(0.1), field(1), field(2), p.Exact[float64](n*n).Within(1e-12))
	}),
	p.New("stencils", "smagorinsky", 24, 160, func(n int) p.Job {
		velocity := func(stream uint32) p.Arg {
			return p.In(workload.Fill((n+2)*(n+2)*(n+2), func(i int) float64 { return between(stream, i, -10, 10) }))
		}
		return p.Launch(smagorinskyKernel, p.Over(n, n, n), p.Value(n), p.Value(0.3), velocity(1), velocity(2), velocity(3), p.Exact[float64](n*n*n).Within(1e-13))
	}),
	p.New("stencils", "muscl", 128, 2000, func(n int) p.Job {
		row := n + 4
		wave := func(at int) float64 { return math.Sin(4 * math.Pi * float64(at) / float64(n)) }
		u := workload.Fill(row*row, func(i int) float64 { return wave(i / row) })
		v := workload.Fill(row*row, func(i int) float64 { return wave(i % row) })
		q := workload.Fill(row*row, func(i int) float64 { return between(1, i, 0, 1) })
		return p.Launch(musclKernel, p.Over(n, n), p.Value(n), p.Value(0.2), p.In(u), p.In(v), p.In(q), p.Exact[float64](n*n).Within(1e-14))
	}),
	p.New("stencils", "darcy", 128, 2000, func(n int) p.Job {
		return p.Launch(darcyKernel, p.Over(n, n), p.Value(n), p.Value(0.1), p.In(doubles(1, n*n, 0.01, 2)), p.In(doubles(2, n*n, 0, 0.01)),
			p.In(doubles(3, n*n, 10, 12)), p.Exact[float64](n*n).Within(1e-14))
	}),
	p.New("stencils", "drainage", 256, 5000, func(n int) p.Job {
		// Elevations are so coarse that no diagonal slope is within rounding of a straight one.
		elevation := workload.Fill(n*n, func(i int) float32 {
			hills := 300 * math.Sin(float64(i%n)/17) * math.Cos(float64(i/n)/23)
			return float32(math.Round(hills+between(1, i, 1000, 1030))) / 4
		})
		return p.Launch(drainageKernel, p.Over(n, n), p.Value(n), p.Value(n), p.In(elevation), p.Exact[uint8](n*n))
	}),
	p.New("stencils", "ising", 256, 5000, func(n int) p.Job {
		// The random numbers are so coarse that none is within rounding of the chance of a flip.
		random := workload.Fill(n*n, func(i int) float32 { return float32(workload.Hash(1, i)>>20) / 4096 })
		spins := workload.Fill(n*n, func(i int) int8 {
			if math.Sin(float64(i%n)/7)*math.Cos(float64(i/n)/9) < between(2, i, -0.6, 0.6) {
				return -1
			}
			return 1
		})
		return p.Launch(isingKernel, p.Over(n, n), p.Value(n), p.Value(1), p.Value[float32](0.44), p.In(random), p.In(spins), p.Exact[int8](n*n))
	}),
}
