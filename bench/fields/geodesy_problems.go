package fields

import (
	p "github.com/volley-hpc/volley/bench/problem"
	"github.com/volley-hpc/volley/bench/workload"
)

var geodesyProblems = []p.Problem{
	p.New("geodesy", "geodetic", 1<<13, 2_000_000, func(n int) p.Job {
		positions := workload.Fill(n, func(i int) vector { return unit(inCube(1, i)).times(between(2, i, 6.36e6, 6.4e6)) })
		return p.Launch(geodeticKernel, p.Over(n), p.In(positions),
			p.Exact[float64](n).Within(1e-12), p.Exact[float64](n).Within(1e-12), p.Exact[float64](n).Within(1e-7))
	}),
}
