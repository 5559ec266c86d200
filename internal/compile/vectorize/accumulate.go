package vectorize

import (
	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/machine"
	"github.com/volley-hpc/volley/internal/compile/opt"
)

// taken returns the values that an accumulation brings to its elements.
func (a access) taken() (all []bundle) {
	for _, arg := range a.node.Args[1:] {
		all = append(all, a.vector(arg, a.row, a.typ))
	}
	return all
}

// accumulateRows updates elements that all the gang's rows share with one load and one store, if it can.
func (g *gang) accumulateRows(n *ir.Node) bool {
	a, op := g.access(n, 0), n.Combine
	if g.rows(n.Args[0]) == g.size.Rows || g.active != nil || g.mayShare || a.space == ir.Private || !a.contiguous() || !a.supports(op) {
		return false
	}
	v := a.loadLanes()
	for row := range g.size.Rows {
		v = a.apply(op, ir.WithElement(op, v, g.access(n, row).taken())...)
	}
	a.storeLanes(v)
	return true
}

func (a access) accumulate() {
	switch op := a.node.Combine; {
	case a.of.Lanes > 0 && a.uniform(): // the lanes are one item
		s, at := machine.Scalar(a.typ), a.at(a.first)
		taken := eachRow(len(a.node.Args)-1, func(i int) reg { return a.scalar(a.node.Args[1+i], a.row) })
		a.e.Store(s, at, a.e.Op(op, s, ir.WithElement(op, a.e.Load(s, at, 0), taken)...), 0)
	case op == ir.Add && a.typ.IsInt() && a.uniform() && a.mask.regs != nil && a.spread(a.node.Args[1]).uniform():
		a.updateOnce(op, a.wordOp(ir.Mul, a.e.Op(ir.PopCount, word, a.maskBits(a.mask)), a.scalar(a.node.Args[1], a.row)))
	case a.setsBits():
		a.updateOnce(op, a.bits())
	case a.combinesLanes():
		a.accumulateTogether(op, a.taken())
	case !a.contiguous() && a.mask.regs != nil && a.flow != nil && a.size.Lanes > 1: // a test of range seldom fails
		a.ifAllLanes(access.accumulateEachLane, a.accumulateEachLane)
	case !a.contiguous() || !a.supports(op):
		a.accumulateEachLane()
	case a.inRun():
		a.storeLanes(a.apply(op, ir.WithElement(op, a.loadLanes(), a.taken())...))
	default:
		a.ifAllLanes(access.accumulate, a.accumulateEachLane)
	}
}

// combinesLanes reports whether an update's lanes all share one element, and can be combined first.
func (a access) combinesLanes() bool {
	op := a.node.Combine
	return a.uniform() && a.size.Lanes > 1 && op.IsPure() && op != ir.Eq && a.supports(op) && (a.mask.regs == nil || op == ir.Add || a.typ.IsInt())
}

// accumulateTogether combines lanes that all share one element, and then updates it once.
func (a access) accumulateTogether(op ir.Op, taken []bundle) {
	v := taken[0]
	if op == ir.FMA {
		op, v = ir.Add, a.apply(ir.Mul, taken...)
	}
	a.updateOnce(op, a.across(op, v))
}

func (a access) updateOnce(op ir.Op, v reg) {
	s := machine.Scalar(a.typ)
	a.e.Store(s, a.at(a.first), a.e.Op(op, s, a.e.Load(s, a.at(a.first), 0), v), 0)
}

// across combines the active lanes into a scalar. Floats under a mask must be added.
func (a access) across(op ir.Op, v bundle) reg {
	nothing := uint64(opt.Identity(op, ir.IntOfSize(a.typ.Size())))
	if a.typ.IsFloat() {
		nothing = 1 << (a.typ.Bits() - 1) // -0
	}
	v = a.fold(op, a.blend(a.mask, v, a.constant(a.whole(a.typ), nothing)))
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
	a.eachLaneUnrolled(a.mask, func(lane linear) func() {
		at := address(lane)
		var taken []reg
		for _, read := range readers {
			taken = append(taken, a.compute(a.typ, read(lane)))
		}
		return func() { do(lane, at, taken) }
	})
}

func (a access) accumulateEachLane() {
	op, s := a.node.Combine, machine.Scalar(a.typ)
	a.eachElement(func(_ linear, at machine.Address, taken []reg) {
		if op == ir.Add && a.typ.IsInt() {
			a.e.AddTo(a.typ, at, taken[0])
		} else {
			a.e.Store(s, at, a.e.Op(op, s, ir.WithElement(op, a.e.Load(s, at, 0), taken)...), 0)
		}
	})
}
