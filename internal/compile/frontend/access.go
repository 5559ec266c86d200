package frontend

import (
	"go/types"
	"slices"

	"github.com/volley-hpc/volley/internal/compile/ir"
)

// load reads a place.
func (l *lowerer) load(p place) value {
	if p.shape.count == 0 {
		return nil
	}
	if p.shape.hasBoxes {
		return l.loadBoxes(p)
	}
	return l.dispatch(p.selector, p.shape, func(ts targets) value { return l.loadFrom(ts, p) })
}

// store writes a place.
func (l *lowerer) store(p place, v value) {
	if p.shape.hasBoxes {
		l.storeBoxes(p, v, false)
		return
	}
	l.modify(p, func(ts targets) { l.storeTo(ts, p, v) })
}

// update replaces the value in a place. The read and the write stay in one
// body, where the optimiser can see an accumulation.
func (l *lowerer) update(p place, change func(old value) value) {
	l.modify(p, func(ts targets) { l.storeTo(ts, p, change(l.loadFrom(ts, p))) })
}

func (l *lowerer) modify(p place, write func(targets)) {
	if p.shape.size == 0 {
		return
	}
	l.writeTargets(p, l.shapeOf(types.NewTuple()), func(ts targets) value {
		write(ts)
		return nil
	})
}

// writeTargets is dispatch for an access that needs p to be writable.
func (l *lowerer) writeTargets(p place, result *shape, write func(targets) value) value {
	return l.dispatch(p.selector, result, func(ts targets) value {
		if reason := ts[0].region.frozen; reason != "" {
			return l.refuseValue(result, "%s", reason)
		}
		if r := ts[0].region; r.kind == foreignRegion {
			l.refuseForeign(r)
			return l.zero(result)
		}
		l.noteWrite(ts[0].region)
		return write(ts)
	})
}

// loadFrom reads p, which is one of some targets in one region.
func (l *lowerer) loadFrom(ts targets, p place) value {
	switch r := ts[0].region; {
	case r.kind == foreignRegion:
		l.refuseForeign(r)
		return l.zero(p.shape)
	case r.kind == bufferRegion && !p.shape.plain && p.shape.kind == structKind:
		return l.loadMixed(ts, p)
	case r.kind == bufferRegion:
		if !l.fitsBuffer(r, p.shape) || r.source() == l.zeros {
			return l.zero(p.shape)
		}
		var v value
		for _, c := range l.cellsOf(p.shape) {
			loaded := l.Load(c.inMemory(), l.bufferOf(r), l.cellIndex(r, p, c))
			if l.checkSize(loaded.ID); r.source().text != "" {
				loaded.Contents = &r.source().text
			}
			v = append(v, scalar{node: l.fromMemory(loaded, c.typ)})
		}
		return v
	}
	v := l.contents(ts[0], p.shape)
	for _, t := range ts[1:] {
		v = l.choose(l.isAt(p, t), l.contents(t, p.shape), v)
	}
	return v
}

// loadMixed reads, from a buffer, what holds more than numbers. A kernel may
// carry the references in it along, but not follow them.
func (l *lowerer) loadMixed(ts targets, p place) (v value) {
	r, s := ts[0].region, p.shape
	switch {
	case s.count == 0:
	case s.plain:
		v = l.loadFrom(ts, p)
	case s.kind == structKind || s.kind == arrayKind:
		p.selector.targets = ts
		for i := range s.parts() {
			v = append(v, l.loadMixed(ts, l.part(p, i))...)
		}
	default:
		if r.beyond == nil {
			r.beyond = l.newRegion(foreignRegion, "a reference in an element of "+r.name)
		}
		v = l.zero(s)
		v[selectorCell] = l.selectorOf(r.beyond)
		for i := lenCell; i < len(v); i++ {
			word := cell{ir.I64, (i - offsetCell) * ir.I64.Size()}
			v[i].node = l.Load(word.typ, l.bufferOf(r), l.cellIndex(r, p, word))
		}
	}
	return v
}

func (l *lowerer) storeTo(ts targets, p place, v value) {
	r := ts[0].region
	if r.kind == bufferRegion {
		if l.fitsBuffer(r, p.shape) {
			for i, c := range l.cellsOf(p.shape) {
				l.checkSize(l.Store(l.bufferOf(r), l.cellIndex(r, p, c), l.toMemory(v[i].node)).ID)
			}
		}
		return
	}
	if p.shape.count == 0 || slices.ContainsFunc(v, func(x scalar) bool { return l.escapes(x.targets, r) }) {
		return
	}
	for _, t := range ts {
		stored := v
		if len(ts) > 1 {
			stored = l.choose(l.isAt(p, t), v, l.contents(t, p.shape))
		}
		l.setAll(r.slots[t.cell:][:p.shape.count], stored)
	}
}

// contents reads a value of shape s from a variable or a fixed region.
func (l *lowerer) contents(t target, s *shape) value {
	if t.region.kind == fixedRegion {
		return t.region.contents[t.cell:][:s.count]
	}
	return l.getAll(t.region.slots[t.cell:][:s.count])
}

func (l *lowerer) isAt(p place, t target) *ir.Node {
	return l.Op(ir.Eq, p.offset, l.int(t.offset/p.shape.align))
}

// cellIndex counts values of the cell's type from the start of r's buffer, which holds p.
func (l *lowerer) cellIndex(r *region, p place, c cell) *ir.Node {
	size := c.typ.Size()
	return l.plus(l.times(p.offset, p.shape.align/size), l.int((r.source().start+c.offset)/size))
}

func (l *lowerer) fitsBuffer(r *region, s *shape) bool {
	if !s.plain {
		l.refuse("a kernel can reach only numbers and bools in the elements of %s, not a %s; flatten the data into one slice, with offsets",
			r.name, l.typeName(s.typ))
	}
	return s.plain
}

// escapes refuses to keep, in a variable, references to what ends sooner.
// Each iteration would need a copy of its own, which is an allocation.
func (l *lowerer) escapes(ts targets, holder *region) bool {
	for _, t := range ts {
		if t.region.depth > holder.keeps {
			l.refuse("a reference to %s outlives the loop iteration that made it; copy the value, or declare it before the loop", t.region.name)
			return true
		}
	}
	return false
}
