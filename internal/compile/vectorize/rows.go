package vectorize

import (
	"slices"

	"github.com/volley-hpc/volley/internal/abi"
	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/machine"
)

// bodies are the copies of the kernel in one entry. Only the wide one is always there.
type bodies struct {
	wide      *body   // whole gangs in the interior
	cases     []*body // the same, in the launches that they are for
	afterWide []*body // in turn, what is left of a band's interior, if the items have loops; a band may be one row, and rivals are left all of it
	lastRows  []*body // whole gangs of the rows that are in no band
	lone      *body   // rectangles that are a few items wide
	tail      *body   // what is left of a row's interior
	edge      *body   // a few items of a border
	general   *body   // everything else
	interior  *layout // from the bounds of a row to those of its interior
	known     *knownRows
}

// A stretch is the items of row y from first to end, with their interior from lo to hi.
type stretch struct {
	y, first, end reg
	lo, hi        reg
}

// runStretch takes the items in order: border, interior, border.
func (n *entry) runStretch(all bodies, s stretch) {
	x := n.b.NewVar(s.first)
	interior := func() {
		for _, b := range all.cases {
			n.asideIf(n.test(b.given), true, func() { n.sweep(b, x, s.hi, s.y) })
		}
		n.sweep(all.wide, x, s.hi, s.y)
		for _, b := range append(slices.Clip(all.afterWide), all.tail) {
			if b != nil {
				n.seldom(ir.Lt, n.b.Get(x), s.hi, func() { n.sweep(b, x, s.hi, s.y) })
			}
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
		n.branchIf(ir.Lt, n.b.Get(x), s.end, top)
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

// interiorOf returns the interior of row y. It is within the row, and at its end if empty.
func (n *entry) interiorOf(all bodies, y reg) (lo, hi reg) {
	end := n.task(abi.TaskX1)
	if lo, hi = n.narrow(all, y, n.task(abi.TaskX0), end); all.general == nil {
		return lo, hi
	}
	usable := n.e.Compare(ir.Lt, word, lo, hi)
	if all.general.mayShare {
		usable = n.e.Op(ir.And, machine.Scalar(ir.Bool), usable, n.e.Op(ir.Not, machine.Scalar(ir.Bool), n.isAtomic()))
	}
	return n.e.Select(word, usable, lo, end), n.e.Select(word, usable, hi, end)
}

// knownRows holds a convex interior that serves every row from the one in hand to just before until.
type knownRows struct{ lo, hi, until machine.Var }

func (n *entry) newKnownRows() *knownRows {
	first := n.task(abi.TaskY0)
	return &knownRows{n.b.NewVar(first), n.b.NewVar(first), n.b.NewVar(first)}
}

// row returns all of row y.
func (n *entry) row(all bodies, y reg) stretch {
	s := stretch{y: y, first: n.task(abi.TaskX0), end: n.task(abi.TaskX1)}
	if all.known == nil {
		s.lo, s.hi = n.interiorOf(all, y)
		return s
	}
	n.seldom(ir.Le, n.b.Get(all.known.until), y, func() { n.b.Apart(1.0/8, func() { n.learnRows(all, y) }) })
	s.lo, s.hi = n.b.Get(all.known.lo), n.b.Get(all.known.hi)
	return s
}

// learnRows finds the interior of row y, and looks for the same in the task's last row, or just above a border there.
func (n *entry) learnRows(all bodies, y reg) {
	const maxBack = 4
	known, bottom, done := all.known, n.task(abi.TaskY1), n.b.NewLabel()
	probe, back := n.b.NewVar(y), n.b.NewVar(n.number(0))
	n.b.ShortLoop(2, func(again machine.Label) {
		row, tried := n.b.Get(probe), n.b.Get(back)
		lo, hi := n.interiorOf(all, row)
		n.when(ir.Eq, tried, n.number(0), func() {
			n.b.Set(known.lo, lo)
			n.b.Set(known.hi, hi)
		})
		n.when(ir.Eq, lo, n.b.Get(known.lo), func() {
			n.when(ir.Eq, hi, n.b.Get(known.hi), func() {
				n.b.Set(known.until, n.offsetBy(row, 1))
				n.branchIf(ir.Ne, tried, n.number(0), done)
				n.branchIf(ir.Eq, lo, hi, done)
			})
		})
		n.branchIf(ir.Eq, tried, n.number(maxBack), done)
		n.b.Set(back, n.wordOp(ir.Max, n.wordOp(ir.Add, tried, tried), n.number(1)))
		n.b.Set(probe, n.wordOp(ir.Sub, bottom, n.b.Get(back)))
		n.branchIf(ir.Lt, y, n.b.Get(probe), again)
	})
	n.b.Mark(done)
}

// runRows runs the task one row at a time.
func (n *entry) runRows(all bodies) {
	y := n.b.NewVar(n.task(abi.TaskY0))
	n.countOnce(outerTrips, y, 0, n.task(abi.TaskY1), func(top reg) {
		done := n.b.NewLabel()
		if n.totals != nil && all.tail != nil && all.tail.size.Lanes > 1 && ir.UsesY(n.kernel.Func) {
			n.reduceShortRows(all, y, done)
		}
		n.b.Scope(1, func() { n.runRow(all, top) })
		n.b.Set(y, n.offsetBy(top, 1))
		n.b.Mark(done)
	})
}

func (n *entry) runRow(all bodies, y reg) {
	var s stretch
	if all.interior != nil && ir.UsesY(all.interior.Func) {
		s = n.row(all, y)
	}
	n.b.Apart(1, func() { // what left the loop over rows would only be spilled, and many tasks have one row
		if s.y == 0 {
			s = n.row(all, y)
		}
		if n.totals == nil {
			n.runStretch(all, s)
		} else {
			n.totals.ofRow(s, func(s stretch) { n.runStretch(all, s) })
		}
	})
}
