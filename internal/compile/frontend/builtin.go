package frontend

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/volley-hpc/volley/internal/compile/ir"
)

func (l *lowerer) builtinName(e *ast.CallExpr) string {
	fun := ast.Unparen(e.Fun)
	if qualified, ok := fun.(*ast.SelectorExpr); ok {
		return "unsafe." + qualified.Sel.Name
	}
	return fun.(*ast.Ident).Name
}

func (l *lowerer) builtin(e *ast.CallExpr, result *shape) value {
	name := l.builtinName(e)
	switch l.moveTo(e.Pos()); name {
	case "len", "cap":
		return valueOf(l.length(e.Args[0], name == "cap"))
	case "unsafe.Sizeof":
		return valueOf(l.int(l.shapeAt(e.Args[0]).size))
	case "make", "new", "append":
		return l.refuseValue(result, "a kernel cannot allocate, as %s does; declare an array, or pass a slice that is large enough", name)
	case "min", "max", "real", "imag", "complex", "copy", "clear":
		return l.strictBuiltin(name, e, result)
	case "print", "println":
		return l.refuseValue(result, "a kernel cannot print; write the values to a slice instead")
	}
	return l.refuseValue(result, "a kernel cannot use %s; do that before or after the launch", name)
}

// strictBuiltin lowers a built-in function that evaluates all of its arguments.
func (l *lowerer) strictBuiltin(name string, e *ast.CallExpr, result *shape) value {
	var shapes []*shape
	for _, arg := range e.Args {
		shapes = append(shapes, l.shapeAt(arg))
	}
	if _, isTuple := shapes[0].typ.(*types.Tuple); isTuple {
		fields := shapes[0].fields
		shapes = nil
		for _, f := range fields {
			shapes = append(shapes, f.shape)
		}
	}
	args := l.exprsAs(e.Args, shapes)
	if l.moveTo(e.Pos()); shapes[0].kind == opaqueKind {
		return l.zero(result)
	}
	switch name {
	case "real":
		return args[0][:1]
	case "imag":
		return args[0][1:]
	case "complex":
		return slices.Concat(args...)
	case "copy":
		return valueOf(l.copy(l.sequenceOf(args[0], shapes[0]), l.sequenceOf(args[1], shapes[1])))
	case "clear":
		l.clear(l.sequenceOf(args[0], shapes[0]))
		return nil
	}
	op, best := ir.Min, args[0]
	if name == "max" {
		op = ir.Max
	}
	for _, next := range args[1:] {
		if result.kind != stringKind {
			best = l.arithmetic(op, result, best, next)
			continue
		}
		less, more := next, best
		if op == ir.Max {
			less, more = more, less
		}
		best = l.choose(l.Op(ir.Lt, l.callPrelude("CompareStrings", less, more).node(), l.int(0)), next, best)
	}
	return best
}

func (l *lowerer) length(e ast.Expr, capacity bool) *ir.Node {
	s := l.shapeAt(e)
	if s.kind == pointerKind {
		s = l.shapeOf(s.elem)
	}
	if s.kind == arrayKind {
		return l.int(s.length)
	}
	switch v := l.expr(e); {
	case s.kind == opaqueKind:
		return l.int(0)
	case capacity:
		return v[capCell].node
	default:
		return v[lenCell].node
	}
}
