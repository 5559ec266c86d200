package programs

import (
	"context"
	"slices"
	"sync/atomic"

	"github.com/volley-hpc/volley"
)

// A Graph lists the targets of node n's edges in Edges[Start[n]:Start[n+1]].
type Graph struct{ Start, Edges []int32 }

// Unreached is the distance of a node that no path leads to.
const Unreached = -1

// Bfs returns the least number of edges from the source to each node.
func Bfs(ctx context.Context, d volley.Device, g Graph, source int) ([]int32, error) {
	n := len(g.Start) - 1
	distance, touched := slices.Repeat([]int32{Unreached}, n), make([]uint8, n)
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

// Several items may mark one node, so the mark is an accumulation.
//
//volley:kernel
func expand(it volley.Item, g Graph, level int32, distance []int32, touched []uint8) {
	if distance[it.X] != level {
		return
	}
	for _, target := range g.Edges[g.Start[it.X]:g.Start[it.X+1]] {
		touched[target] |= 1
	}
}

//volley:kernel reduce=sum
func admit(it volley.Item, level int32, touched []uint8, distance []int32) int32 {
	if touched[it.X] == 0 || distance[it.X] != Unreached {
		return 0
	}
	distance[it.X] = level
	return 1
}

// BfsQueued is Bfs with an item for each node of the frontier alone.
func BfsQueued(ctx context.Context, d volley.Device, g Graph, source int) ([]int32, error) {
	n := len(g.Start) - 1
	distance, frontier, next := slices.Repeat([]int32{Unreached}, n), make([]int32, n), make([]int32, n)
	distance[source], frontier[0] = 0, int32(source)
	for level, count := int32(1), []int32{1}; count[0] > 0; level++ {
		nodes := volley.Over(int(count[0])).On(d)
		count[0] = 0
		if err := claimKernel.Run(ctx, nodes, g, level, frontier, distance, next, count); err != nil {
			return nil, err
		}
		frontier, next = next, frontier
	}
	return distance, nil
}

//volley:kernel
func claim(it volley.Item, g Graph, level int32, frontier, distance, next, count []int32) {
	node := frontier[it.X]
	for _, target := range g.Edges[g.Start[node]:g.Start[node+1]] {
		if atomic.LoadInt32(&distance[target]) == Unreached && atomic.CompareAndSwapInt32(&distance[target], Unreached, level) {
			next[atomic.AddInt32(&count[0], 1)-1] = target
		}
	}
}
