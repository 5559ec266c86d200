package fields

import (
	"math"

	p "github.com/volley-hpc/volley/bench/problem"
	"github.com/volley-hpc/volley/bench/workload"
)

var graphProblems = []p.Problem{
	p.New("graphs", "pagerank", 1<<13, 1<<21, func(n int) p.Job {
		offsets, sources, links := web(n)
		return p.Launch(pageRankKernel, p.Over(n), p.Value[float32](0.85), p.In(offsets), p.In(sources), p.In(links), p.Between(5, n, 0.2, 1.8), p.Floats(n))
	}),
}

// web returns a graph in which most pages have few links to them, and a few have hundreds. Three links in four are from pages nearby.
func web(n int) (offsets, sources, links []int32) {
	offsets = offsetsOf(n, func(i int) int { return int(4 / math.Pow(between(1, i, 0.0005, 1), 0.65)) })
	sources, links = make([]int32, offsets[n]), make([]int32, n)
	for page := range n {
		for e := int(offsets[page]); e < int(offsets[page+1]); e++ {
			source := int(workload.Hash(2, e) % uint32(n))
			if workload.Hash(3, e)%4 != 0 {
				source = (page + source%1000) % n
			}
			sources[e] = int32(source)
			links[source]++
		}
	}
	return offsets, sources, links
}
