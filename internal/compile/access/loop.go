package access

import (
	"slices"

	"github.com/volley-hpc/volley/driver/footprint"
	"github.com/volley-hpc/volley/internal/compile/ir"
)

// A loop is a Loop whose parameters an index or a guard refers to.
type loop struct {
	node   *ir.Node
	trips  *term
	inside map[*ir.Node]bool // values that may change from one trip to the next
}

func (t *translator) loop(n *ir.Node) *loop {
	if t.loops[n] == nil {
		l := &loop{node: n, trips: &term{op: footprint.Trips, source: n, size: 1}, inside: map[*ir.Node]bool{}}
		for _, param := range n.Params {
			l.inside[param] = true
		}
		ir.Walk(n.Body, func(inner *ir.Node) {
			for _, v := range slices.Concat([]*ir.Node{inner}, inner.Params, inner.Results) {
				l.inside[v] = true
			}
		})
		t.loops[n], t.unbounded = l, append(t.unbounded, l)
	}
	return t.loops[n]
}

// induction writes a parameter that moves by a fixed step in terms of its
// loop's trips, or returns nil. Unlike an [ir.Counter], it needs no constant
// step and no limit of its own.
func (t *translator) induction(param *ir.Node) *term {
	repeat, ok := t.continues[param.Target]
	if !ok {
		return nil
	}
	next, l := repeat.node.Args[param.Imm], t.loop(param.Target)
	var step *term
	switch {
	case next.Op == ir.Add && next.Args[0] == param && !l.inside[next.Args[1]]:
		step = t.value(next.Args[1])
	case next.Op == ir.Add && next.Args[1] == param && !l.inside[next.Args[0]]:
		step = t.value(next.Args[0])
	case next.Op == ir.Sub && next.Args[0] == param && !l.inside[next.Args[1]]:
		step = t.mul(t.value(next.Args[1]), t.constant(-1))
	default:
		return nil
	}
	return t.add(t.value(l.node.Args[param.Imm]), t.mul(l.trips, step))
}

// boundLoops gives each Trips its condition. That is judged for all trips at
// once, so nothing else in it may change between them.
func (t *translator) boundLoops() {
	for i := 0; i < len(t.unbounded); i++ { // the list may grow
		l := t.unbounded[i]
		repeats := t.since(t.entries[l.node], t.continues[l.node].branches)
		l.trips.a = t.weaken(repeats, func(c *term) bool {
			return c.contains(l.trips) && !c.has(func(part *term) bool { return l.inside[part.source] })
		})
	}
}
