package vectorize

import (
	"github.com/volley-hpc/volley/internal/abi"
	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/machine"
)

// Rows that share their interior run as three rectangles: a border, the interior and the other border.
// Each body then prepares once for many rows, which matters where they are short.

const (
	// So many rows run together if they are so short that a border's lines stay in the cache. Every gang's height divides it.
	rowsTogether, maxWidthTogether = 24, 1024
	// maxShortGangs is the length of a row, in narrow gangs, up to which its reduction needs no wide one.
	maxShortGangs = 8
)

// A rectangle is the items from left to right of the rows from top to bottom. It is not empty.
type rectangle struct{ left, right, top, bottom reg }

// runRectangles runs a task that does not reduce.
func (n *entry) runRectangles(all bodies) {
	y := n.b.NewVar(n.task(abi.TaskY0))
	n.countOnce(outerTrips, y, 0, n.task(abi.TaskY1), func(top reg) {
		inner := n.interiorFrom(all, top)
		interior := func() { n.when(ir.Lt, inner.left, inner.right, func() { n.runInterior(all, inner) }) }
		if n.b.Set(y, inner.bottom); all.general == nil {
			interior()
			return
		}
		left, right, finished := n.b.NewVar(n.task(abi.TaskX0)), n.b.NewVar(inner.left), n.b.NewLabel()
		n.b.ShortLoop(1, func(again machine.Label) {
			border := rectangle{n.b.Get(left), n.b.Get(right), top, inner.bottom}
			n.when(ir.Lt, border.left, border.right, func() { n.runBorder(all, border) })
			n.branchIf(ir.Eq, border.right, n.task(abi.TaskX1), finished)
			interior()
			n.b.Set(left, inner.right)
			n.b.Set(right, n.task(abi.TaskX1))
			n.b.Jump(again)
		})
		n.b.Mark(finished)
	})
}

// sharedUntil returns the end of the rows that are known to have the interior that [entry.row] has just given for top.
func (n *entry) sharedUntil(all bodies, top reg) reg {
	switch {
	case all.known != nil:
		return n.b.Get(all.known.until)
	case all.interior != nil && ir.UsesY(all.interior.Func):
		return n.offsetBy(top, 1)
	}
	return n.task(abi.TaskY1)
}

// interiorFrom returns what is interior to some rows from top, which may be empty. If it can, it takes a whole band.
func (n *entry) interiorFrom(all bodies, top reg) rectangle {
	s, rows := n.row(all, top), all.wide.height()
	until, isShort := n.sharedUntil(all, top), n.e.Compare(ir.Le, word, n.wordOp(ir.Sub, s.end, s.first), n.number(maxWidthTogether))
	most := n.e.Select(word, isShort, n.number(rowsTogether), n.number(int64(rows)))
	isLast := n.e.Compare(ir.Lt, word, n.wordOp(ir.Sub, until, top), n.wordOp(ir.Add, most, most))
	left, right, bottom := n.b.NewVar(s.lo), n.b.NewVar(s.hi), n.b.NewVar(n.e.Select(word, isLast, until, n.wordOp(ir.Add, top, most)))
	if done := n.b.NewLabel(); rows > 1 && all.interior != nil {
		n.seldom(ir.Lt, n.wordOp(ir.Sub, until, top), n.number(int64(rows)), func() {
			n.branchIf(ir.Lt, n.wordOp(ir.Sub, n.task(abi.TaskY1), top), n.number(int64(rows)), done)
			n.unlessRoomy(all, s.lo, s.hi, done)
			lo, hi := n.narrowRows(all, rectangle{s.lo, s.hi, until, n.offsetBy(top, rows)})
			n.unlessRoomy(all, lo, hi, done)
			n.b.Set(left, lo)
			n.b.Set(right, hi)
			n.b.Set(bottom, n.offsetBy(top, rows))
		})
		n.b.Mark(done)
	}
	return rectangle{n.b.Get(left), n.b.Get(right), top, n.b.Get(bottom)}
}

// unlessRoomy goes to the label if a band would do nothing between lo and hi.
func (n *entry) unlessRoomy(all bodies, lo, hi reg, to machine.Label) {
	n.branchIf(ir.Le, hi, lo, to)
	if len(all.afterWide) == 0 {
		n.branchIf(ir.LtU, n.wordOp(ir.Sub, hi, lo), n.number(int64(all.wide.step())), to)
	}
}

// narrowRows returns the columns of a rectangle that are interior to all its rows.
func (n *entry) narrowRows(all bodies, r rectangle) (lo, hi reg) {
	los, his := n.b.NewVar(r.left), n.b.NewVar(r.right)
	n.countOnce(outerTrips, n.b.NewVar(r.top), 1, r.bottom, func(y reg) {
		n.b.Apart(1.0/8, func() {
			lo, hi := n.narrow(all, y, n.b.Get(los), n.b.Get(his))
			n.b.Set(los, lo)
			n.b.Set(his, hi)
		})
	})
	return n.b.Get(los), n.b.Get(his)
}

// runInterior takes bands as tall as the wide gang, and leaves the rest to the tail body.
func (n *entry) runInterior(all bodies, r rectangle) {
	y, rows := n.b.NewVar(r.top), all.wide.height()
	n.countOnce(outerTrips, y, 0, r.bottom, func(top reg) {
		x, start, narrow := n.b.NewVar(r.left), n.b.NewVar(top), n.b.NewLabel()
		oneRow := func(b *body) {
			n.b.Set(y, n.offsetBy(top, 1))
			n.sweepAlways(b, x, r.right, top)
			n.b.Jump(narrow)
		}
		if all.lone != nil {
			n.seldom(ir.Le, n.wordOp(ir.Sub, r.right, r.left), n.number(int64(all.lone.most)), func() { oneRow(all.lone) })
		}
		for _, b := range all.cases {
			n.asideIf(n.test(b.given), true, func() {
				n.when(ir.Le, n.number(int64(b.step())), n.wordOp(ir.Sub, r.right, r.left), func() { oneRow(b) })
			})
		}
		n.b.Set(y, r.bottom)
		n.b.Scope(1, func() {
			n.unlessRoomy(all, r.left, r.right, narrow)
			if rows > 1 {
				n.seldom(ir.Lt, n.wordOp(ir.Sub, r.bottom, top), n.number(int64(rows)), func() { n.stepUp(all.wide, start, r, narrow) })
			}
			top := n.b.Get(start)
			n.b.Set(y, n.offsetBy(top, rows))
			n.sweep(all.wide, x, r.right, top)
			for _, b := range all.afterWide {
				n.seldom(ir.Lt, n.b.Get(x), r.right, func() { n.sweep(b, x, r.right, top) })
			}
		})
		n.b.Mark(narrow)
		n.seldom(ir.Lt, n.b.Get(x), r.right, func() {
			n.runRest(all, rectangle{n.b.Get(x), r.right, n.b.Get(start), n.b.Get(y)})
		})
	})
}

// runRest runs a part of the interior that no band has taken.
func (n *entry) runRest(all bodies, r rectangle) {
	if all.lastRows == nil {
		n.cover(all.tail, r)
		return
	}
	y := n.b.NewVar(r.top)
	n.countOnce(outerTrips, y, 0, r.bottom, func(top reg) {
		x, swept := n.b.NewVar(r.left), n.b.NewLabel()
		for _, b := range all.lastRows {
			n.when(ir.Le, n.number(int64(b.height())), n.wordOp(ir.Sub, r.bottom, top), func() {
				n.sweep(b, x, r.right, top)
				n.b.Set(y, n.offsetBy(top, b.height()))
				n.b.Jump(swept)
			})
		}
		n.b.Mark(swept)
		n.when(ir.Lt, n.b.Get(x), r.right, func() { n.cover(all.tail, rectangle{n.b.Get(x), r.right, top, n.b.Get(y)}) })
	})
}

// stepUp moves y to a rectangle's last band, if items may run twice and there is one. Otherwise it goes to the label.
func (n *entry) stepUp(wide *body, y machine.Var, r rectangle, otherwise machine.Label) {
	if !wide.overlaps {
		n.b.Jump(otherwise)
		return
	}
	n.branchIf(ir.Lt, n.wordOp(ir.Sub, r.bottom, r.top), n.number(int64(wide.height())), otherwise)
	n.unlessRepeatable(otherwise)
	n.b.Set(y, n.offsetBy(r.bottom, -wide.height()))
}

// runBorder goes down the columns of a narrow border, and along the rows of any other.
func (n *entry) runBorder(all bodies, r rectangle) {
	broad, done := n.b.NewLabel(), n.b.NewLabel()
	if all.edge != nil {
		n.branchIf(ir.LtU, n.number(maxEdgeItems), n.wordOp(ir.Sub, r.right, r.left), broad)
		n.inOwnRegisters(all.edge.share, func() {
			n.countOnce(1, n.b.NewVar(r.left), 1, r.right, func(x reg) {
				n.countOnce(assumedTrips, n.b.NewVar(r.top), 1, n.b.Split(r.bottom), func(y reg) { n.pass(all.edge, 0, x, 0, y, 0) })
			})
		})
		n.b.Jump(done)
		n.b.Mark(broad)
	}
	n.cover(all.general, r)
	n.b.Mark(done)
}

// cover runs a rectangle with a body that takes any items and makes no guess. If the kernel reduces, the rows are whole and one block each.
func (n *entry) cover(b *body, r rectangle) {
	n.inOwnRegisters(b.share, func() {
		t, left, right := n.totals, n.b.Split(r.left), n.b.Split(r.right)
		n.countOnce(assumedTrips/4, n.b.NewVar(n.b.Split(r.top)), 1, n.b.Split(r.bottom), func(y reg) {
			if t != nil {
				t.at = stretch{y: y, first: left}
				t.start()
			}
			n.countOnce(4, n.b.NewVar(left), b.step(), right, func(first reg) { n.pass(b, 0, first, right, y, 0) })
			if t != nil {
				t.turnBack(n.wordOp(ir.Sub, right, left))
				t.store(y, t.collapse())
			}
		})
	})
}

// reduceShortRows reduces the rows from y on that are short and wholly interior. If there are any, it moves y past them and goes to the label.
func (n *entry) reduceShortRows(all bodies, y machine.Var, done machine.Label) {
	width := n.wordOp(ir.Sub, n.task(abi.TaskX1), n.task(abi.TaskX0))
	n.b.Apart(1, func() {
		other := n.b.NewLabel()
		n.branchIf(ir.Lt, n.number(int64(maxShortGangs*all.tail.size.Lanes)), width, other)
		s := n.row(all, n.b.Get(y))
		n.branchIf(ir.Ne, s.lo, s.first, other)
		n.branchIf(ir.Ne, s.hi, s.end, other)
		r := rectangle{s.first, s.end, s.y, n.sharedUntil(all, s.y)}
		usual := n.totals
		n.totals = n.newTotals(all.tail.size.Lanes, usual.least) // fewer lanes are sooner combined
		n.totals.itemwise = usual.itemwise
		n.cover(all.tail, r)
		n.totals = usual
		n.b.Set(y, r.bottom)
		n.b.Jump(done)
		n.b.Mark(other)
	})
}
