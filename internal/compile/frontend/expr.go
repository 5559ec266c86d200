package frontend

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"

	"github.com/volley-hpc/volley/internal/compile/ir"
)

// evaluate lowers an expression that is no part of a larger one.
func (l *lowerer) evaluate(e ast.Expr) value {
	l.hoist(e)
	return l.expr(e)
}

// hoist evaluates the calls and the logical operations in some expressions,
// from left to right. The language leaves open whether variables are read and
// indexes checked before or after those. Go's compiler does it after, so the
// same is done here.
func (l *lowerer) hoist(list ...ast.Expr) {
	visit := func(n ast.Node) bool {
		e, ok := n.(ast.Expr)
		if !ok {
			return false
		}
		if mode := l.program.info.Types[e]; mode.Value != nil || mode.IsType() {
			return false
		}
		switch e := e.(type) {
		case *ast.FuncLit:
			return false
		case *ast.CallExpr:
			if inner, _ := l.narrowable(e); inner != nil {
				l.hoist(inner.Args...)
				return false
			}
			if l.isCall(e) {
				l.hoist(append([]ast.Expr{e.Fun}, e.Args...)...)
				l.frame.hoisted[e] = l.call(e)
				return false
			}
		case *ast.BinaryExpr:
			if e.Op == token.LAND || e.Op == token.LOR {
				l.frame.hoisted[e] = l.logical(e)
				return false
			}
		}
		return true
	}
	for _, e := range list {
		if e != nil {
			ast.Inspect(e, visit)
		}
	}
}

// expr lowers an expression that has been hoisted.
func (l *lowerer) expr(e ast.Expr) value {
	e = ast.Unparen(e)
	if v, ok := l.frame.hoisted[e]; ok {
		return v
	}
	l.moveTo(e.Pos())
	s := l.shapeAt(e)
	if c := l.program.info.Types[e].Value; c != nil {
		return l.constant(c, s)
	}
	if !l.admits(s) {
		return nil
	}
	if fn, typeArgs := l.namedFunc(e); fn != nil {
		return l.declaredFuncValue(fn, typeArgs)
	}
	switch e := e.(type) {
	case *ast.SelectorExpr:
		if selection := l.program.info.Selections[e]; selection != nil && selection.Kind() != types.FieldVal {
			return l.methodValue(e, selection)
		}
	case *ast.BinaryExpr:
		return l.binary(e)
	case *ast.UnaryExpr:
		return l.unary(e)
	case *ast.CallExpr:
		return l.call(e)
	case *ast.SliceExpr:
		return l.slice(e)
	case *ast.CompositeLit:
		return l.literal(e, s)
	case *ast.FuncLit:
		return l.closure(e)
	case *ast.TypeAssertExpr:
		return l.refuseValue(s, "a kernel cannot use type assertions; use a concrete type or a type parameter instead")
	}
	return l.load(l.place(e))
}

// exprAs lowers an expression that is assigned to something of shape s.
func (l *lowerer) exprAs(e ast.Expr, s *shape) value {
	l.moveTo(e.Pos())
	if !l.admits(s) || l.isNil(e) {
		return l.zero(s)
	}
	return l.expr(e)
}

func (l *lowerer) isNil(e ast.Expr) bool { return l.program.info.Types[e].IsNil() }

// exprsAs lowers a list of expressions, or one that has several values. A nil
// shape takes a value as it comes.
func (l *lowerer) exprsAs(list []ast.Expr, shapes []*shape) []value {
	values := make([]value, len(shapes))
	if len(list) == len(shapes) {
		for i, e := range list {
			if shapes[i] == nil {
				values[i] = l.expr(e)
			} else {
				values[i] = l.exprAs(e, shapes[i])
			}
		}
		return values
	}
	tuple := l.shapeAt(list[0])
	var all value
	if _, isCall := ast.Unparen(list[0]).(*ast.CallExpr); isCall {
		all = l.expr(list[0])
	} else {
		l.moveTo(list[0].Pos())
		all = l.refuseValue(tuple, "a kernel cannot use maps, channels or type assertions; use slices and concrete types instead")
	}
	for i, f := range tuple.fields {
		if shapes[i] == nil || l.admits(shapes[i]) {
			values[i] = f.of(all)
		}
	}
	return values
}

// constant rounds c to shape s.
func (l *lowerer) constant(c constant.Value, s *shape) value {
	switch s.kind {
	case stringKind:
		return l.constantString(constant.StringVal(c))
	case complexKind:
		c = constant.ToComplex(c)
		return valueOf(l.Const(s.scalar, constantBits(constant.Real(c), s.scalar)), l.Const(s.scalar, constantBits(constant.Imag(c), s.scalar)))
	}
	return valueOf(l.Const(s.scalar, constantBits(c, s.scalar)))
}

func constantBits(c constant.Value, t ir.Type) uint64 {
	switch t {
	case ir.Bool:
		if constant.BoolVal(c) {
			return 1
		}
		return 0
	case ir.F32:
		f, _ := constant.Float32Val(constant.ToFloat(c))
		return ir.FloatBits(t, float64(f)+0) // no constant is -0
	case ir.F64:
		f, _ := constant.Float64Val(constant.ToFloat(c))
		return ir.FloatBits(t, f+0)
	}
	c = constant.ToInt(c)
	if bits, exact := constant.Uint64Val(c); exact {
		return bits
	}
	n, _ := constant.Int64Val(c)
	return uint64(n)
}

func (l *lowerer) constantString(text string) value {
	v := l.zero(l.shapeOf(stringType))
	if text != "" {
		v[selectorCell], v[lenCell].node = l.selectorOf(l.text(text)), l.int(len(text))
	}
	return v
}

// constantBool returns the value of a condition that is known before the
// program runs, so that code which it rules out need not be in the language.
func (l *lowerer) constantBool(e ast.Expr) (holds, known bool) {
	if c := l.program.info.Types[e].Value; c != nil {
		return constant.BoolVal(c), true
	}
	if b, ok := ast.Unparen(e).(*ast.BinaryExpr); ok && (b.Op == token.LAND || b.Op == token.LOR) {
		if c := l.program.info.Types[b.X].Value; c != nil && constant.BoolVal(c) == (b.Op == token.LOR) {
			return b.Op == token.LOR, true
		}
	}
	return false, false
}

func (l *lowerer) logical(e *ast.BinaryExpr) value {
	if holds, known := l.constantBool(e); known {
		return valueOf(l.Bool(holds))
	}
	left := l.evaluate(e.X).node()
	l.moveTo(e.OpPos)
	return valueOf(l.shortCircuit(e.Op, left, func() *ir.Node { return l.evaluate(e.Y).node() }))
}

// shortCircuit applies && or ||.
func (l *lowerer) shortCircuit(op token.Token, left *ir.Node, right func() *ir.Node) *ir.Node {
	result := l.newSlot(ir.Bool)
	then := func() { l.set(result, scalar{node: right()}) }
	otherwise := func() { l.set(result, scalar{node: l.Bool(op == token.LOR)}) }
	if op == token.LOR {
		then, otherwise = otherwise, then
	}
	l.branch(left, then, otherwise)
	return l.get(result).node
}

func (l *lowerer) unary(e *ast.UnaryExpr) value {
	switch e.Op {
	case token.AND:
		if literal, ok := ast.Unparen(e.X).(*ast.CompositeLit); ok {
			return l.literal(literal, l.shapeAt(e))
		}
		return l.place(e.X).address()
	case token.ARROW:
		l.expr(e.X) // which refuses it
		return l.zero(l.shapeAt(e))
	}
	v := slices.Clone(l.expr(e.X))
	l.moveTo(e.OpPos)
	for i := range v {
		switch e.Op {
		case token.SUB:
			v[i].node = l.Op(ir.Neg, v[i].node)
		case token.NOT, token.XOR:
			v[i].node = l.Op(ir.Not, v[i].node)
		}
	}
	return v
}
