package programs

import (
	"context"

	"github.com/volley-hpc/volley"
)

// A Graph lists the targets of node n's edges in Edges[Start[n]:Start[n+1]].
type Graph struct{ Start, Edges []int32 }

// Unreached is the distance of a node that no path leads to.
const Unreached = -1

// Bfs returns the least number of edges from the source to each node.
func Bfs(ctx context.Context, d volley.Device, g Graph, source int) ([]int32, error) {
	n := len(g.Start) - 1
	distance, touched := make([]int32, n), make([]bool, n)
	for i := range distance {
		distance[i] = Unreached
	}
	distance[source] = 0
	nodes := volley.Over(n).On(d)
	for level := int32(0); ; level++ {
		if err := expandKernel.Run(ctx, nodes, g, level, distance, touched); err != nil {
			return nil, err
		}
		if found, err := admitKernel.Run(ctx, nodes, level+1, touched, distance); err != nil || found == 0 {
			return distance, err
		}
	}
}

// Several items may mark one node, all with the same value.
//
//volley:kernel
func expand(it volley.Item, g Graph, level int32, distance []int32, touched []bool) {
	if distance[it.X] != level {
		return
	}
	for _, target := range g.Edges[g.Start[it.X]:g.Start[it.X+1]] {
		touched[target] = true
	}
}

//volley:kernel reduce=sum
func admit(it volley.Item, level int32, touched []bool, distance []int32) int32 {
	if !touched[it.X] || distance[it.X] != Unreached {
		return 0
	}
	distance[it.X] = level
	return 1
}
