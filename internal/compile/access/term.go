package access

import (
	"github.com/volley-hpc/volley/driver/footprint"
	"github.com/volley-hpc/volley/internal/compile/ir"
)

// maxTreeSize bounds the work of evaluating one number or simple condition.
// Anything larger, such as a hash, counts as unknown.
const maxTreeSize = 160

// A term is a footprint.Expr before it has a place in a table. Equal terms are
// one pointer. As a condition, nil says nothing.
type term struct {
	op   footprint.Op
	a, b *term
	imm  int64
	// source sets apart the terms whose value does not follow from their
	// operands: Unknown, Either and Trips.
	source *ir.Node
	size   int // written out as a tree
}

// terms holds the one copy of each term.
type terms map[term]*term

func (ts terms) intern(t term) *term {
	t.size = 1
	for _, operand := range [...]*term{t.a, t.b} {
		if operand != nil {
			t.size += operand.size
		}
	}
	if ts[t] == nil {
		ts[t] = &t
	}
	return ts[t]
}

func (ts terms) leaf(op footprint.Op, imm int64) *term { return ts.intern(term{op: op, imm: imm}) }
func (ts terms) constant(v int64) *term                { return ts.leaf(footprint.Const, v) }
func (ts terms) unknown(n *ir.Node) *term              { return ts.intern(term{source: n}) }

func (ts terms) binary(op footprint.Op, a, b *term) *term { return ts.intern(term{op: op, a: a, b: b}) }

// split writes t as a term, nil for zero, plus a constant.
func (t *term) split() (base *term, offset int64) {
	switch {
	case t.op == footprint.Const:
		return nil, t.imm
	case t.op == footprint.Add && t.b.op == footprint.Const:
		return t.a, t.b.imm
	}
	return t, 0
}

// plus is the inverse of split.
func (ts terms) plus(base *term, offset int64) *term {
	switch {
	case base == nil:
		return ts.constant(offset)
	case offset == 0:
		return base
	}
	return ts.binary(footprint.Add, base, ts.constant(offset))
}

// add returns a sum with its constant outermost.
func (ts terms) add(a, b *term) *term {
	x, i := a.split()
	y, j := b.split()
	return ts.plus(ts.join(footprint.Add, x, y), i+j)
}

// mul returns a product, with a number of the launch on the right, where it is quickest.
func (ts terms) mul(a, b *term) *term {
	if a.op >= footprint.Const && a.op <= footprint.Origin && b.op != footprint.Const {
		a, b = b, a
	}
	if b.op == footprint.Const && b.imm == 1 {
		return a
	}
	return ts.binary(footprint.Mul, a, b)
}

// join combines two terms by an operation whose identity is written nil.
func (ts terms) join(op footprint.Op, a, b *term) *term {
	switch {
	case a == nil:
		return b
	case b == nil:
		return a
	}
	return ts.binary(op, a, b)
}

// never is the condition that cannot hold.
func (ts terms) never() *term { return ts.binary(footprint.Lt, ts.constant(0), ts.constant(0)) }

func (ts terms) and(a, b *term) *term {
	if a == ts.never() || b == ts.never() {
		return ts.never()
	}
	if a == b || (a != nil && b != nil && a.size+b.size > maxTreeSize) {
		return a
	}
	return ts.join(footprint.And, a, b)
}

func (ts terms) or(a, b *term) *term {
	switch {
	case a == ts.never():
		return b
	case b == ts.never(), a == b:
		return a
	case a == nil || b == nil || a.size+b.size > maxTreeSize:
		return nil
	}
	return ts.binary(footprint.Or, a, b)
}

// weaken returns what is left of a condition without the comparisons that keep refuses.
func (ts terms) weaken(cond *term, keep func(comparison *term) bool) *term {
	switch {
	case cond == nil:
		return nil
	case cond.op == footprint.And:
		return ts.and(ts.weaken(cond.a, keep), ts.weaken(cond.b, keep))
	case cond.op == footprint.Or:
		return ts.or(ts.weaken(cond.a, keep), ts.weaken(cond.b, keep))
	case keep(cond):
		return cond
	}
	return nil
}

// has reports whether t or a part of it matches. A loop's condition is no part of its Trips.
func (t *term) has(match func(*term) bool) bool {
	return t != nil && (match(t) || t.op != footprint.Trips && (t.a.has(match) || t.b.has(match)))
}

func (t *term) contains(part *term) bool { return t.has(func(u *term) bool { return u == part }) }

func (t *term) isUnknown() bool { return t.op == footprint.Unknown }

// varies reports whether t is a leaf that differs between items or moments.
func (t *term) varies() bool { return t.source != nil || t.op == footprint.Item }
