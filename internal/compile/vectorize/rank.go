package vectorize

import (
	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/machine"
)

// The running lanes of argmin and argmax hold each best value's place after the block's first item, in
// 32 bits. They start as the worst value in place 0, since that item wins if none is better.

// maxPlaces is the size of the blocks in which a row is ranked.
const maxPlaces = 1 << 30

// ranks reports whether the running lanes hold places.
func (t *totals) ranks() bool { return t.Ranking != nil && t.lanes > 1 }

func (t *totals) runningFields() []ir.Field {
	if t.ranks() {
		return []ir.Field{t.Fields[0], {Type: ir.I32}}
	}
	return t.Fields
}

// places returns those of a gang's items.
func (t *totals) places(g *gang) bundle {
	whole := g.whole(ir.I32)
	return t.apply(ir.Add, t.broadcast(whole, t.compute(ir.I32, g.x.add(inReg(t.at.first).scaled(-1)))), t.ramp(whole, 1))
}

// follow combines running lanes with the results of later items.
func (t *totals) follow(running, later []bundle) []bundle {
	if t.ranks() {
		return t.callOn(t.Ranking.Follow, running[0].lanes(), append(running, later...))
	}
	return t.combine(running, later)
}

// ranksAt returns the ranks of the items in some places.
func (t *totals) ranksAt(places bundle) bundle {
	first := t.callOn(t.Ranking.Rank, 1, nil)[0].regs[0]
	return t.apply(ir.Add, t.resize(ir.ZeroExt, ir.I64, places), t.broadcast(machine.Shape{Type: ir.I64, Lanes: places.lanes()}, first))
}
