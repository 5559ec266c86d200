package wide

import (
	"math"
	"math/bits"
)

// A Link is the cost of sending in one direction between two nodes.
type Link struct {
	Latency float64 // one way
	PerByte float64
}

// Busy returns how long the sender is occupied by a message.
func (l Link) Busy(bytes int) float64 { return float64(bytes) * l.PerByte }

// Time returns how long a message takes to arrive.
func (l Link) Time(bytes int) float64 { return l.Latency + l.Busy(bytes) }

// Costs holds the link from u to v at [u][v].
type Costs [][]Link

// NewCosts returns the costs among n nodes that the function gives for u != v.
func NewCosts(n int, link func(u, v int) Link) Costs {
	c := make(Costs, n)
	for u := range c {
		c[u] = make([]Link, n)
		for v := range c {
			if u != v {
				c[u][v] = link(u, v)
			}
		}
	}
	return c
}

// An Edge is a link of a tree, with the cost that the planner assumed.
type Edge struct {
	From, To int
	Link
}

// A Tree lists its edges so that a node receives before it sends, and serves its
// children in the order given.
type Tree []Edge

// A Planner grows a tree that carries a message from root to every node. Where it
// has a choice, it keeps clear of the edges of avoid.
type Planner func(c Costs, root, bytes int, avoid Tree) Tree

// Binomial is the tree of MPI libraries. It looks at no costs, and avoids nothing.
func Binomial(c Costs, root, _ int, _ Tree) Tree {
	n := len(c)
	var tree Tree
	for stride := 1 << bits.Len(uint(n-1)) >> 1; stride > 0; stride >>= 1 {
		for i := 0; i+stride < n; i += 2 * stride {
			u, v := (root+i)%n, (root+i+stride)%n
			tree = append(tree, Edge{u, v, c[u][v]})
		}
	}
	return tree
}

// FEF adds the fastest edge first, however busy its sender is.
func FEF(c Costs, root, bytes int, avoid Tree) Tree {
	return grow(c, root, avoid, func(e Edge) float64 { return e.Time(bytes) }, func(Edge) {})
}

// ECEF adds the edge that would complete earliest.
func ECEF(c Costs, root, bytes int, avoid Tree) Tree {
	free := make([]float64, len(c))
	return grow(c, root, avoid,
		func(e Edge) float64 { return free[e.From] + e.Time(bytes) },
		func(e Edge) {
			free[e.From] += e.Busy(bytes)
			free[e.To] = free[e.From] + e.Latency
		})
}

// LoadTree returns the planner for a message that is pipelined in chunks. A node
// then sends while it receives, so its depth counts for one chunk, and only the
// load that its children put on it counts for the whole message.
func LoadTree(chunk int) Planner {
	return func(c Costs, root, bytes int, avoid Tree) Tree {
		load, depth := make([]float64, len(c)), make([]float64, len(c))
		return grow(c, root, avoid,
			func(e Edge) float64 { return load[e.From] + depth[e.From] + e.Time(bytes) },
			func(e Edge) {
				load[e.From] += e.Busy(bytes)
				depth[e.To] = depth[e.From] + e.Time(chunk)
			})
	}
}

// grow adds, until the tree is whole, the edge out of it with the least overlap
// with avoid and then the lowest score. Ties go to the lowest sender and receiver.
func grow(c Costs, root int, avoid Tree, score func(Edge) float64, added func(Edge)) Tree {
	avoided := avoid.parents(len(c))
	member := make([]bool, len(c))
	member[root] = true
	tree := make(Tree, 0, len(c)-1)
	for range len(c) - 1 {
		var best Edge
		leastOverlap, lowest := math.MaxInt, 0.0
		for u := range c {
			if !member[u] {
				continue
			}
			for v, link := range c[u] {
				if member[v] {
					continue
				}
				e := Edge{u, v, link}
				o, s := overlap(avoided, u, v), score(e)
				if o < leastOverlap || o == leastOverlap && s < lowest {
					best, leastOverlap, lowest = e, o, s
				}
			}
		}
		member[best.To] = true
		tree = append(tree, best)
		added(best)
	}
	return tree
}

// overlap ranks an edge against a tree. One that runs against the tree's edge is
// better than the same edge again, since it still gives its receiver a second source.
func overlap(parent []int, u, v int) int {
	switch {
	case parent[v] == u:
		return 2
	case parent[u] == v:
		return 1
	}
	return 0
}

// None stands for no node.
const None = -1

func (t Tree) parents(n int) []int {
	parent := make([]int, n)
	for v := range parent {
		parent[v] = None
	}
	for _, e := range t {
		parent[e.To] = e.From
	}
	return parent
}
