package frontend

import (
	"go/ast"
	"slices"

	"github.com/volley-hpc/volley/internal/compile/ir"
)

// A sequence is the elements of an array, a slice or a string.
type sequence struct {
	first    place // its targets are those of all the elements
	len, cap *ir.Node
}

func (l *lowerer) sequenceOf(v value, s *shape) sequence {
	return sequence{place{l.shapeOf(s.elem), v[selectorCell], v[offsetCell].node}, v[lenCell].node, v[len(v)-1].node}
}

func (l *lowerer) arraySequence(array place) sequence {
	s := array.shape
	selector := scalar{array.selector.node, array.selector.targets.elements(s)}
	return sequence{place{s.element, selector, array.offset}, l.int(s.length), l.int(s.length)}
}

// value returns the sequence as a slice or a string of shape s.
func (q sequence) value(s *shape) value {
	return append(q.first.address(), valueOf(q.len, q.cap)...)[:s.count]
}

// element returns the place of an element, without a check.
func (l *lowerer) element(q sequence, index *ir.Node) place {
	p := q.first
	p.offset = l.plus(p.offset, l.times(index, p.shape.size/p.shape.align))
	return p
}

// slice lowers x[low:high:max], with Go's checks in Go's order.
func (l *lowerer) slice(e *ast.SliceExpr) value {
	s, limit := l.shapeAt(e.X), "length"
	var q sequence
	if s.kind == sliceKind || s.kind == stringKind {
		q = l.sequenceOf(l.expr(e.X), s)
	} else {
		q = l.arraySequence(l.locateBase(e.X)())
	}
	if s.kind == sliceKind {
		limit = "capacity"
	}
	bound := func(e ast.Expr, missing *ir.Node) *ir.Node {
		if e == nil {
			return missing
		}
		return l.index(e)
	}
	low, high, end := bound(e.Low, l.int(0)), bound(e.High, q.len), bound(e.Max, q.cap)
	l.moveTo(e.Lbrack)
	check := func(e ast.Expr, x, limit *ir.Node, format string) {
		if e != nil && !l.inPrelude() {
			l.check(l.Op(ir.LeU, x, limit), "slice bounds out of range "+format, x, limit).Unsigned = l.shapeAt(e).unsigned
		}
	}
	if e.Slice3 {
		check(e.Max, end, q.cap, "[::%d] with "+limit+" %d")
		check(e.High, high, end, "[:%d:%d]")
		check(e.Low, low, high, "[%d:%d:]")
	} else {
		check(e.High, high, q.cap, "[:%d] with "+limit+" %d")
		check(e.Low, low, high, "[%d:%d]")
	}
	if e.Low != nil {
		high, end = l.Op(ir.Sub, high, low), l.Op(ir.Sub, end, low)
	}
	return sequence{l.element(q, low), high, end}.value(l.shapeAt(e))
}

// prefix checks that q is long enough, and returns its start as an array of shape s.
func (l *lowerer) prefix(q sequence, s *shape) place {
	length := l.int(s.length)
	l.check(l.Op(ir.LeU, length, q.len), "cannot convert slice with length %d to array or pointer to array with length %d", q.len, length)
	all := q.first.selector.targets
	starts := slices.DeleteFunc(slices.Clone(all), func(start target) bool {
		for i := range min(s.length, len(all)+1) {
			if !all.contains(start.moved(s.part(i))) {
				return true
			}
		}
		return false
	})
	return place{s, scalar{q.first.selector.node, starts}, q.first.offset}
}

// copy lowers the built-in function, and returns the number of elements.
func (l *lowerer) copy(dst, src sequence) *ir.Node {
	count := l.Op(ir.Min, dst.len, src.len)
	move := func(i *ir.Node) {
		v := l.load(l.element(src, i))
		l.store(l.element(dst, i), v)
	}
	forwards := func() { l.count(count, false, func(i *ir.Node, _ func()) { move(i) }) }
	to, from := dst.first.selector.targets, src.first.selector.targets
	aliased := to.include(func(d *region) bool {
		return d.isShared() && from.include(func(s *region) bool { return s.source() != d && s.source().isShared() })
	})
	inPlace := to.include(func(d *region) bool { return from.include(func(s *region) bool { return s == d }) })
	if !aliased && !inPlace {
		forwards()
		return count
	}
	distance := l.Op(ir.Sub, l.byteAddress(dst.first, aliased), l.byteAddress(src.first, aliased))
	startsWithin := l.Op(ir.And, l.Op(ir.Lt, l.int(0), distance), l.Op(ir.Lt, distance, l.times(count, dst.first.shape.size)))
	if !inPlace {
		l.rareCond = startsWithin
	}
	l.branch(startsWithin, func() {
		last := l.Op(ir.Sub, count, l.int(1))
		l.count(count, false, func(i *ir.Node, _ func()) { move(l.Op(ir.Sub, last, i)) })
	}, forwards)
	return count
}

func (l *lowerer) clear(q sequence) {
	l.count(q.len, false, func(i *ir.Node, _ func()) { l.store(l.element(q, i), l.zero(q.first.shape)) })
}
