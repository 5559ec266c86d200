package frontend

import (
	"go/ast"
	"go/token"
	"slices"

	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/opt"
)

// A large array of numbers is boxed: it lies in a buffer, and the cells of its
// value are a pointer to it. Loading one copies nothing, so the value holds only
// until the next write; storing one copies the elements. A variable has a box, a
// Private buffer, for each boxed array in it.
//
// Arrays of middling size are better as separate numbers if every index folds to
// a constant. Only the optimiser can tell, so a trial lowering boxes them all.

const (
	maxAlwaysScalar = 16  // numbers in an array that is never boxed
	maxMiddling     = 256 // and in one that is boxed only if it must be
)

// An arrayClass is the array types that are all boxed or all not. Types that
// convert to each other are of one class.
type arrayClass struct {
	length, size int
	scalar       ir.Type
}

func (s *shape) class() arrayClass { return arrayClass{s.length, s.size, s.element.scalar} }

// A boxing says which arrays to box.
type boxing struct {
	trial  bool // the IR only shows the indexes, and leaves out copies of middling arrays
	scalar map[arrayClass]bool
}

// boxIfLarge completes the shape of an array.
func (l *lowerer) boxIfLarge(s *shape) {
	if !s.plain || s.numbers <= maxAlwaysScalar {
		return
	}
	if l.inResult {
		l.boxing.scalar[s.class()] = true
	}
	if s.boxed = s.hasBoxes || !l.boxing.scalar[s.class()]; s.boxed {
		s.count, s.hasBoxes = offsetCell+1, true
		if s.numbers <= maxMiddling {
			l.middling = append(l.middling, s.class())
		}
	}
}

// foldingClasses returns, after a trial, the middling arrays that need no box.
func (l *lowerer) foldingClasses() map[arrayClass]bool {
	scalar := map[arrayClass]bool{}
	for _, class := range l.middling {
		scalar[class] = true
	}
	if len(l.boxesIn) > 0 {
		ir.Walk(opt.Simplify(l.kernel.IR.Func).Body, func(n *ir.Node) {
			if n.Op.IsAccess() && n.Args[0].Op != ir.Const {
				for class := range l.boxesIn[int(n.Imm)] {
					delete(scalar, class)
				}
			}
		})
	}
	return scalar
}

// newBox returns a region for one boxed array of a variable.
func (l *lowerer) newBox(name string, s *shape) *region {
	r := l.newMemory(name, ir.Private, s)
	r.depth = l.depth
	return r
}

// addBoxes gives a variable a box for each boxed array of the part at the given cell.
func (l *lowerer) addBoxes(r *region, s *shape, cell int) {
	switch {
	case s.boxed:
		r.boxes[cell] = l.newBox(r.name, s)
	case s.hasBoxes:
		for i := range s.parts() {
			l.addBoxes(r, s.part(i).shape, cell+s.part(i).cell)
		}
	}
}

// unbox goes from the cells that stand for a boxed field to its elements.
func (l *lowerer) unbox(p place) place {
	if !p.selector.targets.include(func(r *region) bool { return r.kind != bufferRegion }) {
		return p
	}
	pointerAt := func(t target) value {
		if t.region.kind == fixedRegion {
			return l.contents(t, p.shape)
		}
		return l.whole(t.region.boxes[t.cell], p.shape).address()
	}
	return placeAt(l.dispatch(p.selector, p.shape, func(ts targets) value {
		if ts[0].region.kind == bufferRegion {
			return place{p.shape, scalar{p.selector.node, ts}, p.offset}.address()
		}
		v := pointerAt(ts[0])
		for _, t := range ts[1:] {
			v = l.choose(l.isAt(p, t), pointerAt(t), v)
		}
		return v
	}), p.shape)
}

// placeAt returns the place of the boxed array whose value is v.
func placeAt(v value, s *shape) place { return place{s, v[selectorCell], v[offsetCell].node} }

// loadBoxes is load for a place with boxed arrays.
func (l *lowerer) loadBoxes(p place) (v value) {
	if p.shape.boxed {
		return p.address()
	}
	for i := range p.shape.parts() {
		v = append(v, l.load(l.part(p, i))...)
	}
	return v
}

// storeBoxes is store for a place with boxed arrays. A new variable may borrow them.
func (l *lowerer) storeBoxes(p place, v value, isNew bool) {
	switch {
	case !p.shape.hasBoxes:
		l.store(p, v)
	case !p.shape.boxed:
		for i := range p.shape.parts() {
			l.storeBoxes(l.part(p, i), p.shape.part(i).of(v), isNew)
		}
	case !isNew || !borrow(p.selector.targets[0].region, placeAt(v, p.shape)):
		l.copyArray(p, placeAt(v, p.shape))
	}
}

// initialize gives a variable its first value.
func (l *lowerer) initialize(p place, v value) { l.storeBoxes(p, v, true) }

// borrow makes a box that is never written stand for an array that never
// changes, in place of a copy, if it can.
func borrow(box *region, from place) bool {
	box.lender = nil
	if ts := from.selector.targets; !box.written && len(ts) == 1 && from.offset.IsConst(0) {
		if source := ts[0].region.source(); source.kind == bufferRegion && (source.frozen != "" || source.text != "") {
			box.lender = source
		}
	}
	return box.lender != nil
}

// noteWrite ends a box's loan, and has the kernel lowered again without it.
func (l *lowerer) noteWrite(r *region) {
	l.unsettled = l.unsettled || r.lender != nil
	r.written, r.lender = true, nil
}

func (l *lowerer) copyArray(to, from place) {
	switch {
	case len(from.selector.targets) == 0: // it is unset
	case to.selector.node == from.selector.node && to.offset == from.offset:
	case l.boxing.trial && to.shape.numbers <= maxMiddling:
		l.modify(to, func(targets) {})
	default:
		l.copy(l.arraySequence(to), l.arraySequence(from))
	}
}

// unset returns a value for a variable that is written before it is read.
func (l *lowerer) unset(s *shape) value {
	v := l.zero(s)
	for i := range v {
		v[i].targets = nil
	}
	return v
}

// A snapshotOf owns the temporary that keeps an expression's value.
type snapshotOf struct{ ast.Expr }

// snapshot returns v, the value of e, in a form that later writes do not change.
func (l *lowerer) snapshot(e ast.Expr, v value) value {
	if _, isLiteral := ast.Unparen(e).(*ast.CompositeLit); isLiteral || !l.shapeAt(e).hasBoxes {
		return v
	}
	return l.load(l.temporary(snapshotOf{e}, v, l.shapeAt(e)))
}

// simultaneous is exprsAs for values that are all read before any is written.
func (l *lowerer) simultaneous(list []ast.Expr, shapes []*shape) []value {
	values := l.exprsAs(list, shapes)
	if len(list) > 1 {
		for i, e := range list {
			if values[i] != nil {
				values[i] = l.snapshot(e, values[i])
			}
		}
	}
	return values
}

// boxedLiteral lowers the literal of a boxed array. One of constants is data.
func (l *lowerer) boxedLiteral(e *ast.CompositeLit, s *shape) value {
	if len(e.Elts) == 0 {
		return l.zero(s)
	}
	if s.size <= maxTableBytes {
		if bytes := make([]byte, s.size); l.encodeParts(bytes, e, s) {
			return l.whole(l.text(string(bytes)), s).address()
		}
	}
	initial := l.zero(s)
	if len(e.Elts) == s.length {
		initial = l.unset(s)
	}
	p := l.temporary(e, initial, s)
	indexes := l.literalIndexes(e)
	for i, part := range l.literalParts(e, s) {
		l.store(l.part(p, indexes[i]), l.exprAs(part.expr, part.shape))
	}
	return p.address()
}

// arrayOf makes the nameless variable of a call's variadic arguments.
func (l *lowerer) arrayOf(owner ast.Node, elements []value, s *shape) place {
	if !s.boxed {
		return l.temporary(owner, slices.Concat(elements...), s)
	}
	p := l.temporary(owner, l.unset(s), s)
	for i, v := range elements {
		l.store(l.part(p, i), v)
	}
	return p
}

// equalArrays compares two boxed arrays.
func (l *lowerer) equalArrays(x, y place) *ir.Node {
	same := l.newSlot(ir.Bool)
	l.set(same, scalar{node: l.Bool(true)})
	xs, ys := l.arraySequence(x), l.arraySequence(y)
	l.count(xs.len, false, func(i *ir.Node, _ func()) {
		l.set(same, scalar{node: l.shortCircuit(token.LAND, l.get(same).node, func() *ir.Node {
			return l.equal(l.load(l.element(xs, i)), l.load(l.element(ys, i)), x.shape.element)
		})})
	})
	return l.get(same).node
}
