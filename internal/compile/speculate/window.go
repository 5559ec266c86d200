package speculate

import (
	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/poly"
)

// A loop over a window may skip the rows that lie outside, as by "if y+k < 0 { continue }". No row of items need be a border
// for that: under such a test, an index that follows y+k is bounded by the test and not by the loop's ends.

// A rowTest says that a counter is at least, or at most, a bound that follows the item's row.
type rowTest struct {
	cond, counter *ir.Node
	side          int // of the counter's ends
	bound         poly.Poly
}

// rowTestOf returns the test that a comparison with some value is, if it is one.
func (r *round) rowTestOf(cond *ir.Node, value bool) (_ rowTest, ok bool) {
	if cond.Op != ir.Lt && cond.Op != ir.Le || cond.Args[0].Type != ir.I64 {
		return rowTest{}, false
	}
	room := r.polys.Of(cond.Args[1]).Sub(r.polys.Of(cond.Args[0]))
	if !value {
		room = room.Neg()
	}
	if (cond.Op == ir.Lt) == value {
		room = room.Plus(-1)
	}
	moves := func(atom *ir.Node) bool { return !r.fixedInRow(atom) }
	counter := room.Find(moves)
	if _, counts := r.counters[counter]; !counts || counter.Type != ir.I64 || !room.Small() {
		return rowTest{}, false
	}
	slope, rest := room.Split(counter)
	switch step, constant := slope.Constant(); {
	case !constant || rest.Find(moves) != nil || rest.Find(r.followsRow) == nil:
	case step == 1:
		return rowTest{cond, counter, 0, rest.Neg()}, true
	case step == -1:
		return rowTest{cond, counter, 1, rest}, true
	}
	return rowTest{}, false
}

func (r *round) followsRow(atom *ir.Node) bool { return r.inputs.Of(atom)&(ir.FromY|ir.FromZ) != 0 }

// atEnd returns slope*counter + rest at one side of the counter's range. A test's bound serves if it cancels the row.
func (c *claim) atEnd(counter *ir.Node, side int, end, slope, rest poly.Poly) poly.Poly {
	for _, t := range c.rowTests {
		row := t.bound.Find(c.followsRow)
		isRow := func(atom *ir.Node) bool { return atom == row }
		if p := slope.Mul(t.bound).Add(rest); t.counter == counter && t.side == side && p.Find(isRow) == nil {
			tests := c.rowTests
			c.rowTests = nil // the test cannot vouch for its own operands
			c.fits(c.polys.Of(t.cond.Args[0]), ir.I64)
			c.fits(c.polys.Of(t.cond.Args[1]), ir.I64)
			c.rowTests = tests
			return p
		}
	}
	return slope.Mul(end).Add(rest)
}
