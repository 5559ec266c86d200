package vectorize

import (
	"slices"

	"github.com/volley-hpc/volley/internal/abi"
	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/machine"
)

// A body is a copy of the kernel, and the way that it moves along a row.
type body struct {
	*layout
	copies   int     // gangs side by side in each step
	partial  bool    // it takes a last gang that is not full
	streams  bool    // see gang
	overlaps bool    // it may finish with a gang that runs some items again
	mayShare bool    // see gang
	share    float64 // of the time, roughly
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

// bodies are the copies of the kernel in one entry.
type bodies struct {
	wide     *body   // whole gangs in the interior
	tail     *body   // what is left of the interior, if anything can be
	general  *body   // everything else, if there is an interior
	interior *layout // from the bounds of a row to those of its interior
}

// sweep runs a body along row y, from x while its gangs fit below end, and advances x.
func (n *entry) sweep(b *body, x machine.Var, end, y reg) {
	n.b.Apart(b.share, func() {
		budget, at, limit := n.budget, n.b.NewVar(n.b.Split(n.b.Get(x))), end
		n.budget = n.b.NewVar(n.b.Split(n.b.Get(budget)))
		if !b.partial {
			limit = n.offsetBy(end, 1-b.step())
		}
		limit, y = n.b.Split(limit), n.b.Split(y)
		pass := func(first reg) {
			for i := range b.copies {
				g := n.newGang(b.layout, inReg(first).plus(int64(i*b.size.Lanes)), inReg(y))
				if g.mayShare, g.streams = b.mayShare, b.streams; b.partial && b.step() > 1 {
					g.keepFirst(n.wordOp(ir.Sub, limit, first))
				}
				g.run(b.Body)
				n.b.Pos = n.kernel.Pos
				for row := 0; row < b.size.Rows && n.totals != nil; row++ {
					n.totals.take(g, row)
				}
			}
		}
		if b.overlaps {
			n.when(ir.Lt, n.b.Get(at), limit, func() {
				n.b.ShortLoop(1, func(again machine.Label) {
					n.countOnce(assumedTrips, at, b.step(), limit, pass)
					n.stepBack(b, at, end, again)
				})
			})
		} else {
			n.count(assumedTrips, at, b.step(), limit, pass)
		}
		n.b.Set(budget, n.b.Split(n.b.Get(n.budget)))
		n.b.Set(x, n.b.Split(n.b.Get(at)))
		n.budget = budget
	})
	if b.partial {
		n.b.Set(x, end)
	}
}

// keepFirst turns off all but the first count lanes.
func (g *gang) keepFirst(count reg) {
	lanes := g.whole(g.maskShape().Type)
	count = g.wordOp(ir.Min, count, g.number(int64(g.size.Lanes)))
	g.present = g.compare(ir.Lt, g.ramp(lanes, 1), g.broadcast(lanes, count))
	g.active = slices.Repeat([]bundle{g.present}, g.size.Rows)
}

// A stretch is the items of row y from first to end, with their interior from lo to hi.
// If done is set, the wide body has already run from lo to there.
type stretch struct {
	y, first, end reg
	lo, hi, done  reg
}

// runStretch takes the items in order: border, interior, border.
func (n *entry) runStretch(all bodies, s stretch) {
	x := n.b.NewVar(s.first)
	interior := func() {
		if s.done != 0 {
			n.b.Set(x, s.done)
		} else {
			n.sweep(all.wide, x, s.hi, s.y)
		}
		if all.tail != nil {
			n.seldom(ir.Lt, n.b.Get(x), s.hi, func() { n.sweep(all.tail, x, s.hi, s.y) })
		}
	}
	if all.general == nil {
		interior()
		return
	}
	borderEnd, finished := n.b.NewVar(s.lo), n.b.NewLabel()
	n.b.ShortLoop(1, func(top machine.Label) {
		end := n.b.Get(borderEnd)
		n.seldom(ir.Lt, n.b.Get(x), end, func() {
			n.sweep(all.general, x, end, s.y)
			n.branchIf(ir.Eq, end, s.end, finished)
		})
		n.b.Scope(1, interior)
		n.b.Set(borderEnd, s.end)
		n.branchIf(ir.Lt, s.hi, s.end, top)
	})
	n.b.Mark(finished)
}

// narrow shrinks lo and hi to the interior of row y.
func (n *entry) narrow(all bodies, y, lo, hi reg) (_, _ reg) {
	if all.interior == nil {
		return lo, hi
	}
	bounds := n.call(all.interior, linear{}, inReg(y), []bundle{{word, []reg{lo}}, {word, []reg{hi}}})
	return bounds[0].regs[0], bounds[1].regs[0]
}

// row returns all of row y, with the interior found so far put in order: within
// the row, and at its end if empty.
func (n *entry) row(all bodies, y, lo, hi reg) stretch {
	s := stretch{y: y, first: n.task(abi.TaskX0), end: n.task(abi.TaskX1), lo: lo, hi: hi}
	if all.general == nil {
		return s
	}
	usable := n.e.Compare(ir.Lt, word, lo, hi)
	if all.general.mayShare {
		atomic := n.e.Input(ir.Bool, machine.Input{Param: machine.Task, Offset: abi.TaskAtomic})
		usable = n.e.Op(ir.And, machine.Scalar(ir.Bool), usable, n.e.Op(ir.Not, machine.Scalar(ir.Bool), atomic))
	}
	s.lo, s.hi = n.e.Select(word, usable, lo, s.end), n.e.Select(word, usable, hi, s.end)
	return s
}

// runRows runs the task one row at a time.
func (n *entry) runRows(all bodies) {
	y := n.b.NewVar(n.task(abi.TaskY0))
	n.countOnce(outerTrips, y, 1, n.task(abi.TaskY1), func(y reg) {
		n.b.Apart(1, func() { // what left this loop would only be spilled, and many tasks have one row
			lo, hi := n.narrow(all, y, n.task(abi.TaskX0), n.task(abi.TaskX1))
			s := n.row(all, y, lo, hi)
			if n.totals == nil {
				n.runStretch(all, s)
			} else {
				n.totals.ofRow(s, func(s stretch) { n.runStretch(all, s) })
			}
		})
	})
}

// runBands runs the task in bands as tall as the wide gang. Where a band does
// not fit, or its rows share too little interior, it takes one row without that gang.
func (n *entry) runBands(all bodies) {
	y, rows := n.b.NewVar(n.task(abi.TaskY0)), all.wide.size.Rows
	n.countOnce(outerTrips, y, 0, n.task(abi.TaskY1), func(top reg) {
		first, end, next := n.task(abi.TaskX0), n.task(abi.TaskX1), n.offsetBy(top, 1)
		lo, hi := n.narrow(all, top, first, end)
		s := n.row(all, top, lo, hi)
		los, his, done, bottom := n.b.NewVar(s.lo), n.b.NewVar(s.hi), n.b.NewVar(s.lo), n.b.NewVar(next)
		roomy := func(lo, hi reg, then func()) { n.when(ir.Le, n.offsetBy(lo, all.wide.step()), hi, then) }
		n.when(ir.Le, n.offsetBy(top, rows), n.task(abi.TaskY1), func() {
			roomy(s.lo, s.hi, func() {
				lo, hi := n.narrowBand(all, next, n.offsetBy(top, rows), s.lo, s.hi)
				n.when(ir.Lt, lo, hi, func() {
					roomy(lo, hi, func() {
						n.b.Set(los, lo)
						n.b.Set(his, hi)
						n.b.Set(done, lo)
						n.b.Set(bottom, n.offsetBy(top, rows))
						n.sweep(all.wide, done, hi, top)
					})
				})
			})
		})
		s.lo, s.hi, s.done = n.b.Get(los), n.b.Get(his), n.b.Get(done)
		n.countOnce(outerTrips, y, 1, n.b.Get(bottom), func(row reg) {
			s.y = row
			n.runStretch(all, s)
		})
	})
}

// narrowBand shrinks lo and hi to the interior that some rows share.
func (n *entry) narrowBand(all bodies, top, bottom, lo, hi reg) (_, _ reg) {
	if all.interior == nil {
		return lo, hi
	}
	los, his := n.b.NewVar(lo), n.b.NewVar(hi)
	n.count(outerTrips, n.b.NewVar(top), 1, bottom, func(y reg) {
		lo, hi := n.narrow(all, y, n.b.Get(los), n.b.Get(his))
		n.b.Set(los, lo)
		n.b.Set(his, hi)
	})
	return n.b.Get(los), n.b.Get(his)
}
