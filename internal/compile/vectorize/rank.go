package vectorize

import (
	"slices"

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
		return t.callOn(t.Ranking.Follow, running[0].lanes(), slices.Concat(running, later))
	}
	return t.combine(running, later)
}

// firstBest returns the best of the running lanes' values and its rank, as scalars. It finds a value that none beats, then the
// least place of those that it does not beat, and then the value there, which may be the other zero.
func (t *totals) firstBest(running []bundle) []bundle {
	values, whole := running[0], machine.Shape{Type: ir.I32, Lanes: t.lanes}
	spread := func(v bundle) bundle { return t.broadcast(machine.Shape{Type: v.each.Type, Lanes: t.lanes}, v.regs[0]) }
	across := func(op ir.Op, v bundle) bundle {
		return t.halve([]bundle{v}, func(a, b []bundle) []bundle { return []bundle{t.apply(op, a[0], b[0])} })[0]
	}
	best := t.halve(running, t.follow)[0]
	places := t.follow(running, []bundle{spread(best), t.constant(whole, maxPlaces)})[1]
	place := across(ir.Min, places)
	if kind := values.each.Type; kind.IsFloat() {
		bits := retyped(values, ir.IntOfSize(kind.Size()))
		found := across(ir.Or, t.blend(t.compare(ir.Eq, places, spread(place)), bits, bits.like(func(int) reg { return t.e.Const(bits.each, 0) })))
		best.regs = []reg{t.e.Convert(ir.Bitcast, best.each, found.each, found.regs[0])}
	}
	rank := t.wordOp(ir.Add, t.callOn(t.Ranking.Rank, 1, nil)[0].regs[0], t.e.Convert(ir.ZeroExt, word, place.each, place.regs[0]))
	return []bundle{best, {word, []reg{rank}}}
}
