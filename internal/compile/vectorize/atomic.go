package vectorize

import (
	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/machine"
)

// atomic does an Atomic or an Accumulate lane by lane, and returns the elements from before.
func (a access) atomic() (old value) {
	if a.node.Combine == ir.Load && !a.spread(a.node).varying {
		return value{scalar: inReg(a.atomicStep(a.at(a.first), nil))}
	}
	if a.uses[a.node] == 0 && a.combinesLanes() && a.node.Combine != ir.FMA {
		a.atomicStep(a.at(a.first), []reg{a.across(a.node.Combine, a.vector(a.node.Args[1], a.row, a.typ))})
		return value{}
	}
	s, buffer := machine.Scalar(a.typ), a.laneBuffer(laneBuffers-1)
	wanted := a.uses[a.node] > 0 && a.size.Lanes > 1
	a.eachElement(func(lane linear, at machine.Address, taken []reg) {
		element := a.atomicStep(at, taken)
		if old.scalar = inReg(element); wanted {
			a.e.Store(s, a.laneAt(buffer, a.typ, lane), element, 0)
		}
	})
	if wanted {
		return value{lanes: a.loadRun(a.whole(a.typ), buffer, bundle{})}
	}
	return old
}

func (a access) atomicStep(at machine.Address, taken []reg) (old reg) {
	op, s, asInt := a.node.Combine, machine.Scalar(a.typ), machine.Scalar(ir.IntOfSize(a.typ.Size()))
	recast := func(to, from machine.Shape, r reg) reg {
		if to == from {
			return r
		}
		return a.e.Convert(ir.Bitcast, to, from, r)
	}
	updated := func(bits reg) reg {
		switch op {
		case ir.Load:
			return bits
		case ir.Store:
			return recast(asInt, s, taken[0])
		case ir.Eq:
			return a.e.Select(asInt, a.e.Compare(ir.Eq, asInt, bits, recast(asInt, s, taken[0])), recast(asInt, s, taken[1]), bits)
		}
		return recast(asInt, s, a.e.Op(op, s, ir.WithElement(op, recast(s, asInt, bits), taken)...))
	}
	switch {
	case a.space != ir.Global: // a group runs on one thread
		old = a.e.Load(asInt, at, 0)
		a.e.Store(asInt, at, updated(old), 0)
	case op == ir.Load:
		old = a.e.LoadAtomically(asInt.Type, at)
	case op == ir.Add && a.typ.IsInt():
		old = a.e.AddAtomically(a.typ, at, taken[0])
	default:
		seen := a.b.EmptyVar(machine.Word)
		a.b.ShortLoop(1, func(retry machine.Label) {
			bits := a.e.Load(asInt, at, 0)
			a.b.Set(seen, bits)
			a.e.SwapOrBranch(asInt.Type, at, bits, updated(bits), retry)
		})
		old = a.b.Get(seen)
	}
	return recast(s, asInt, old)
}
