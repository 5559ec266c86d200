package frontend

import (
	"go/ast"
	"go/token"
	"go/types"

	"github.com/volley-hpc/volley/internal/compile/ir"
)

func (l *lowerer) forStmt(s *ast.ForStmt, label string) {
	if l.statement(s.Init, ""); l.Terminated() {
		return
	}
	l.renewEachIteration(s.Init)
	l.moveTo(s.Pos())
	l.loop(func(leave func()) {
		if s.Cond != nil {
			cond := l.evaluate(s.Cond).node()
			l.moveTo(s.Pos())
			l.branch(cond, nil, leave)
		}
		l.loopBody(s.Body, label, leave)
		l.statement(s.Post, "")
	})
}

// renewEachIteration marks the variables that a for statement declares. Each
// iteration has its own, though their values pass to the next.
func (l *lowerer) renewEachIteration(init ast.Stmt) {
	assignment, ok := init.(*ast.AssignStmt)
	if !ok || assignment.Tok != token.DEFINE {
		return
	}
	for _, name := range assignment.Lhs {
		v, _ := l.program.info.Defs[name.(*ast.Ident)].(*types.Var)
		if r := l.frame.variables[v]; r != nil {
			r.depth = l.depth + 1
			for _, box := range r.boxes {
				box.depth = r.depth
			}
		}
	}
}

func (l *lowerer) loopBody(body *ast.BlockStmt, label string, leave func()) {
	defer l.bindExit(token.BREAK, label, leave)()
	l.block(func(next func()) {
		defer l.bindExit(token.CONTINUE, label, next)()
		l.statements(body.List)
	})
}

func (l *lowerer) rangeStmt(s *ast.RangeStmt, label string) {
	l.hoist(s.X)
	over := l.shapeAt(s.X)
	iterate := func(leave func(), key *ir.Node, element func() value) {
		values := []value{valueOf(key), nil}
		if !isBlank(s.Value) {
			values[1] = element()
		}
		l.assignRangeVariables(s, values)
		l.loopBody(s.Body, label, leave)
	}
	switch over.kind {
	case opaqueKind:
		l.expr(s.X) // which refuses it
	case funcKind:
		l.rangeOverFunc(s, label)
	case stringKind:
		l.rangeOverString(l.expr(s.X), s, iterate)
	case scalarKind:
		limit := l.expr(s.X).node()
		l.moveTo(s.Pos())
		l.count(limit, over.unsigned, func(i *ir.Node, leave func()) { iterate(leave, i, nil) })
	default:
		limit, elements := l.rangeElements(s, over)
		l.moveTo(s.Pos())
		l.count(limit, false, func(i *ir.Node, leave func()) {
			iterate(leave, i, func() value { return l.load(l.element(elements(), i)) })
		})
	}
}

// rangeElements evaluates the slice, array or pointer that a loop ranges over.
func (l *lowerer) rangeElements(s *ast.RangeStmt, over *shape) (length *ir.Node, elements func() sequence) {
	var q sequence
	switch {
	case over.kind == sliceKind:
		q = l.sequenceOf(l.view(s.X), over)
	case isBlank(s.Value):
		return l.length(s.X, false), nil
	case over.kind == pointerKind:
		array := l.locateBase(s.X)
		return l.length(s.X, false), func() sequence { return l.arraySequence(array()) }
	default:
		array := l.place(s.X)
		if array.selector.targets.include(func(r *region) bool { return r.frozen == "" }) {
			array = l.hold(l.snapshot(s.X, l.load(array)), over) // the loop sees a copy
		}
		q = l.arraySequence(array)
	}
	return q.len, func() sequence { return q }
}

func (l *lowerer) rangeOverString(text value, s *ast.RangeStmt, iterate func(leave func(), key *ir.Node, element func() value)) {
	l.moveTo(s.Pos())
	next := l.newSlot(ir.I64)
	l.setInt(next, 0)
	l.loop(func(leave func()) {
		at := l.get(next).node
		l.branch(l.Op(ir.Lt, at, text[lenCell].node), nil, leave)
		decoded := l.callPrelude("DecodeRune", text, valueOf(at))
		l.set(next, decoded[1])
		iterate(leave, at, func() value { return decoded[:1] })
	})
}

func isBlank(e ast.Expr) bool {
	name, ok := e.(*ast.Ident)
	return e == nil || ok && name.Name == "_"
}

func (l *lowerer) assignRangeVariables(s *ast.RangeStmt, values []value) {
	var destinations [2]func(value)
	l.hoist(s.Key, s.Value)
	for i, e := range []ast.Expr{s.Key, s.Value} {
		if !isBlank(e) && l.admits(l.shapeAt(e)) {
			destinations[i] = l.destination(e)
		}
	}
	for i, assign := range destinations {
		if assign != nil {
			assign(values[i])
		}
	}
}
