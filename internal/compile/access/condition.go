package access

import (
	"slices"

	"github.com/volley-hpc/volley/driver/footprint"
	"github.com/volley-hpc/volley/internal/compile/ir"
)

// opposites gives the comparison that holds, with the operands swapped, when another does not.
var opposites = map[ir.Op]ir.Op{ir.Eq: ir.Ne, ir.Ne: ir.Eq, ir.Lt: ir.Le, ir.Le: ir.Lt, ir.LtU: ir.LeU, ir.LeU: ir.LtU}

// A comparison is a op b, on integers.
type comparison struct {
	op   ir.Op
	a, b *ir.Node
}

// asComparison returns the comparison that is true when a Bool has the value holds.
func asComparison(n *ir.Node, holds bool) (c comparison, ok bool) {
	switch {
	case !n.Op.IsCompare() || !n.Args[0].Type.IsInt():
		return c, false
	case holds:
		return comparison{n.Op, n.Args[0], n.Args[1]}, true
	}
	return comparison{opposites[n.Op], n.Args[1], n.Args[0]}, true
}

// condition returns something that is so whenever a Bool has the value holds.
func (t *translator) condition(n *ir.Node, holds bool) *term {
	cond, ok := t.conditions[claim{n, holds}]
	if !ok {
		cond = t.translateCondition(n, holds)
		t.conditions[claim{n, holds}] = cond
	}
	return cond
}

func (t *translator) translateCondition(n *ir.Node, holds bool) *term {
	if c, ok := asComparison(n, holds); ok {
		return t.comparison(c.op, c.a, c.b)
	}
	switch n.Op {
	case ir.Const:
		if n.IsConst(0) == holds {
			return t.never()
		}
	case ir.Arg:
		op := footprint.Eq
		if holds {
			op = footprint.Ne
		}
		return t.binary(op, t.leaf(footprint.Scalar, n.Int()), t.constant(0))
	case ir.Not:
		return t.condition(n.Args[0], !holds)
	case ir.And, ir.Or:
		a, b := t.condition(n.Args[0], holds), t.condition(n.Args[1], holds)
		if (n.Op == ir.And) == holds {
			return t.and(a, b)
		}
		return t.or(a, b)
	case ir.Select:
		return t.or(
			t.and(t.condition(n.Args[0], true), t.condition(n.Args[1], holds)),
			t.and(t.condition(n.Args[0], false), t.condition(n.Args[2], holds)))
	case ir.Result:
		cond := t.never()
		for _, b := range t.breaks[n.Target] {
			cond = t.or(cond, t.and(t.since(t.entries[n.Target], b.branches), t.condition(b.node.Args[n.Imm], holds)))
		}
		return cond
	}
	return nil
}

func (t *translator) comparison(op ir.Op, a, b *ir.Node) *term {
	return t.compare(t.operands(op, a, b))
}

// compare takes a bound that is a Min or a Max apart, since each part may share
// terms with the other side, as in k < min(start+n, end).
func (t *translator) compare(op footprint.Op, a, b *term) *term {
	ordered := op == footprint.Lt || op == footprint.Le
	switch {
	case ordered && b.op == footprint.Min:
		return t.and(t.compare(op, a, b.a), t.compare(op, a, b.b))
	case ordered && a.op == footprint.Max:
		return t.and(t.compare(op, a.a, b), t.compare(op, a.b, b))
	}
	return t.binary(op, a, b)
}

// maxFacts is how many links of a chain are looked at.
const maxFacts = 256

// links returns the latest facts that a chain has gained since start, oldest first.
func links(start, chain *fact) []*fact {
	var facts []*fact
	for f := chain; f != start && len(facts) < maxFacts; f = f.previous {
		facts = append(facts, f)
	}
	slices.Reverse(facts)
	return facts
}

// since returns the condition that a chain has gained since start.
func (t *translator) since(start, chain *fact) (cond *term) {
	for _, f := range links(start, chain) {
		cond = t.and(cond, t.fact(f))
	}
	return cond
}

func (t *translator) fact(f *fact) *term {
	if f.node != nil {
		return t.condition(f.node, f.holds)
	}
	cond, ok := t.facts[f]
	if !ok {
		cond = t.never()
		for _, alternative := range f.alternatives {
			cond = t.or(cond, t.since(f.previous, alternative))
		}
		t.facts[f] = cond
	}
	return cond
}

// bearingOn weakens cond by the comparisons of data that v is not made from.
func (t *translator) bearingOn(v, cond *term) *term {
	return t.weaken(cond, func(c *term) bool {
		return !c.has((*term).isUnknown) || c.has(func(part *term) bool { return part.isUnknown() && v.contains(part) })
	})
}
