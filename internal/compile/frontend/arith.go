package frontend

import (
	"go/ast"
	"go/token"
	"go/types"

	"github.com/volley-hpc/volley/internal/compile/ir"
)

var arithmeticOps = map[token.Token]ir.Op{
	token.ADD: ir.Add, token.SUB: ir.Sub, token.MUL: ir.Mul, token.QUO: ir.Div, token.REM: ir.Rem,
	token.AND: ir.And, token.OR: ir.Or, token.XOR: ir.Xor, token.AND_NOT: ir.And, token.SHL: ir.Shl, token.SHR: ir.Shr,
}

func (l *lowerer) binary(e *ast.BinaryExpr) value {
	if _, ok := arithmeticOps[e.Op]; !ok {
		return valueOf(l.comparison(e))
	}
	s := l.shapeAt(e)
	if product := l.product(e.X); product != nil && isSum(e.Op) && l.product(e.Y) == nil {
		x, y, addend := l.expr(product.X).node(), l.expr(product.Y).node(), l.expr(e.Y).node()
		if l.moveTo(e.OpPos); e.Op == token.SUB {
			addend = l.Op(ir.Neg, addend)
		}
		return valueOf(l.Op(ir.FMA, x, y, addend))
	}
	left := l.expr(e.X)
	apply := l.operation(e.Op, s, e.Y, l.product(e.X) == nil, e.OpPos)
	return apply(left)
}

func isSum(op token.Token) bool { return op == token.ADD || op == token.SUB }

// product returns e if it is written as a product of floats, and is no constant.
func (l *lowerer) product(e ast.Expr) *ast.BinaryExpr {
	b, ok := ast.Unparen(e).(*ast.BinaryExpr)
	if !ok || b.Op != token.MUL || l.program.info.Types[b].Value != nil {
		return nil
	}
	if s := l.shapeAt(b); s.kind != scalarKind || !s.scalar.IsFloat() {
		return nil
	}
	return b
}

// operation evaluates the right operand of op, and returns a function that
// applies it to a left one of shape s.
func (l *lowerer) operation(op token.Token, s *shape, right ast.Expr, mayFuse bool, at token.Pos) func(left value) value {
	if product := l.product(right); product != nil && isSum(op) && mayFuse {
		x, y := l.expr(product.X).node(), l.expr(product.Y).node()
		if l.moveTo(at); op == token.SUB {
			x = l.Op(ir.Neg, x)
		}
		return func(left value) value { return valueOf(l.Op(ir.FMA, x, y, left.node())) }
	}
	var y value
	if op == token.SHL || op == token.SHR {
		y = valueOf(l.shiftCount(right, s.scalar, at))
	} else {
		y = l.expr(right)
	}
	if l.moveTo(at); op == token.AND_NOT {
		y = valueOf(l.Op(ir.Not, y.node()))
	}
	return func(left value) value { return l.arithmetic(arithmeticOps[op], s, left, y) }
}

// shiftCount checks a count and converts it to type t, saturating.
func (l *lowerer) shiftCount(e ast.Expr, t ir.Type, at token.Pos) *ir.Node {
	if c := l.program.info.Types[e].Value; c != nil {
		return l.Const(t, min(constantBits(c, ir.I64), uint64(t.Bits())))
	}
	count := l.expr(e).node()
	if l.moveTo(at); !l.shapeAt(e).unsigned {
		l.check(l.Op(ir.Le, l.Int(count.Type, 0), count), "negative shift amount")
	}
	if count.Type > t {
		count = l.Op(ir.MinU, count, l.Int(count.Type, int64(t.Bits())))
	}
	return l.resize(count, t, true)
}

func (l *lowerer) arithmetic(op ir.Op, s *shape, x, y value) value {
	switch {
	case s.kind == stringKind:
		return l.refuseValue(s, "joining strings needs an allocation; write the bytes to a slice instead")
	case s.kind == complexKind:
		return l.complexArithmetic(op, s, x, y)
	case s.scalar.IsInt() && (op == ir.Div || op == ir.Rem):
		if divisor := y.node(); divisor.Op != ir.Const || divisor.IsConst(0) {
			l.check(l.Op(ir.Ne, divisor, l.Int(s.scalar, 0)), "integer divide by zero")
		}
	}
	return valueOf(l.Op(signed(op, s.unsigned), x.node(), y.node()))
}

// complexArithmetic multiplies and divides in 64-bit parts, as Go's compiler does.
func (l *lowerer) complexArithmetic(op ir.Op, s *shape, x, y value) value {
	if op == ir.Add || op == ir.Sub {
		return valueOf(l.Op(op, x[0].node, y[0].node), l.Op(op, x[1].node, y[1].node))
	}
	wide, name := l.shapeOf(types.Typ[types.Complex128]), "MultiplyComplex"
	if op == ir.Div {
		name = "DivideComplex"
	}
	return l.convert(l.callPrelude(name, l.convert(x, s, wide), l.convert(y, s, wide)), wide, s)
}

// convert lowers a conversion between two shapes.
func (l *lowerer) convert(v value, from, to *shape) value {
	switch {
	case from.kind == to.kind && (from.kind == scalarKind || from.kind == complexKind):
		converted := make(value, len(v))
		for i, x := range v {
			converted[i].node = l.convertNumber(x.node, from, to)
		}
		return converted
	case from.kind == to.kind:
		return v
	case from.kind == sliceKind && to.kind == arrayKind:
		return l.load(l.prefix(l.sequenceOf(v, from), to))
	case from.kind == sliceKind && to.kind == pointerKind:
		return l.prefix(l.sequenceOf(v, from), l.shapeOf(to.elem)).address()
	case from.kind == opaqueKind:
		return l.zero(to) // it is refused already
	}
	return l.refuseValue(to, "converting %s to %s needs an allocation; index the original instead", l.typeName(from.typ), l.typeName(to.typ))
}

func (l *lowerer) convertNumber(x *ir.Node, from, to *shape) *ir.Node {
	switch {
	case from.scalar == to.scalar:
		return x
	case from.scalar.IsInt() && to.scalar.IsInt():
		return l.resize(x, to.scalar, from.unsigned)
	case from.scalar.IsInt():
		return l.Convert(signed(ir.IntToFloat, from.unsigned), to.scalar, x)
	case to.scalar.IsInt():
		return l.Convert(signed(ir.FloatToInt, to.unsigned), to.scalar, x)
	}
	return l.Convert(ir.FloatToFloat, to.scalar, x)
}
