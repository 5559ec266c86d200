package fields

import (
	"math"

	p "github.com/volley-hpc/volley/bench/problem"
	"github.com/volley-hpc/volley/bench/workload"
)

var tomographyProblems = []p.Problem{
	p.New("tomography", "backproject", 96, 512, func(n int) p.Job {
		const spare = 128 // for the ISPC peer, which reads past a row
		angles, bins := n, n*3/2
		wave := func(f func(float64) float64) p.Arg {
			return p.In(workload.Fill(angles, func(a int) float32 { return float32(f(math.Pi * float64(a) / float64(angles))) }))
		}
		return p.Launch(backprojectKernel, p.Over(n, n), p.Value(n), p.Value(angles), p.Value(bins), wave(math.Cos), wave(math.Sin),
			p.Between(1, angles*bins+spare, -1, 1), p.Exact[float32](n*n).Within(1e-4))
	}),
}
