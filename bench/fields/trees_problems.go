package fields

import (
	p "github.com/volley-hpc/volley/bench/problem"
	"github.com/volley-hpc/volley/bench/workload"
)

var treeProblems = []p.Problem{
	p.New("trees", "forest", 512, 12_000, func(n int) p.Job {
		const features, trees, depth = 32, 100, 7
		roots, nodes := randomTrees(trees, features, depth)
		return p.Launch(forestKernel, p.Over(n), p.Value(features), p.Value(trees), p.In(roots), p.In(nodes), p.Between(5, n*features, 0, 1), p.Floats(n))
	}),
}

// randomTrees returns trees whose leaves lie from 3 splits down to the given depth.
func randomTrees(trees int, features uint32, depth int) (roots []int32, nodes []node) {
	var grow func(level int) int32
	grow = func(level int) int32 {
		i := len(nodes)
		nodes = append(nodes, node{Feature: -1, Value: float32(between(1, i, -0.1, 0.1))})
		if level < 3 || level < depth && workload.Unit(2, i) < 0.8 {
			left, right := grow(level+1), grow(level+1)
			nodes[i] = node{int32(workload.Hash(3, i) % features), float32(between(4, i, 0.1, 0.9)), left, right}
		}
		return int32(i)
	}
	for range trees {
		roots = append(roots, grow(0))
	}
	return roots, nodes
}
