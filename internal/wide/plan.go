package wide

import (
	"errors"
	"fmt"
)

// The two trees of a plan.
const (
	First = iota
	Second
)

// MaxChunks is the most that one plan carries.
const MaxChunks = 1 << 14

// A Plan is one broadcast: its trees, and when each node should have each chunk.
// It is not changed once made.
type Plan struct {
	Root  int
	Bytes int
	Chunk int     // at least Bytes if the message travels whole
	Trees [2]Tree // the second may be empty

	roles  []role
	period float64 // between chunks, set by the busiest sender
}

// A role is one node's part in a plan.
type role struct {
	inbound  [2]Edge    // From is None where a tree gives no parent, or the same one again
	children []Edge     // of the first tree, then of the second
	firsts   int        // how many of the children are of the first tree
	reach    [2]float64 // latency from the root along each tree
	hops     int        // from the root, in the first tree
	load     float64    // time to send one chunk to all children in the first tree
	due      float64    // when the first chunk should arrive
}

// Single plans a broadcast along one tree.
func Single(planner Planner, c Costs, root, bytes, chunk int) *Plan {
	return newPlan(len(c), root, bytes, chunk, [2]Tree{planner(c, root, bytes, nil)})
}

// TTCC plans a broadcast with a second tree in reserve: two ECEF trees if the
// message fits in a chunk, and otherwise two load trees.
func TTCC(c Costs, root, bytes, chunk int) *Plan {
	planner := ECEF
	if bytes > chunk {
		planner = LoadTree(chunk)
	}
	first := planner(c, root, bytes, nil)
	return newPlan(len(c), root, bytes, chunk, [2]Tree{first, planner(c, root, bytes, first)})
}

// Assemble checks the parts of a plan that was made elsewhere, and rebuilds it.
func Assemble(root, bytes, chunk int, trees [2]Tree) (*Plan, error) {
	n := len(trees[First]) + 1
	if root < 0 || root >= n || bytes < 0 || chunk < 1 || (bytes-1)/chunk >= MaxChunks {
		return nil, fmt.Errorf("no plan has root %d of %d nodes and %d bytes in chunks of %d", root, n, bytes, chunk)
	}
	for _, tree := range trees {
		if len(tree) > 0 && !tree.spans(n, root) {
			return nil, errors.New("a plan's edges do not form a tree")
		}
	}
	return newPlan(n, root, bytes, chunk, trees), nil
}

func (t Tree) spans(n, root int) bool {
	member := make([]bool, n)
	member[root] = true
	for _, e := range t {
		inRange := min(e.From, e.To) >= 0 && max(e.From, e.To) < n
		if !inRange || !member[e.From] || member[e.To] || !(e.Latency >= 0 && e.PerByte >= 0) {
			return false
		}
		member[e.To] = true
	}
	return len(t) == n-1
}

func newPlan(n, root, bytes, chunk int, trees [2]Tree) *Plan {
	p := &Plan{Root: root, Bytes: bytes, Chunk: chunk, Trees: trees, roles: make([]role, n)}
	for v := range p.roles {
		p.roles[v].inbound = [2]Edge{{From: None}, {From: None}}
	}
	for which, tree := range trees {
		for _, e := range tree {
			from, to := &p.roles[e.From], &p.roles[e.To]
			to.reach[which] = from.reach[which] + e.Latency
			if to.inbound[First].From != e.From {
				to.inbound[which] = e
				from.children = append(from.children, e)
			}
		}
	}
	p.schedule()
	return p
}

// schedule works out when the first tree should deliver.
func (p *Plan) schedule() {
	for _, e := range p.Trees[First] {
		from, to := &p.roles[e.From], &p.roles[e.To]
		from.firsts++
		from.load += e.Busy(p.Size(0))
		to.hops = from.hops + 1
		to.due = from.due + from.load + e.Latency
		p.period = max(p.period, from.load)
	}
	if p.Whole() {
		return
	}
	for _, e := range p.Trees[First] {
		p.roles[e.To].due = p.roles[e.From].due + p.period + e.Latency
	}
}

// Nodes returns how many nodes take part.
func (p *Plan) Nodes() int { return len(p.roles) }

// Whole reports whether the message travels in one piece.
func (p *Plan) Whole() bool { return p.Bytes <= p.Chunk }

// Chunks returns the number of chunks, which is at least one.
func (p *Plan) Chunks() int { return max(p.Bytes-1, 0)/p.Chunk + 1 }

// Size returns the length of a chunk.
func (p *Plan) Size(chunk int) int { return min(p.Chunk, p.Bytes-chunk*p.Chunk) }

// Inbound returns the edges into a node, by tree. From is None where there is none.
func (p *Plan) Inbound(node int) [2]Edge { return p.roles[node].inbound }

// Outbound returns the edges out of a node: those of the first tree, then the second's.
func (p *Plan) Outbound(node int) []Edge { return p.roles[node].children }

// Reach returns the latency from the root to a node along one tree.
func (p *Plan) Reach(node, tree int) float64 { return p.roles[node].reach[tree] }

// Rivalry returns the time per byte that a node's parent in one tree is expected
// to spend on its other children.
func (p *Plan) Rivalry(node, tree int) float64 {
	parent := p.roles[p.roles[node].inbound[tree].From]
	perByte := 0.0
	for _, e := range parent.children[:parent.firsts] {
		if e.To != node {
			perByte += e.PerByte
		}
	}
	return perByte
}

// Time returns when the last node should have the whole message.
func (p *Plan) Time() float64 {
	last := 0.0
	for _, r := range p.roles {
		last = max(last, r.due)
	}
	return last + float64(p.Chunks()-1)*p.period
}
