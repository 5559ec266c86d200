package frontend

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"

	"github.com/volley-hpc/volley/internal/compile/ir"
)

// inOrder lowers statements up to the first that control cannot pass.
func (l *lowerer) inOrder(list []ast.Stmt) {
	for _, s := range list {
		if l.Terminated() {
			return
		}
		l.statement(s, "")
	}
}

func (l *lowerer) statement(s ast.Stmt, label string) {
	if s == nil {
		return
	}
	l.moveTo(s.Pos())
	switch s := s.(type) {
	case *ast.EmptyStmt:
	case *ast.LabeledStmt:
		l.statement(s.Stmt, s.Label.Name)
	case *ast.BlockStmt:
		l.statements(s.List)
	case *ast.ExprStmt:
		if call := l.panicCall(s); call != nil {
			l.panicStmt(call)
		} else {
			l.evaluate(s.X)
		}
	case *ast.DeclStmt:
		l.declarations(s.Decl.(*ast.GenDecl))
	case *ast.AssignStmt:
		if s.Tok == token.ASSIGN || s.Tok == token.DEFINE {
			l.assign(s.Lhs, s.Rhs)
		} else {
			l.assignOp(s)
		}
	case *ast.IncDecStmt:
		l.increment(s)
	case *ast.IfStmt:
		l.ifStmt(s)
	case *ast.SwitchStmt:
		l.switchStmt(s, label)
	case *ast.ForStmt:
		l.forStmt(s, label)
	case *ast.RangeStmt:
		l.rangeStmt(s, label)
	case *ast.BranchStmt:
		l.branchStmt(s)
	case *ast.ReturnStmt:
		l.returnStmt(s)
	case *ast.GoStmt:
		l.refuse("a kernel cannot start goroutines; make the work items of the range instead")
	case *ast.DeferStmt:
		l.refuse("a kernel cannot use defer; make the call before each return instead")
	case *ast.TypeSwitchStmt:
		l.refuse("a kernel cannot use type switches; use a concrete type or a type parameter instead")
	default:
		l.refuse("a kernel cannot use channels; write results to a slice instead")
	}
}

func (l *lowerer) declarations(decl *ast.GenDecl) {
	if decl.Tok != token.VAR {
		return
	}
	for _, spec := range decl.Specs {
		spec := spec.(*ast.ValueSpec)
		names := make([]ast.Expr, len(spec.Names))
		for i, name := range spec.Names {
			names[i] = name
			if l.moveTo(name.Pos()); len(spec.Values) == 0 {
				v := l.program.info.Defs[name].(*types.Var)
				l.declare(v, l.zero(l.shapeOfVar(v)))
			}
		}
		if len(spec.Values) > 0 {
			l.assign(names, spec.Values)
		}
	}
}

// assign lowers an assignment or a declaration. The operands of both sides are
// evaluated first; the left sides are then checked and written in order.
func (l *lowerer) assign(left, right []ast.Expr) {
	l.hoist(left...)
	l.hoist(right...)
	shapes := make([]*shape, len(left))
	for i, e := range left {
		if l.program.info.TypeOf(e) != nil {
			shapes[i] = l.shapeAt(e)
		}
	}
	if len(left) == 1 {
		v := l.exprsAs(right, shapes)[0]
		l.destination(left[0])(v)
		return
	}
	destinations := make([]func(value), len(left))
	for i, e := range left {
		destinations[i] = l.destination(e)
	}
	for i, v := range l.simultaneous(right, shapes) {
		destinations[i](v)
	}
}

// destination evaluates the operands of a left side, and returns a function
// that declares or writes it.
func (l *lowerer) destination(e ast.Expr) func(value) {
	if name, ok := ast.Unparen(e).(*ast.Ident); ok {
		if name.Name == "_" {
			return func(value) {}
		}
		if v, ok := l.program.info.Defs[name].(*types.Var); ok {
			return func(initial value) {
				l.moveTo(name.Pos())
				l.declare(v, initial)
			}
		}
	}
	located := l.locate(e)
	return func(v value) {
		p := located()
		l.moveTo(e.Pos())
		l.store(p, v)
	}
}

var one = constant.MakeInt64(1)

var assignedOps = map[token.Token]token.Token{
	token.ADD_ASSIGN: token.ADD, token.SUB_ASSIGN: token.SUB, token.MUL_ASSIGN: token.MUL, token.QUO_ASSIGN: token.QUO,
	token.REM_ASSIGN: token.REM, token.AND_ASSIGN: token.AND, token.OR_ASSIGN: token.OR, token.XOR_ASSIGN: token.XOR,
	token.SHL_ASSIGN: token.SHL, token.SHR_ASSIGN: token.SHR, token.AND_NOT_ASSIGN: token.AND_NOT,
}

func (l *lowerer) assignOp(s *ast.AssignStmt) {
	l.hoist(s.Lhs[0], s.Rhs[0])
	p := l.place(s.Lhs[0])
	l.update(p, l.operation(assignedOps[s.Tok], p.shape, s.Rhs[0], true, s.TokPos))
}

func (l *lowerer) increment(s *ast.IncDecStmt) {
	l.hoist(s.X)
	p, op := l.place(s.X), ir.Add
	if s.Tok == token.DEC {
		op = ir.Sub
	}
	l.moveTo(s.TokPos)
	l.update(p, func(old value) value { return l.arithmetic(op, p.shape, old, l.constant(one, p.shape)) })
}

func (l *lowerer) ifStmt(s *ast.IfStmt) {
	if l.statement(s.Init, ""); l.Terminated() {
		return
	}
	then, otherwise := func() { l.statements(s.Body.List) }, func() { l.statement(s.Else, "") }
	switch holds, known := l.constantBool(s.Cond); {
	case !known:
		cond := l.evaluate(s.Cond).node()
		l.moveTo(s.Pos())
		l.branch(cond, then, otherwise)
	case holds:
		then()
	default:
		otherwise()
	}
}

func (l *lowerer) returnStmt(s *ast.ReturnStmt) {
	if results := l.frame.results; len(s.Results) > 0 {
		shapes := make([]*shape, len(results))
		for i, p := range results {
			shapes[i] = p.shape
		}
		l.hoist(s.Results...)
		values := l.simultaneous(s.Results, shapes)
		l.moveTo(s.Pos())
		for i, p := range results {
			l.store(p, values[i])
		}
	}
	l.jump(exit{token: token.RETURN})
}
