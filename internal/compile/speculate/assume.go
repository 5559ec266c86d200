package speculate

import (
	"math"
	"math/bits"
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
	natural  []poly.Poly // each is at least zero
	exact    []poly.Poly // each is too small to wrap
	ends     map[*ir.Node][2]poly.Poly
	failed   bool
	rowTests []rowTest // that the node in hand is under, if the claim need hold only there
	// plain rules out clamps, quotients and remainders. Later guesses may simplify those in ways that hold only for active lanes.
	plain bool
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
	least, scale := c.least(rest)
	c.failed = c.failed || max(offset, -offset) > math.MaxInt64/(2*maxScale)
	least = least.Plus(scale*offset + scale - 1)
	if v, constant := least.Constant(); !constant {
		c.natural = append(c.natural, least)
	} else if v < 0 {
		c.failed = true
	}
}

// maxScale bounds the product of the divisors in a claim.
const maxScale = 1 << 16

// least replaces each counter, quotient and remainder in p, innermost first, by the end at which
// p is least. That bounds p times a scale, which is the product of the divisors.
func (c *claim) least(p poly.Poly) (_ poly.Poly, scale int64) {
	for scale = 1; !c.failed; {
		atom := p.Find(func(atom *ir.Node) bool { return c.movesApartFromX(atom) || !c.plain && c.cycles(atom) })
		if atom == nil {
			return p, scale
		}
		slope, rest := p.Split(atom)
		ends, divisor := c.scaledEndsOf(atom)
		if _, constant := slope.Constant(); divisor > 1 && !constant {
			ends[0] = nil // the closer bound is negative for the first items, and such a claim must hold for a whole row
		}
		scale, rest = scale*divisor, rest.Mul(poly.Const(divisor))
		if c.failed = c.failed || scale > maxScale || !slope.Small() || slope.Find(func(a *ir.Node) bool { return a == atom }) != nil; c.failed {
			break
		}
		if slope[len(slope)-1].Coefficient < 0 { // the sign is a guess, and so assumed too
			c.atLeast(nil, slope)
			p = c.atEnd(atom, 1, ends[1], slope, rest)
		} else {
			c.atLeast(slope, nil)
			p = c.atEnd(atom, 0, ends[0], slope, rest)
		}
		c.failed = c.failed || !p.Small()
	}
	return nil, 1
}

// cycles reports whether an atom is a remainder of coordinates, which is taken to reach every value below its divisor.
func (r *round) cycles(atom *ir.Node) bool {
	isMask := atom.Op == ir.And && atom.Args[1].Op == ir.Const && atom.Args[1].Int() >= 0 && atom.Args[1].Int() < maxScale
	return (isMask || atom.Op == ir.Rem || atom.Op == ir.RemU) && atom.Type == ir.I64 &&
		r.inputs.Of(atom)&ir.FromData == 0 && r.inputs.Of(atom.Args[0])&(ir.FromX|ir.FromY) != 0 && r.inputs.Of(atom.Args[1]) == 0
}

// constantDivisor returns that of an I64 quotient, or else 0.
func constantDivisor(n *ir.Node) int64 {
	if n.Type != ir.I64 || len(n.Args) != 2 || n.Args[1].Op != ir.Const {
		return 0
	}
	switch by := n.Args[1].Imm; {
	case (n.Op == ir.Div || n.Op == ir.DivU) && by <= maxScale:
		return int64(by)
	case (n.Op == ir.Shr || n.Op == ir.ShrU) && by < uint64(bits.Len(maxScale)):
		return 1 << by
	}
	return 0
}

// naturalValue claims that an I64 is not negative, and returns its polynomial.
func (c *claim) naturalValue(n *ir.Node) poly.Poly {
	p := c.polys.Of(n)
	c.fits(p, ir.I64)
	c.atLeast(p, nil)
	return p
}

// scaledEndsOf returns the least and greatest value of an atom times its divisor, which is 1 unless it is a quotient.
func (c *claim) scaledEndsOf(atom *ir.Node) (ends [2]poly.Poly, divisor int64) {
	switch divisor = constantDivisor(atom); {
	case c.plain:
		return c.endsOf(atom), 1
	case divisor > 0 && c.isRegular(atom.Args[0]):
		dividend := c.naturalValue(atom.Args[0])
		return [2]poly.Poly{dividend.Plus(1 - divisor), dividend}, divisor
	case atom.Op == ir.Min, atom.Op == ir.Max:
		return c.limitsOf(atom), 1
	case !c.cycles(atom):
		return c.endsOf(atom), 1
	case atom.Op == ir.And:
		return [2]poly.Poly{nil, poly.Const(atom.Args[1].Int())}, 1
	}
	if c.failed = c.failed || !c.isRegular(atom.Args[0]); !c.failed {
		c.naturalValue(atom.Args[0])
		ends[1] = c.naturalValue(atom.Args[1]).Plus(-1)
		c.atLeast(ends[1], nil)
	}
	return ends, 1
}

// limitsOf returns those of a clamp, which is taken to reach both.
func (c *claim) limitsOf(clamp *ir.Node) (ends [2]poly.Poly) {
	inner, outerLimit := c.apartFromLimit(clamp)
	if c.failed = c.failed || inner == nil || inner.Op != ir.Min+ir.Max-clamp.Op; c.failed {
		return ends
	}
	if _, innerLimit := c.apartFromLimit(inner); innerLimit == nil {
		c.failed = true
	} else if ends = [2]poly.Poly{c.polys.Of(innerLimit), c.polys.Of(outerLimit)}; clamp.Op == ir.Max {
		slices.Reverse(ends[:])
	}
	c.fits(ends[0], clamp.Type)
	c.fits(ends[1], clamp.Type)
	c.atLeast(ends[1], ends[0])
	return ends
}

// apartFromLimit splits the operands of a Min or Max, if one is the same for the whole launch. Otherwise both are nil.
func (r *round) apartFromLimit(n *ir.Node) (clamped, limit *ir.Node) {
	for i, arg := range n.Args {
		if r.inputs.Of(arg) == 0 {
			return n.Args[1-i], arg
		}
	}
	return nil, nil
}

// isRegular reports whether a dividend is made of X, counters and what is fixed for a row, and so is neither a hash nor data.
func (c *claim) isRegular(dividend *ir.Node) bool {
	return c.polys.Of(dividend).Find(func(atom *ir.Node) bool { return atom.Op != ir.Param && c.movesApartFromX(atom) || c.cycles(atom) }) == nil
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
		lower, _ := c.least(p)
		upper, _ := c.least(p.Neg())
		c.exact = append(c.exact, lower, upper)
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
