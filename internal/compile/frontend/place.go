package frontend

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/volley-hpc/volley/internal/compile/ir"
)

// A place is where a value is kept: a pointer, with the shape of what it points to.
type place struct {
	shape    *shape
	selector scalar
	offset   *ir.Node // in units of shape.align
}

func (p place) address() value { return value{p.selector, {node: p.offset}} }

// whole returns the place of all of a region.
func (l *lowerer) whole(r *region, s *shape) place { return place{s, l.selectorOf(r), l.int(0)} }

// hold returns a place from which v can be read.
func (l *lowerer) hold(v value, s *shape) place {
	if s.boxed {
		return placeAt(v, s)
	}
	r := l.newRegion(fixedRegion, "")
	r.contents = v
	return l.whole(r, s)
}

// nowhere stands in for a place that was refused.
func (l *lowerer) nowhere(s *shape) place {
	return place{s, scalar{node: l.Int(selectorType, 0)}, l.int(0)}
}

// place evaluates an expression as far as the place that holds its value.
func (l *lowerer) place(e ast.Expr) place { return l.locate(e)() }

// locate evaluates the operands of a place. The function that it returns makes
// the checks, which an assignment puts off until the right side is known.
func (l *lowerer) locate(e ast.Expr) func() place {
	e = ast.Unparen(e)
	var p place
	switch e := e.(type) {
	case *ast.Ident:
		if v, ok := l.program.info.ObjectOf(e).(*types.Var); ok {
			l.moveTo(e.Pos())
			p = l.variable(v)
		}
	case *ast.SelectorExpr:
		selection := l.program.info.Selections[e]
		if selection == nil {
			return l.locate(e.Sel)
		}
		if selection.Kind() == types.FieldVal {
			base := l.locateBase(e.X)
			return func() place { return l.follow(base(), selection.Index(), e.Sel) }
		}
	case *ast.StarExpr:
		return l.locateBase(e.X)
	case *ast.IndexExpr:
		if _, isFunc := l.typeOf(e.X).Underlying().(*types.Signature); !isFunc {
			return l.locateElement(e)
		}
	}
	if p.shape == nil {
		p = l.hold(l.expr(e), l.shapeAt(e))
	}
	return func() place { return p }
}

// locateBase locates e or, if it is a pointer, what it points to.
func (l *lowerer) locateBase(e ast.Expr) func() place {
	s := l.shapeAt(e)
	if s.kind != pointerKind {
		return l.locate(e)
	}
	pointer := l.expr(e)
	return func() place {
		l.moveTo(e.Pos())
		return l.deref(pointer, s)
	}
}

func (l *lowerer) locateElement(e *ast.IndexExpr) func() place {
	var list func() sequence
	switch s := l.shapeAt(e.X); s.kind {
	case arrayKind, pointerKind:
		array := l.locateBase(e.X)
		if index := l.program.info.Types[e.Index]; index.Value != nil {
			return func() place { return l.constantElement(array(), int(l.index(e.Index).Int())) }
		}
		list = func() sequence { return l.arraySequence(array()) }
	case sliceKind, stringKind:
		slice := l.expr(e.X)
		list = func() sequence { return l.sequenceOf(slice, s) }
	default:
		l.expr(e.X) // which refuses it
		return func() place { return l.nowhere(l.shapeAt(e)) }
	}
	index := l.index(e.Index)
	return func() place {
		elements := list()
		l.moveTo(e.Lbrack)
		if !l.inPrelude() {
			site := l.check(l.Op(ir.LtU, index, elements.len), "index out of range [%d] with length %d", index, elements.len)
			site.Unsigned = l.shapeAt(e.Index).unsigned
		}
		return l.element(elements, index)
	}
}

// index evaluates an integer and widens it to 64 bits.
func (l *lowerer) index(e ast.Expr) *ir.Node {
	return l.resize(l.expr(e).node(), ir.I64, l.shapeAt(e).unsigned)
}

func (l *lowerer) variable(v *types.Var) place {
	if v.Kind() == types.PackageVar {
		s := l.shapeOf(v.Type())
		if !l.admits(s) {
			return l.nowhere(s)
		}
		if r := l.packageVariable(v); r.kind != foreignRegion {
			return l.whole(r, s)
		}
		return l.nowhere(s)
	}
	for f := l.frame; f != nil; f = f.scope {
		if r := f.variables[v]; r != nil {
			return l.whole(r, l.shapeOfVar(v))
		}
	}
	return l.nowhere(l.shapeOfVar(v)) // its declaration was refused
}

// follow selects a field through a path of embedded ones.
func (l *lowerer) follow(p place, path []int, name *ast.Ident) place {
	l.moveTo(name.Pos())
	for _, number := range path {
		if p.shape.kind == pointerKind {
			p = l.deref(l.load(p), p.shape)
		}
		if p.shape.part(number).name != name.Name {
			l.uses.promotion(p.shape.typ, name.Name)
		}
		p = l.part(p, number)
	}
	return p
}

// part returns the place of a field or an element of p.
func (l *lowerer) part(p place, number int) place {
	f := p.shape.part(number)
	moved := make(targets, len(p.selector.targets))
	for i, t := range p.selector.targets {
		moved[i] = t.moved(f)
	}
	unit := f.shape.align
	p = place{f.shape, scalar{p.selector.node, moved}, l.plus(l.times(p.offset, p.shape.align/unit), l.int(f.offset/unit))}
	if f.shape.boxed {
		return l.unbox(p)
	}
	return p
}

func (l *lowerer) constantElement(array place, index int) place {
	if index >= array.shape.length { // Go cannot tell if the array's type is a type parameter
		l.check(l.Bool(false), "index out of range [%d] with length %d", l.int(index), l.int(array.shape.length))
		return l.nowhere(array.shape.element)
	}
	return l.part(array, index)
}

// deref checks a pointer of shape s, and returns the place that it points to.
func (l *lowerer) deref(pointer value, s *shape) place {
	return place{l.shapeOf(s.elem), l.checkNotNil(pointer[selectorCell]), pointer[offsetCell].node}
}

// checkNotNil returns a selector without the targets that cannot be followed.
func (l *lowerer) checkNotNil(selector scalar) scalar {
	selector.targets = slices.DeleteFunc(slices.Clone(selector.targets), func(t target) bool {
		switch t.region.kind {
		case nilRegion:
			l.check(l.Op(ir.Not, l.names(selector.node, l.nilRegion)), "invalid memory address or nil pointer dereference")
		case foreignRegion:
			l.refuseForeign(t.region)
		default:
			return false
		}
		return true
	})
	return selector
}

func (l *lowerer) refuseForeign(r *region) {
	l.refuse("a kernel cannot use %s, whose target is known only at run time; pass the data as a parameter of its own, or call the function by name", r.name)
}

// declare gives a variable of the current function its first value.
func (l *lowerer) declare(v *types.Var, initial value) *region {
	s := l.shapeOfVar(v)
	l.admits(s)
	r := l.frame.variables[v]
	if r == nil {
		r = l.newVariable(v.Name(), s)
		l.frame.variables[v] = r
	}
	l.initialize(l.whole(r, s), initial)
	return r
}

// temporary makes the nameless variable of a literal or a call.
func (l *lowerer) temporary(owner ast.Node, initial value, s *shape) place {
	r := l.frame.temporaries[owner]
	if r == nil {
		r = l.newVariable("a literal", s)
		l.frame.temporaries[owner] = r
	}
	p := l.whole(r, s)
	l.initialize(p, initial)
	return p
}

func (l *lowerer) newVariable(name string, s *shape) *region {
	if s.boxed {
		return l.newBox(name, s)
	}
	r := l.newRegion(variableRegion, name)
	r.slots, r.depth, r.keeps = l.newSlots(s), l.depth, l.depth
	if s.hasBoxes {
		r.boxes = map[int]*region{}
		l.addBoxes(r, s, 0)
	}
	return r
}
