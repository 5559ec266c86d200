package footprint

// Certain returns the box of a store if, unless an item faults, the launch writes
// every byte of that box.
func (f *Footprint) Certain(l *Launch, a *Access) (b Box, ok bool) {
	buffer := &l.Buffers[a.Buffer]
	if !a.Certain || f.ElemSizes[a.Buffer] != buffer.ElemSize {
		return b, false
	}
	if f.evaluate(&b, l, a, 0, false); b.Empty() || b.Row != 0 {
		return b, b.Empty()
	}
	// The guard has narrowed the items to those that may store. A fresh evaluator,
	// which assumes nothing, must find that all of those do.
	e := evaluator{exprs: f.Exprs, launch: l, fuel: fuel}
	e.count = firstFree
	for axis, items := range b.Items[:3] {
		e.ranges[axis] = interval{items.First, items.First + items.Count - 1}
	}
	if a.Guard != 0 && !e.proves(a.Guard) {
		return b, false
	}
	var index value
	e.evaluate(&index, a.Index)
	valid := a.validIndexes(buffer)
	if !index.exact || !index.within(valid) || e.row != 0 || e.dead {
		return b, false
	}
	for v := firstFree; v < e.count; v++ {
		if index.factors[v] != 0 && f.Exprs[e.state.exprs[v]].Op != Choice {
			return b, false
		}
	}
	b.fill(&e.state, a, &index, index.interval)
	return b, true
}

// proves reports whether a condition holds wherever the variables lie.
func (e *evaluator) proves(ref Ref) bool {
	x := &e.exprs[ref]
	switch x.Op {
	case Unknown:
		return false
	case And:
		return e.proves(x.A) && e.proves(x.B)
	case Or:
		return e.proves(x.A) || e.proves(x.B)
	}
	var a, b value
	e.evaluate(&a, x.A)
	e.evaluate(&b, x.B)
	switch x.Op {
	case Eq:
		return a.single() && a.interval == b.interval
	case Ne:
		return a.intersect(b.interval).empty()
	case Lt, LtU:
		return a.hi < b.lo && (x.Op == Lt || a.lo >= 0)
	}
	return a.hi <= b.lo && (x.Op == Le || a.lo >= 0)
}
