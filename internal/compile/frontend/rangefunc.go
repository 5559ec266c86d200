package frontend

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/volley-hpc/volley/internal/compile/ir"
)

// A rangeFunc is a loop over a function. Its body is the yield function, and a
// jump out of it is put off until the iterator has returned.
type rangeFunc struct {
	stmt  *ast.RangeStmt
	label string
	state *slot
	exits []exit // state firstExit+i asks for exits[i]
}

// The states of a rangeFunc.
const (
	rangeRunning = iota
	rangeExhausted
	rangeBroken
	firstExit
)

func (l *lowerer) rangeOverFunc(s *ast.RangeStmt, label string) {
	iterator, f := l.expr(s.X), l.frame
	l.moveTo(s.Pos())
	state := l.temporary(s.Body, valueOf(l.int(rangeRunning)), l.shapeOf(intType))
	loop := &rangeFunc{stmt: s, label: label, state: state.selector.targets[0].region.slots[0]}
	yield := l.funcValue(s, &function{name: f.name, source: f.source, types: f.types, scope: f, body: s.Body, loop: loop})
	l.callValue(iterator, []value{yield}, l.shapeOf(types.NewTuple()))
	ended := l.get(loop.state).node
	l.setInt(loop.state, rangeExhausted)
	for i, to := range loop.exits {
		l.branch(l.Op(ir.Eq, ended, l.int(firstExit+i)), func() { l.jump(to) }, nil)
	}
}

// yield lowers one call of a loop's body, and returns whether to go on.
func (l *lowerer) yield(loop *rangeFunc, args []value) value {
	f := l.frame
	f.results = f.scope.results
	l.moveTo(loop.stmt.Pos())
	l.check(l.Op(ir.Not, l.holds(loop.state, rangeExhausted)), "range function continued iteration after whole loop exit")
	l.check(l.holds(loop.state, rangeRunning), "range function continued iteration after function for loop body returned false")
	l.assignRangeVariables(loop.stmt, args)
	l.block(func(leave func()) {
		f.leaveYield = leave
		l.bindExit(token.CONTINUE, loop.label, leave)
		l.bindExit(token.BREAK, loop.label, func() {
			l.setInt(loop.state, rangeBroken)
			leave()
		})
		l.statements(loop.stmt.Body.List)
	})
	return valueOf(l.holds(loop.state, rangeRunning))
}

// leaveRangeFunc takes an exit that leads out of the loop whose body this is.
func (l *lowerer) leaveRangeFunc(to exit) {
	loop := l.frame.loop
	if !slices.Contains(loop.exits, to) {
		loop.exits = append(loop.exits, to)
	}
	l.setInt(loop.state, firstExit+slices.Index(loop.exits, to))
	l.frame.leaveYield()
}
