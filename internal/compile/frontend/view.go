package frontend

import (
	"go/ast"
	"go/types"
)

// view is expr for a value that is only read, and before anything can change it.
// A conversion between a string and a byte slice then needs no copy.
func (l *lowerer) view(e ast.Expr) value {
	call, ok := ast.Unparen(e).(*ast.CallExpr)
	if !ok || !l.program.info.Types[call.Fun].IsType() || l.program.info.Types[e].Value != nil || l.isNil(call.Args[0]) {
		return l.expr(e)
	}
	from, to := l.shapeAt(call.Args[0]), l.shapeAt(e)
	if from.kind == to.kind || !from.holdsBytes() || !to.holdsBytes() {
		return l.expr(e)
	}
	return l.sequenceOf(l.expr(call.Args[0]), from).value(to)
}

func (s *shape) holdsBytes() bool {
	return s.kind == stringKind || s.kind == sliceKind && types.Identical(s.elem.Underlying(), types.Typ[types.Byte])
}
