package group

import "github.com/volley-hpc/volley/internal/compile/ir"

// Paths says where the items of a group go together, for devices that have barriers
// of their own. It knows nothing of the nodes within a construct that does not steer.
type Paths struct {
	flow     *flow
	meetings map[*ir.Node]*ir.Node
}

// Follow analyses a kernel that has work-groups. A refusal is an *ir.Error.
func Follow(k *ir.Kernel) (*Paths, error) {
	f, err := analyze(k)
	if err != nil {
		return nil, err
	}
	p := &Paths{f, map[*ir.Node]*ir.Node{}}
	p.findDetours(k.Func.Body)
	return p, nil
}

func (p *Paths) findDetours(body []*ir.Node) {
	f := p.flow
	for _, n := range body {
		switch {
		case !n.Op.IsConstruct():
		case !f.forks[n]:
			p.findDetours(n.Body)
			p.findDetours(n.Else)
		case f.escapes(n):
			stops, _ := f.detour(n)
			meeting := ir.Last(stops)
			p.meetAt(meeting, n)
			for _, stop := range stops[:len(stops)-1] {
				p.meetAt(meeting, f.constructs[stop].rest...)
			}
		}
	}
}

// meetAt prefers the outermost of a node's meetings.
func (p *Paths) meetAt(meeting *ir.Node, nodes ...*ir.Node) {
	for _, n := range nodes {
		if old := p.meetings[n]; old == nil || p.flow.constructs[meeting].depth < p.flow.constructs[old].depth {
			p.meetings[n] = meeting
		}
	}
}

// Meeting returns nil if the whole group reaches n or none of it does. Otherwise it
// returns the construct at whose end the items are together again. They pass no
// barrier on the way.
func (p *Paths) Meeting(n *ir.Node) *ir.Node { return p.meetings[n] }

// Steers reports whether n is a construct that decides which barrier the group meets next.
func (p *Paths) Steers(n *ir.Node) bool {
	return n.Op.IsConstruct() && !p.flow.forks[n] && (p.flow.barrierIn(n) != nil || p.flow.escapes(n))
}

// Once reports whether n is an atomic load that is made once for the whole group.
func (p *Paths) Once(n *ir.Node) bool { return n.Op == ir.Atomic && !p.flow.varies(n) }
