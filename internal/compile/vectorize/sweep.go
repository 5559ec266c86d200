package vectorize

import (
	"cmp"
	"slices"

	"github.com/volley-hpc/volley/internal/abi"
	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/machine"
	"github.com/volley-hpc/volley/internal/compile/refine"
)

// A body is a copy of the kernel, and the way that it moves along a row.
type body struct {
	*layout
	copies   int  // gangs side by side in each step
	partial  bool // it takes a last gang that is not full
	isWide   bool
	along    *layout // if set, it runs in place of the body's own, which has one item
	slotted  *slotted
	column   *column
	staged   []refine.Row
	overlaps bool    // it may finish with a gang that runs some items again
	mayShare bool    // see gang
	share    float64 // of the time, roughly
	// If either is set, it runs only in tasks whose Body is number, and for the last few items of a row, up to most.
	number *int
	most   int
	given  *ir.Func // of a case
}

// step is how far X moves in each pass through the body.
func (b *body) step() int {
	if b.of.OfGroups {
		return 1
	}
	return b.size.Lanes * b.copies * b.size.Rows / b.height()
}

// height is how many rows of the task each pass covers.
func (b *body) height() int {
	if b.of.OfGroups || b.size.rowAxis() == 0 {
		return 1
	}
	return b.size.Rows
}

// mayStop reports whether the body may leave a gang to the next, for a failed guess or for want of a panel.
func (b *body) mayStop() bool {
	return b.transposes() || b.staged != nil || ir.Contains(b.Body, (*ir.Node).IsRetry)
}

// sweep runs a body along row y, from x while its gangs fit below end and its guesses hold, and advances x.
func (n *entry) sweep(b *body, x machine.Var, end, y reg) {
	if b.number == nil && b.most == 0 {
		n.sweepAlways(b, x, end, y)
		return
	}
	chosen, skip := n.b.NewLabel(), n.b.NewLabel()
	if b.number != nil {
		n.branchIf(ir.Eq, n.task(abi.TaskBody), n.number(int64(*b.number)), chosen)
	}
	if b.most > 0 {
		n.b.Scope(1, func() { n.unlessFew(b, n.b.Get(x), end, skip) })
	} else {
		n.b.Jump(skip)
	}
	n.b.Mark(chosen)
	n.b.Scope(1, func() { n.sweepAlways(b, x, end, y) })
	n.b.Mark(skip)
}

func (n *entry) sweepAlways(b *body, x machine.Var, end, y reg) {
	n.inOwnRegisters(b.share, func() {
		at, limit, stop := n.b.NewVar(n.b.Split(n.b.Get(x))), end, n.b.NewLabel()
		if !b.partial {
			limit = n.offsetBy(end, 1-b.step())
		}
		limit, y = n.b.Split(limit), n.b.Split(y)
		pass := func(first reg) { n.pass(b, at, first, limit, y, stop) }
		n.when(ir.Lt, n.b.Get(at), limit, func() {
			if b.premise != nil {
				n.b.Scope(1, func() {
					g := n.newGang(b.layout, linear{}, linear{})
					g.early(b.premise.Args[0])
					g.branch(b.premise.Args[0], false, stop)
				})
			}
			if b.slotted != nil {
				slotRunner{entry: n, slotted: b.slotted, body: b, y: y}.run(at, end, stop)
			} else if b.overlaps {
				n.overlap(b, at, limit, end, y, pass)
			} else {
				n.countOnce(assumedTrips, at, b.step(), limit, pass)
			}
		})
		n.b.Mark(stop)
		n.b.Set(x, n.b.Split(n.b.Get(at)))
	})
	if b.partial && b.mayStop() {
		n.b.Set(x, n.wordOp(ir.Min, n.b.Get(x), end))
	} else if b.partial {
		n.b.Set(x, end)
	}
}

// inOwnRegisters emits loops that share no values with their surroundings, not even the budget, so that those can be spilled meanwhile.
func (n *entry) inOwnRegisters(share float64, fill func()) {
	n.b.Apart(share, func() {
		budget := n.budget
		n.budget = n.b.NewVar(n.b.Split(n.b.Get(budget)))
		fill()
		n.b.Set(budget, n.b.Split(n.b.Get(n.budget)))
		n.budget = budget
	})
}

// pass runs a body's gangs once. After a failed guess it leaves at on the gang, and goes to stop.
func (n *entry) pass(b *body, at machine.Var, first, limit, y reg, stop machine.Label) {
	for i := range b.copies {
		g := n.newGang(cmp.Or(b.along, b.layout), inReg(first).plus(int64(i*b.size.Lanes)), inReg(y))
		if g.mayShare, g.retry = b.mayShare, stop; i > 0 {
			g.retry = n.b.NewLabel()
			n.b.Cold(g.retry, func() {
				n.b.Set(at, n.compute(ir.I64, g.x))
				n.b.Jump(stop)
			})
		}
		if b.partial && b.step() > 1 {
			g.keepFirst(n.wordOp(ir.Sub, limit, first))
		}
		if used := g.of.Lanes; used != 0 && used < g.size.Lanes {
			g.keepFirst(n.number(int64(used)))
		}
		if b.isWide && b.size.Lanes > 1 {
			g.flow = n.newFlow(b.layout)
		}
		if b.column != nil {
			g.packs = map[*ir.Node]packing{b.column.load: g.fillPanel(b.column)}
		}
		rows := eachRow(len(b.staged), func(i int) staging { return g.stage(b.staged[i]) })
		g.run(g.Body)
		n.b.Pos = n.kernel.Pos
		for _, s := range rows {
			if s.Written {
				s.eachTile(s.copyOut)
			}
		}
		for row := 0; row < b.size.Rows && n.totals != nil && len(g.Returned()) > 0; row++ {
			n.totals.deliver(g, row)
		}
		if g.flow != nil {
			g.fetch(g.flow.ahead)
		}
	}
}

// keepFirst turns off all but the first count lanes.
func (g *gang) keepFirst(count reg) {
	lanes := g.whole(g.maskShape().Type)
	count = g.wordOp(ir.Min, count, g.number(int64(g.size.Lanes)))
	g.present, g.count = g.compare(ir.Lt, g.ramp(lanes, 1), g.broadcast(lanes, count)), count
	g.active = slices.Repeat([]bundle{g.present}, g.size.Rows)
}
