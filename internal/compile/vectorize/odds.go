package vectorize

import "github.com/volley-hpc/volley/internal/compile/ir"

// seldomShare is how often the less likely arm of a lopsided If is taken to run.
const seldomShare = 1.0 / 8

// seldomIs reports whether a condition probably lacks the given value: an element is seldom equal to a constant, unless that is 0.
func seldomIs(cond *ir.Node, value bool) bool {
	either := func(op ir.Op) bool { return (cond.Op == op) == value }
	switch cond.Op {
	case ir.Not:
		return seldomIs(cond.Args[0], !value)
	case ir.And, ir.Or:
		a, b := seldomIs(cond.Args[0], value), seldomIs(cond.Args[1], value)
		return a && b || either(ir.And) && (a || b)
	case ir.Eq, ir.Ne:
		x, c := cond.Args[0], cond.Args[1]
		return either(ir.Eq) && c.Op == ir.Const && !c.IsConst(0) && x.Op == ir.Load
	}
	return false
}

// isLopsided reports whether an If goes one way far more often than the other.
func isLopsided(n *ir.Node) bool {
	return seldomIs(n.Args[0], true) || seldomIs(n.Args[0], false)
}
