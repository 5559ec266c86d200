package vectorize

import (
	"github.com/volley-hpc/volley/internal/abi"
	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/machine"
)

// An access is one row of a Load, Store or Accumulate.
type access struct {
	*gang
	node  *ir.Node
	row   int
	typ   ir.Type
	mask  bundle
	space ir.Space
	// Lane i's index is first + i*stride, plus apart times lane i of scattered if there is one.
	first         linear
	stride, apart int64
	scattered     *ir.Node
}

func (g *gang) access(n *ir.Node, row int) access {
	a := access{gang: g, node: n, row: row, typ: n.Accessed(), mask: g.activeIn(row), space: g.kernel.Buffers[n.Imm].Space, apart: 1}
	if n.Safe {
		a.mask = g.present
	}
	index := n.Args[0]
	for index.Op == ir.Add && g.spread(index).varying {
		fixed, rest := index.Args[1], index.Args[0]
		if !g.spread(fixed).uniform() {
			fixed, rest = rest, fixed
		}
		if !g.spread(fixed).uniform() {
			break
		}
		a.first, index = a.first.add(g.value(fixed, row).scalar), rest
	}
	if s := g.spread(index); s.varying {
		a.scattered = index
	} else {
		a.first, a.stride = a.first.add(g.value(index, row).scalar), s.stride
	}
	if a.space == ir.Private { // by row, then element, then lane
		buffer := g.kernel.Buffers[n.Imm]
		a.apart = int64(g.size.Lanes)
		a.first = a.first.plus(int64(row * buffer.Count * buffer.ElemSize / a.typ.Size())).scaled(a.apart)
		a.stride = a.stride*a.apart + g.alongAxis(0).stride
	}
	return a
}

func (a access) uniform() bool    { return a.scattered == nil && a.stride == 0 }
func (a access) contiguous() bool { return a.scattered == nil && a.stride == 1 }

func (a access) supports(op ir.Op) bool { return a.target.Supports(op, a.typ, true) }

func (a access) at(index linear) machine.Address {
	array, inFrame := a.inFrame[a.node.Imm]
	if !inFrame {
		array.Base = a.pointer(a.node.Imm)
	}
	return a.locate(array, index, a.typ.Size())
}

func (n *entry) pointer(buffer uint64) reg {
	return n.e.InputPointer(machine.Input{Param: machine.Args, Offset: n.kernel.Buffers[buffer].Offset})
}

// addresses prepares to find each lane's address in turn.
func (a access) addresses() func(lane linear) machine.Address {
	scattered := func(linear) linear { return linear{} }
	if a.scattered != nil {
		scattered = a.reader(a.scattered, a.row, 0)
	}
	return func(lane linear) machine.Address {
		return a.at(a.first.add(lane.scaled(a.stride)).add(scattered(lane).scaled(a.apart)))
	}
}

// vectorAddress returns a scalar address, and a vector of indexes from there.
func (a access) vectorAddress() (machine.Address, bundle) {
	whole := a.whole(ir.I32)
	if a.space == ir.Global {
		at := a.at(a.first)
		if at.Index != 0 {
			at.Base = a.e.Advance(at.Base, at.Index, at.Scale)
		}
		switch {
		case a.scattered == nil:
			return at, a.ramp(whole, a.stride)
		case a.ranges.Of(a.scattered).Within(int32Range):
			return at, a.vector(a.scattered, a.row, ir.I32)
		}
		return at, a.vector(a.scattered, a.row, ir.I64)
	}
	// Within the frame, the whole index is small however its parts wrap.
	indexes := a.apply(ir.Add, a.broadcast(whole, a.compute(ir.I32, a.first)), a.ramp(whole, a.stride))
	if a.scattered != nil {
		indexes = a.apply(ir.Add, indexes, a.apply(ir.Mul, a.vector(a.scattered, a.row, ir.I32), a.constant(whole, uint64(a.apart))))
	}
	return a.at(linear{}), indexes
}

// eachIndexed calls do for each register's worth of a gather or a scatter.
func (a access) eachIndexed(do func(each machine.Shape, first int, at machine.Address, index ir.Type, mask reg)) {
	at, indexes := a.vectorAddress()
	each, mask := a.whole(a.typ), a.maskFor(a.mask, a.typ)
	each.Lanes = min(indexes.each.Lanes, a.target.VectorBytes()/a.typ.Size())
	for first := 0; first < a.size.Lanes; first += each.Lanes {
		var part bundle
		if mask.regs != nil {
			part = a.slice(mask, first, each.Lanes)
		}
		at.Index, at.Scale = a.slice(indexes, first, each.Lanes).regs[0], a.typ.Size()
		do(each, first, at, indexes.each.Type, part.part(0))
	}
}

// ifAllLanes emits both ways to do an access that the target cannot mask.
func (a access) ifAllLanes(all func(access), some func()) {
	partial, done := a.b.NewLabel(), a.b.NewLabel()
	a.branchAny(true, partial, a.apply(ir.Not, a.mask))
	a.b.Scope(0.5, func() {
		a.mask = bundle{}
		all(a)
	})
	a.b.Jump(done)
	a.b.Mark(partial)
	a.b.Scope(0.5, some)
	a.b.Mark(done)
}

// prefetch asks for the lines that later gangs will need. In a long body the
// processor does not look far enough ahead to overlap their misses by itself.
func (a access) prefetch() {
	const lineBytes, distance = 64, 2048
	stream := stream{a.node.Imm, a.row}
	if !a.streams || len(a.open) > 0 || a.fetched[stream] {
		return
	}
	a.fetched[stream] = true
	for offset := 0; offset < a.size.Lanes*a.typ.Size(); offset += lineBytes {
		a.e.Prefetch(a.at(a.first).Plus(distance + offset))
	}
}

func (g *gang) load(n *ir.Node, row int) value {
	a := g.access(n, row)
	if a.space == ir.Private && a.contiguous() {
		a.mask = bundle{}
	}
	if a.contiguous() && a.space == ir.Global {
		a.prefetch()
	}
	var v value
	switch {
	case a.uniform():
		v.scalar = inReg(g.e.Load(machine.Scalar(a.typ), a.at(a.first), 0))
	case a.shuffles() && a.mask.regs == nil:
		v = a.loadStrided()
	default:
		v.lanes = a.loadLanes()
	}
	// A racing store could make two loads of an index differ, and only one is checked.
	if (a.uniform() || a.contiguous() && a.mask.regs == nil) && (a.typ.IsFloat() || !g.written[n.Imm] || a.space != ir.Global) {
		v.source = &source{a.at(a.first), a.typ, g.b.Epoch()}
	}
	return v
}

func (a access) loadLanes() bundle {
	switch {
	case a.inRun():
		return a.loadRun(a.whole(a.typ), a.at(a.first), a.mask)
	case a.contiguous():
		result := a.newVariable(a.constant(a.whole(a.typ), 0))
		a.ifAllLanes(func(a access) { a.set(result, a.loadLanes()) }, func() { a.set(result, a.gather()) })
		return a.get(result)
	}
	return a.gather()
}

func (a access) gather() bundle {
	if !a.supports(machine.Gather) {
		return a.loadEachLane()
	}
	var pieces []bundle
	a.eachIndexed(func(each machine.Shape, _ int, at machine.Address, index ir.Type, mask reg) {
		pieces = append(pieces, bundle{each, []reg{a.e.Gather(each, at, index, mask)}})
	})
	return a.concat(pieces...)
}

func (a access) loadEachLane() bundle {
	address := a.addresses()
	return a.fromLanes(a.typ, a.mask, func(lane linear) reg { return a.e.Load(machine.Scalar(a.typ), address(lane), 0) })
}

func (g *gang) write(n *ir.Node, row int) {
	a := g.access(n, row)
	if a.contiguous() && a.space == ir.Global {
		a.prefetch()
	}
	switch {
	case n.Op == ir.Store:
		a.store()
	case g.mayShare && a.space == ir.Global:
		shared, done := g.b.NewLabel(), g.b.NewLabel()
		g.e.Branch(g.e.Input(ir.Bool, machine.Input{Param: machine.Task, Offset: abi.TaskAtomic}), true, shared)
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
	switch {
	case a.uniform() && a.spread(stored).uniform():
		a.e.Store(machine.Scalar(a.typ), a.at(a.first), a.scalar(stored, a.row), 0)
	case a.inRun():
		a.storeLanes(a.vector(stored, a.row, a.typ))
	case a.contiguous() && a.space == ir.Private:
		mask := a.mask
		a.mask = bundle{}
		a.storeLanes(a.blend(mask, a.vector(stored, a.row, a.typ), a.loadLanes()))
	case a.contiguous():
		a.ifAllLanes(access.store, a.scatter)
	case a.shuffles() && a.mask.regs == nil && (a.stride == -1 || a.supports(machine.Masked)):
		a.storeStrided([]*ir.Node{stored})
	default:
		a.scatter()
	}
}

func (a access) scatter() {
	if !a.supports(machine.Scatter) {
		a.storeEachLane()
		return
	}
	lanes := a.vector(a.node.Args[1], a.row, a.typ)
	a.eachIndexed(func(each machine.Shape, first int, at machine.Address, index ir.Type, mask reg) {
		a.e.Scatter(each, at, index, a.slice(lanes, first, each.Lanes).regs[0], mask)
	})
}

func (a access) storeLanes(v bundle) { a.storeRun(v, a.at(a.first), a.mask) }

func (a access) storeEachLane() {
	address, read := a.addresses(), a.reader(a.node.Args[1], a.row, 1)
	a.eachLane(a.mask, func(lane linear) {
		a.e.Store(machine.Scalar(a.typ), address(lane), a.compute(a.typ, read(lane)), 0)
	})
}

// withElement orders the arguments of an accumulation's operation.
func withElement[T any](op ir.Op, element T, taken []T) []T {
	if op == ir.FMA {
		return append(taken, element)
	}
	return []T{element, taken[0]}
}

func (a access) accumulate() {
	op := a.node.Combine
	taken := func() (all []bundle) {
		for _, arg := range a.node.Args[1:] {
			all = append(all, a.vector(arg, a.row, a.typ))
		}
		return all
	}
	switch {
	case a.combinesLanes():
		a.accumulateTogether(op, taken())
	case !a.contiguous() || !a.supports(op):
		a.accumulateEachLane()
	case a.inRun():
		a.storeLanes(a.apply(op, withElement(op, a.loadLanes(), taken())...))
	default:
		a.ifAllLanes(access.accumulate, a.accumulateEachLane)
	}
}

// combinesLanes reports whether an update's lanes all share one element, and can be combined first.
func (a access) combinesLanes() bool {
	op := a.node.Combine
	return a.uniform() && a.size.Lanes > 1 && op.IsPure() && op != ir.Eq && a.supports(op) && (a.mask.regs == nil || op == ir.Add && a.typ.IsInt())
}

// accumulateTogether combines lanes that all share one element, and then updates it once.
func (a access) accumulateTogether(op ir.Op, taken []bundle) {
	v, s := taken[0], machine.Scalar(a.typ)
	if op == ir.FMA {
		op, v = ir.Add, a.apply(ir.Mul, taken...)
	}
	a.e.Store(s, a.at(a.first), a.e.Op(op, s, a.e.Load(s, a.at(a.first), 0), a.across(op, v)), 0)
}

// across combines the active lanes into a scalar. Under a mask, op must be Add.
func (a access) across(op ir.Op, v bundle) reg {
	v = a.fold(op, a.blend(a.mask, v, a.constant(a.whole(a.typ), 0)))
	for distance := v.each.Lanes / 2; distance > 0; distance /= 2 {
		v = a.apply(op, v, a.swap(v, distance))
	}
	return a.e.FirstLane(v.each, v.regs[0])
}

// eachElement calls do for each active lane in turn, as lanes may share an
// element, with its address and the access's other arguments.
func (a access) eachElement(do func(lane linear, at machine.Address, taken []reg)) {
	address := a.addresses()
	var readers []func(linear) linear
	for i, arg := range a.node.Args[1:] {
		readers = append(readers, a.reader(arg, a.row, 1+i))
	}
	a.eachLane(a.mask, func(lane linear) {
		at := address(lane)
		var taken []reg
		for _, read := range readers {
			taken = append(taken, a.compute(a.typ, read(lane)))
		}
		do(lane, at, taken)
	})
}

func (a access) accumulateEachLane() {
	op, s := a.node.Combine, machine.Scalar(a.typ)
	a.eachElement(func(_ linear, at machine.Address, taken []reg) {
		if op == ir.Add && a.typ.IsInt() {
			a.e.AddTo(a.typ, at, taken[0])
		} else {
			a.e.Store(s, at, a.e.Op(op, s, withElement(op, a.e.Load(s, at, 0), taken)...), 0)
		}
	})
}
