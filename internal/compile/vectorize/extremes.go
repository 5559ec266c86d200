package vectorize

import (
	"slices"

	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/machine"
	"github.com/volley-hpc/volley/internal/compile/opt"
)

// A test that hardly ever succeeds, of whether any lane is beyond a uniform bound, needs only the most extreme register.

// branchOnExtreme goes to the label if a comparison has the given value in some active lane of some rows. It reports whether it could do that with one comparison.
func (g *gang) branchOnExtreme(cond *ir.Node, value bool, rows []int, to machine.Label) bool {
	if cond.Op < ir.Lt || cond.Op > ir.LeU || !cond.Args[0].Type.IsInt() || !g.spread(cond).varying {
		return false
	}
	side, t := slices.IndexFunc(cond.Args, func(n *ir.Node) bool { return g.spread(n).varying }), g.laneType(cond)
	cheap := g.target.Supports(machine.Merging, t, true) || g.active == nil && t < ir.I64
	if side < 0 || g.spread(cond.Args[1-side]).splits() || !cheap || len(rows)*g.size.Lanes <= g.lanesIn(t) {
		return false
	}
	order, extreme := g.ordering(cond, t), ir.Max
	if (side == 0) == value {
		extreme = ir.Min
	}
	if order >= ir.LtU {
		extreme += ir.MinU - ir.Min
	}
	var most bundle
	for _, row := range rows {
		v, mask := g.vector(cond.Args[side], row, t), g.maskFor(g.activeIn(row), t)
		for first := 0; first < v.lanes(); first += v.each.Lanes {
			part, old := g.slice(v, first, v.each.Lanes), most
			if most = part; old.regs == nil {
				old = g.constant(v.each, uint64(opt.Identity(extreme, t)))
			} else {
				most = g.apply(extreme, old, part)
			}
			if mask.regs != nil {
				most = g.blend(g.slice(mask, first, v.each.Lanes), most, old)
			}
		}
	}
	args := []bundle{most, most}
	args[1-side] = g.slice(g.vector(cond.Args[1-side], 0, t), 0, most.each.Lanes)
	found := g.compare(order, args[0], args[1])
	if !value {
		found = g.apply(ir.Not, found)
	}
	g.branchAny(true, to, found)
	return true
}

// afresh calls fill with a comparison made again, for code that lies aside, so that the usual path need not make it.
func (g *gang) afresh(cond *ir.Node, fill func()) {
	g.b.Apart(1, func() {
		usual := g.values[cond]
		g.define(cond, func(row int) value { return g.pure(cond, row) })
		fill()
		g.values[cond] = usual
	})
}
