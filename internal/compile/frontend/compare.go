package frontend

import (
	"go/ast"
	"go/token"

	"github.com/volley-hpc/volley/internal/compile/ir"
)

func (l *lowerer) comparison(e *ast.BinaryExpr) *ir.Node {
	left, right := e.X, e.Y
	if l.isNil(left) {
		left, right = right, left
	}
	s, read := l.shapeAt(left), l.view
	if l.isNil(right) { // a converted slice is never nil, but a view of one may be
		read = l.expr
	}
	x := read(left)
	if e.Op == token.EQL || e.Op == token.NEQ {
		if s.kind == scalarKind && l.shapeAt(right).kind == scalarKind && e.Op == token.NEQ {
			y := l.expr(right)
			l.moveTo(e.OpPos)
			return l.Op(ir.Ne, x.node(), y.node())
		}
		equal := l.equalTo(x, s, right, e.OpPos)
		if e.Op == token.NEQ {
			return l.Op(ir.Not, equal)
		}
		return equal
	}
	y := l.view(right)
	if l.moveTo(e.OpPos); e.Op == token.GTR || e.Op == token.GEQ {
		x, y = y, x
	}
	op := ir.Le
	if e.Op == token.LSS || e.Op == token.GTR {
		op = ir.Lt
	}
	if s.kind == stringKind {
		return l.Op(op, l.callPrelude("CompareStrings", x, y).node(), l.int(0))
	}
	return l.Op(signed(op, s.unsigned), x.node(), y.node())
}

// equalTo tests whether x, of shape s, equals the value of an expression.
func (l *lowerer) equalTo(x value, s *shape, e ast.Expr, at token.Pos) *ir.Node {
	if s.kind == opaqueKind {
		return l.Bool(false) // it is refused already
	}
	if l.isNil(e) {
		l.moveTo(at)
		return l.isNilReference(x[selectorCell], s)
	}
	y := l.view(e)
	if l.moveTo(at); l.shapeAt(e).kind == opaqueKind {
		return l.Bool(false)
	}
	return l.equal(x, y, s)
}

func (l *lowerer) equal(x, y value, s *shape) *ir.Node {
	var all *ir.Node
	and := func(test *ir.Node) {
		if all != nil {
			test = l.Op(ir.And, all, test)
		}
		all = test
	}
	switch {
	case !l.admits(s):
	case s.kind == stringKind:
		and(l.callPrelude("EqualStrings", x, y).node())
	case s.boxed:
		and(l.equalArrays(placeAt(x, s), placeAt(y, s)))
	case s.kind == structKind:
		for _, f := range s.fields {
			if f.name != "_" {
				and(l.equal(f.of(x), f.of(y), f.shape))
			}
		}
	case s.kind == arrayKind:
		for i := range min(s.length, max(s.count, 1)) {
			element := s.part(i)
			and(l.equal(element.of(x), element.of(y), s.element))
		}
	default:
		if s.kind == pointerKind && mayAlias(x[selectorCell].targets, y[selectorCell].targets) {
			l.refuse("a kernel cannot compare pointers into different arguments; compare indexes instead")
		}
		for i := range x {
			and(l.Op(ir.Eq, x[i].node, y[i].node))
		}
	}
	if all == nil {
		return l.Bool(true)
	}
	return all
}

// mayAlias reports whether two pointers may be equal though their selectors differ.
func mayAlias(xs, ys targets) bool {
	isOutside := func(r *region) bool { return r.kind != nilRegion && r.kind != variableRegion && r.space == ir.Global }
	return xs.include(func(x *region) bool {
		return ys.include(func(y *region) bool {
			return x != y && isOutside(x) && isOutside(y) || x.kind == foreignRegion || y.kind == foreignRegion
		})
	})
}

// isNilReference tests whether a slice, a pointer or a function is nil.
func (l *lowerer) isNilReference(selector scalar, s *shape) *ir.Node {
	isNil := l.names(selector.node, l.nilRegion)
	for _, ts := range selector.targets.byRegion() {
		switch r := ts[0].region; {
		case r.kind == foreignRegion:
			l.refuseForeign(r)
		case s.kind != sliceKind || r.kind != bufferRegion || r.isArray:
		case r.origin == nil:
			l.refuse("a kernel cannot tell whether %s is nil; compare its length with 0 instead", r.name)
		default:
			isNil = l.Op(ir.Or, isNil, l.Op(ir.And, l.names(selector.node, r), l.isNilBuffer(r)))
		}
	}
	return isNil
}
