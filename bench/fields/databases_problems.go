package fields

import (
	p "github.com/volley-hpc/volley/bench/problem"
	"github.com/volley-hpc/volley/bench/workload"
)

var databaseProblems = []p.Problem{
	p.New("databases", "revenue", 1<<15, 6_000_000, func(n int) p.Job {
		shipped := workload.Fill(n, func(i int) int32 { return int32(workload.Hash(1, i) % (7 * 365)) })
		discounts := workload.Fill(n, func(i int) float64 { return float64(workload.Hash(2, i)%11) / 100 })
		quantities := workload.Fill(n, func(i int) float64 { return float64(1 + workload.Hash(3, i)%50) })
		prices := workload.Fill(n, func(i int) float64 { return quantities[i] * between(4, i, 900, 2100) })
		return p.Launch(revenueKernel, p.Over(n), p.Value(2*365), p.Value(3*365),
			p.In(shipped), p.In(discounts), p.In(quantities), p.In(prices), p.Result[float64]().Within(1e-11))
	}),
}
