package fields

import (
	p "github.com/volley-hpc/volley/bench/problem"
	"github.com/volley-hpc/volley/bench/workload"
)

var trackingProblems = []p.Problem{
	p.New("tracking", "kalman", 4096, 1_000_000, func(n int) p.Job {
		tracks := workload.Fill(n, trackOf)
		sightings := workload.Fill(n, func(i int) [2]float32 {
			return [2]float32{tracks[i].State[0] + float32(between(3, i, -1, 1)), tracks[i].State[1] + float32(between(4, i, -1, 1))}
		})
		return p.Launch(kalmanKernel, p.Over(n), p.Value[float32](0.1), p.Value[float32](0.05), p.Value[float32](0.25),
			p.In(sightings), p.In(tracks), p.Exact[track](n).Within(1e-5))
	}),
}

// trackOf returns a track whose covariance is symmetric and positive definite.
func trackOf(i int) (t track) {
	var root matrix
	for r := range root {
		t.State[r] = float32(between(1, 4*i+r, -5, 5))
		for c := range root[r] {
			root[r][c] = float32(between(2, 16*i+4*r+c, -0.3, 0.3))
		}
		root[r][r]++
	}
	t.Covariance = root.times(root.transposed())
	return t
}
