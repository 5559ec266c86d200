package speculate

import (
	"slices"

	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/opt"
	"github.com/volley-hpc/volley/internal/compile/poly"
)

// A claim is something to assume. It is built up apart, so that one that turns
// out to be beyond proof leaves no trace. Its polynomials are linear in X, and
// otherwise fixed for a row.
type claim struct {
	*round
	natural []poly.Poly // each is at least zero
	exact   []poly.Poly // each is too small to wrap
	ends    map[*ir.Node][2]poly.Poly
	failed  bool
}

// fixedInRow reports whether the interior function can compute n.
func (r *round) fixedInRow(n *ir.Node) bool { return r.inputs.Of(n)&^(ir.FromY|ir.FromZ) == 0 }

func (r *round) movesApartFromX(atom *ir.Node) bool { return atom != r.x && !r.fixedInRow(atom) }

// slope returns how a value grows from item to item, which is zero if it does not follow the item.
func (r *round) slope(n *ir.Node) poly.Poly {
	slope, _ := r.polys.Of(n).Split(r.x)
	if len(slope) == 0 {
		slope, _ = r.polys.Of(n).Split(r.y)
	}
	return slope
}

// assume records what state claims, for rows in which the given conditions hold.
// It reports whether the interior can test that.
func (r *round) assume(given []condition, state func(*claim)) bool {
	c := claim{round: r, ends: map[*ir.Node][2]poly.Poly{}}
	if state(&c); c.failed || slices.ContainsFunc(slices.Concat(c.natural, c.exact), c.isHopeless) {
		return false
	}
	r.interior.require(given, r.x, c.natural, c.exact)
	return true
}

// isHopeless reports whether p is not linear in X, or has a constant so large
// that it is no index.
func (c *claim) isHopeless(p poly.Poly) bool {
	slope, _ := p.Split(c.x)
	return slope.Find(func(atom *ir.Node) bool { return atom == c.x }) != nil || slices.ContainsFunc(p, func(t poly.Term) bool {
		return slices.ContainsFunc(t.Factors, func(atom *ir.Node) bool {
			return atom.Op == ir.Const && (len(t.Factors) > 1 || c.ranges.Of(atom).Bits() > 48)
		})
	})
}

// atLeast claims p >= q, for each value of the counters.
func (c *claim) atLeast(p, q poly.Poly) {
	rest, offset := p.Sub(q).Offset()
	least := c.least(rest).Plus(offset)
	if v, constant := least.Constant(); !constant {
		c.natural = append(c.natural, least)
	} else if v < 0 {
		c.failed = true
	}
}

// least replaces each counter in p, innermost first, by the end at which p is least.
func (c *claim) least(p poly.Poly) poly.Poly {
	for !c.failed {
		atom := p.Find(c.movesApartFromX)
		if atom == nil {
			return p
		}
		slope, rest := p.Split(atom)
		ends := c.endsOf(atom)
		if c.failed = c.failed || !slope.Small() || slope.Find(func(a *ir.Node) bool { return a == atom }) != nil; c.failed {
			break
		}
		if slope[len(slope)-1].Coefficient < 0 { // the sign is a guess, and so assumed too
			c.atLeast(nil, slope)
			p = slope.Mul(ends[1]).Add(rest)
		} else {
			c.atLeast(slope, nil)
			p = slope.Mul(ends[0]).Add(rest)
		}
		c.failed = c.failed || !p.Small()
	}
	return nil
}

// endsOf returns a counter's least and greatest value, as the node in hand sees it.
func (c *claim) endsOf(atom *ir.Node) [2]poly.Poly {
	ends, known := c.ends[atom]
	if known {
		return ends
	}
	counter, counts := c.counters[atom]
	if !counts || !poly.Const(counter.Step).Small() || !poly.Const(counter.Offset).Small() ||
		counter.Test != nil && !slices.ContainsFunc(c.guards, func(g ir.Guard) bool { return g.If == counter.Test }) {
		c.failed = true
		return ends
	}
	step, direction := counter.Step, 1|counter.Step>>63
	first, limit := c.polys.Of(counter.Start), c.polys.Of(counter.Limit)
	last := limit.Plus(-counter.Offset)
	if !counter.Inclusive {
		last = last.Plus(-direction)
	}
	for _, p := range []poly.Poly{first, first.Plus(counter.Offset), limit, last.Plus(step), last.Plus(step + counter.Offset)} {
		c.fits(p, atom.Type)
	}
	if step != direction { // the last value falls short of the limit by a remainder
		distance := last.Sub(first).Mul(poly.Const(direction))
		if distance.Find(func(atom *ir.Node) bool { return !c.fixedInRow(atom) }) != nil {
			c.failed = true
			return ends
		}
		c.fits(distance, ir.I64)
		last = last.Sub(c.interior.remainder(distance, step*direction).Mul(poly.Const(direction)))
	}
	if ends = [2]poly.Poly{first, last}; step < 0 {
		ends = [2]poly.Poly{last, first}
	}
	c.ends[atom] = ends
	return ends
}

// isAtomOf reports whether p is one atom that type t can hold.
func isAtomOf(p poly.Poly, t ir.Type) bool {
	return len(p) == 1 && p[0].Coefficient == 1 && len(p[0].Factors) == 1 && p[0].Factors[0].Type <= t
}

// fits claims that a value of type t with polynomial p has not wrapped.
func (c *claim) fits(p poly.Poly, t ir.Type) {
	switch {
	case isAtomOf(p, t):
	case t == ir.I64:
		c.exact = append(c.exact, c.least(p), c.least(p.Neg()))
	default:
		c.within(p, opt.Whole(t))
	}
}

// within claims that p lies in an interval of at most 33 bits.
func (c *claim) within(p poly.Poly, bounds opt.Interval) {
	c.atLeast(p, poly.Const(bounds.Lo))
	c.atLeast(poly.Const(bounds.Hi), p)
}

// compares claims that an ordering of integers has the given value.
func (c *claim) compares(op ir.Op, a, b *ir.Node, value bool) {
	strict := (op == ir.Lt || op == ir.LtU) == value
	if !value {
		a, b = b, a
	}
	lesser, greater := c.polys.Of(a), c.polys.Of(b)
	c.fits(greater, b.Type)
	if op >= ir.LtU {
		c.atLeast(lesser, nil)
	} else {
		c.fits(lesser, a.Type)
	}
	if strict {
		lesser = lesser.Plus(1)
	}
	c.atLeast(greater, lesser)
}
