package frontend

import (
	"go/ast"
	"go/token"
	"slices"

	"github.com/volley-hpc/volley/internal/compile/ir"
)

// A caseTest emits the test of one expression of a case.
type caseTest func(ast.Expr) *ir.Node

func (l *lowerer) switchStmt(s *ast.SwitchStmt, label string) {
	if l.statement(s.Init, ""); l.Terminated() {
		return
	}
	clauses := make([]*ast.CaseClause, len(s.Body.List))
	read := l.view
	for i, clause := range s.Body.List {
		clauses[i] = clause.(*ast.CaseClause)
		if slices.ContainsFunc(clauses[i].List, func(e ast.Expr) bool { return l.program.info.Types[e].Value == nil }) {
			read = l.expr
		}
	}
	test := func(e ast.Expr) *ir.Node { return l.evaluate(e).node() }
	if s.Tag != nil {
		l.hoist(s.Tag)
		tag := l.snapshot(s.Tag, read(s.Tag))
		test = func(e ast.Expr) *ir.Node {
			l.hoist(e)
			return l.equalTo(tag, l.shapeAt(s.Tag), e, e.Pos())
		}
	}
	l.moveTo(s.Pos())
	l.block(func(leave func()) {
		defer l.bindExit(token.BREAK, label, leave)()
		if slices.ContainsFunc(clauses, fallsThrough) {
			l.fallingClauses(clauses, test)
		} else {
			l.chooseClause(clauses, 0, test, func(i int) { l.statements(clauses[i].Body) })
		}
	})
}

// chooseClause tests the clauses from the given one on, and runs the first that
// matches, or else the default.
func (l *lowerer) chooseClause(clauses []*ast.CaseClause, i int, test caseTest, run func(int)) {
	isDefault := func(c *ast.CaseClause) bool { return c.List == nil }
	switch {
	case i == len(clauses):
		if last := slices.IndexFunc(clauses, isDefault); last >= 0 {
			run(last)
		}
	case isDefault(clauses[i]):
		l.chooseClause(clauses, i+1, test, run)
	default:
		matches := test(clauses[i].List[0])
		for _, e := range clauses[i].List[1:] {
			matches = l.shortCircuit(token.LOR, matches, func() *ir.Node { return test(e) })
		}
		l.moveTo(clauses[i].Pos())
		l.branch(matches, func() { run(i) }, func() { l.chooseClause(clauses, i+1, test, run) })
	}
}

// fallingClauses first finds the number of the clause to run, which
// fallthrough then advances.
func (l *lowerer) fallingClauses(clauses []*ast.CaseClause, test caseTest) {
	chosen := l.newSlot(ir.I32)
	l.setInt(chosen, -1)
	l.chooseClause(clauses, 0, test, func(i int) { l.setInt(chosen, i) })
	for i, clause := range clauses {
		l.moveTo(clause.Pos())
		l.branch(l.holds(chosen, i), func() {
			defer l.bindExit(token.FALLTHROUGH, "", func() { l.setInt(chosen, i+1) })()
			l.statements(clause.Body)
		}, nil)
	}
}

func fallsThrough(clause *ast.CaseClause) bool {
	return slices.ContainsFunc(clause.Body, func(s ast.Stmt) bool {
		_, s = unlabel(s)
		branch, ok := s.(*ast.BranchStmt)
		return ok && branch.Tok == token.FALLTHROUGH
	})
}
