package frontend

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/volley-hpc/volley/internal/compile/ir"
)

// literal lowers a composite literal. If s is a pointer, it takes the address.
func (l *lowerer) literal(e *ast.CompositeLit, s *shape) value {
	switch s.kind {
	case pointerKind:
		pointee := l.shapeOf(s.elem)
		if pointee.kind == sliceKind {
			return l.refuseValue(s, "a kernel cannot take the address of a slice literal; declare a variable first")
		}
		return l.temporary(e, l.literal(e, pointee), pointee).address()
	case sliceKind:
		length := slices.Max(append(l.literalIndexes(e), -1)) + 1
		array := l.shapeOf(types.NewArray(s.elem, int64(length)))
		return l.arraySequence(l.temporary(e, l.literal(e, array), array)).value(s)
	case opaqueKind:
		l.admits(s)
		return nil
	}
	if s.boxed {
		return l.boxedLiteral(e, s)
	}
	v := l.zero(s)
	for _, part := range l.literalParts(e, s) {
		if !l.isNil(part.expr) { // which even an interface field may be given
			copy(part.of(v), l.snapshot(part.expr, l.exprAs(part.expr, part.shape)))
		}
	}
	return v
}

// bytesOfText lowers []byte("text") as the literal of those bytes.
func (l *lowerer) bytesOfText(e ast.Expr, text string, s *shape) value {
	array := l.shapeOf(types.NewArray(s.elem, int64(len(text))))
	var bytes value
	if array.boxed {
		bytes = l.whole(l.text(text), array).address()
	} else {
		for _, c := range []byte(text) {
			bytes = append(bytes, valueOf(l.Int(ir.I8, int64(int8(c))))...)
		}
	}
	return l.arraySequence(l.temporary(e, bytes, array)).value(s)
}

// A literalPart is a field or an element that a literal gives a value.
type literalPart struct {
	field
	expr ast.Expr
}

// literalParts lists the parts of a struct or array literal, in the order written.
func (l *lowerer) literalParts(e *ast.CompositeLit, s *shape) []literalPart {
	parts := make([]literalPart, len(e.Elts))
	for i, index := range l.literalIndexes(e) {
		parts[i].expr = e.Elts[i]
		if pair, ok := e.Elts[i].(*ast.KeyValueExpr); ok {
			if parts[i].expr = pair.Value; s.kind == structKind {
				index = slices.IndexFunc(s.fields, func(f field) bool { return f.name == pair.Key.(*ast.Ident).Name })
			}
		}
		parts[i].field = s.part(index)
	}
	return parts
}

// literalIndexes numbers the parts of a literal as an array's elements are numbered.
func (l *lowerer) literalIndexes(e *ast.CompositeLit) []int {
	indexes, next := make([]int, len(e.Elts)), 0
	for i, element := range e.Elts {
		if pair, ok := element.(*ast.KeyValueExpr); ok {
			if key := l.program.info.Types[pair.Key].Value; key != nil {
				next = int(constantBits(key, ir.I64))
			}
		}
		indexes[i] = next
		next++
	}
	return indexes
}
