package vectorize

import (
	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/machine"
)

func (g *gang) load(n *ir.Node, row int) value {
	a := g.access(n, row)
	if a.space == ir.Private && a.contiguous() {
		a.mask = bundle{}
	}
	var v value
	switch parts := a.packedParts(); {
	case parts != nil:
		v.lanes = a.loadPacked(parts)
	case a.uniform():
		v.scalar = inReg(g.e.Load(machine.Scalar(a.typ), a.at(a.first), 0))
	case a.contiguous():
		a.prefetch(a.at(a.first))
		v.lanes = a.loadLanes()
	default:
		v = a.loadApart()
	}
	// A racing store could make two loads of an index differ, and only one is checked.
	if (a.uniform() || a.contiguous() && a.mask.regs == nil) && (a.typ.IsFloat() || !g.written[n.Imm] || a.space != ir.Global) {
		v.source = &source{a.at(a.first), a.typ, g.b.Epoch()}
	}
	return v
}

// loadLanes loads contiguous elements.
func (a access) loadLanes() bundle {
	if a.inRun() {
		return a.loadRun(a.whole(a.typ), a.at(a.first), a.mask)
	}
	result := a.newVariable(a.constant(a.whole(a.typ), 0))
	a.ifAllLanes(func(a access) { a.set(result, a.loadLanes()) }, func() { a.set(result, a.gather()) })
	return a.get(result)
}

func (a access) loadApart() value {
	if a.mask.regs != nil {
		if a.inFirstRecords() {
			v, _ := a.loadField()
			return v
		}
		return a.loadScattered()
	}
	if v, ok := a.loadTransposed(); ok {
		return v
	}
	if a := a.rising(); a.contiguous() {
		return value{lanes: a.inOrder(a.loadLanes())}
	}
	if v, ok := a.rising().loadField(); ok {
		return v
	}
	if v, ok := a.loadOddField(); ok {
		return v
	}
	if a.shuffles() {
		return a.loadPermuted()
	}
	if r, ok := a.repetition(); ok {
		return r.load()
	}
	return a.loadScattered()
}

func (g *gang) write(n *ir.Node, row int) {
	a := g.access(n, row)
	switch {
	case n.Op == ir.Store:
		a.store()
	case g.mayShare && a.space == ir.Global:
		shared, done := g.b.NewLabel(), g.b.NewLabel()
		g.e.Branch(g.isAtomic(), true, shared)
		g.b.Scope(0.5, a.accumulate)
		g.b.Jump(done)
		g.b.Mark(shared)
		g.b.Scope(0.5, func() { a.atomic() })
		g.b.Mark(done)
	default:
		a.accumulate()
	}
}

// inRun reports whether whole registers can do the access.
func (a access) inRun() bool {
	return a.contiguous() && (a.mask.regs == nil || a.supports(machine.Masked))
}

func (a access) store() {
	stored := a.node.Args[1]
	switch parts := a.packedParts(); {
	case parts != nil:
		a.storePacked(parts)
	case a.uniform() && a.spread(stored).uniform():
		a.e.Store(machine.Scalar(a.typ), a.at(a.first), a.scalar(stored, a.row), 0)
	case a.contiguous() && a.space == ir.Private && a.mask.regs != nil: // a load would wait long for a masked store
		mask := a.mask
		a.mask = bundle{}
		a.storeLanes(a.blend(mask, a.vector(stored, a.row, a.typ), a.loadLanes()))
	case a.inRun():
		a.storeLanes(a.vector(stored, a.row, a.typ))
	case a.contiguous():
		a.ifAllLanes(access.store, a.scatter)
	case a.rising().contiguous():
		a = a.rising()
		a.storeLanes(a.inOrder(a.vector(stored, a.row, a.typ)))
	case a.shuffles() && a.mask.regs == nil && (a.stride == -1 || a.supports(machine.Masked)):
		a.storePermuted([]*ir.Node{stored})
	default:
		a.scatter()
	}
}

func (a access) scatter() {
	if !a.supports(machine.Scatter) && (a.typ.Size() < 4 || !a.hasPlainAddresses()) {
		a.storeEachLane()
		return
	}
	lanes := a.vector(a.node.Args[1], a.row, a.typ)
	if a.hasPlainAddresses() {
		address := a.fixedAddresses()
		for i, r := range lanes.regs {
			a.e.StoreLanes(lanes.each, laneAddresses(address, lanes.each, i), r)
		}
		return
	}
	at, indexes := a.vectorAddress()
	a.eachIndexed(a.typ, at, indexes, func(each machine.Shape, first int, at machine.Address, mask reg) {
		a.e.Scatter(each, at, indexes.each.Type, a.slice(lanes, first, each.Lanes).regs[0], mask)
	})
}

func (a access) storeLanes(v bundle) {
	if a.mask.regs == nil {
		a.storeWhole(v, a.at(a.first))
	} else {
		a.storeRun(v, a.at(a.first), a.mask)
	}
}

func (a access) storeEachLane() {
	address, read := a.addresses(), a.reader(a.node.Args[1], a.row, 1)
	a.eachLaneUnrolled(a.mask, func(lane linear) func() {
		at, v := address(lane), a.compute(a.typ, read(lane))
		return func() { a.e.Store(machine.Scalar(a.typ), at, v, 0) }
	})
}
