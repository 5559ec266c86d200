package fields

import (
	"math"

	p "github.com/volley-hpc/volley/bench/problem"
	"github.com/volley-hpc/volley/bench/workload"
)

var geometryProblems = []p.Problem{
	p.New("geometry", "geofence", 1<<14, 4_000_000, func(n int) p.Job {
		const corners = 24
		polygon := workload.Fill(corners, func(i int) position {
			sin, cos := math.Sincos(2 * math.Pi * float64(i) / corners)
			radius := between(1, i, 0.5, 1)
			return position{radius * cos, radius * sin}
		})
		points := workload.Fill(n, func(i int) position { return position{between(2, i, -1, 1), between(3, i, -1, 1)} })
		return p.Launch(geofenceKernel, p.Over(n), p.Value(corners), p.In(polygon), p.In(points), p.Exact[bool](n))
	}),
}
