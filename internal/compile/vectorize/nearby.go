package vectorize

import (
	"math"
	"math/bits"
	"slices"

	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/machine"
	"github.com/volley-hpc/volley/internal/compile/poly"
)

// Where a register's lanes want elements close together, it loads all that lie there and looks the lanes up in place of gathering.

// A window is where such elements are guessed to lie.
type window struct {
	starts    *ir.Node // the first lane of each register has the index at which its window starts
	registers int
	likely    float64 // that the guess holds
}

// window returns the access's. It has no registers if there is none.
func (a access) window() window {
	const scaledRegisters, textRegisters = 2, 8
	if a.scattered == nil || a.flow == nil || a.typ.Size() > 4 || !a.target.Supports(machine.Lookup, ir.I32, true) ||
		a.size.Lanes < a.lanesIn(ir.I32) || !a.ranges.Of(a.scattered).Within(int32Range) {
		return window{}
	}
	if a.inputs.Of(a.scattered)&ir.FromData == 0 && !a.progresses(a.scattered) && !a.crossesRows(a.scattered) { // as when an image is scaled
		return window{a.scattered, scaledRegisters, 1}
	}
	if offsets, bytes := a.offsetsOf(a.node, nil); bytes == 1 && a.target.Supports(machine.LookupPair, ir.I32, true) { // as in a column of short texts
		return window{offsets, textRegisters, 0.5}
	}
	return window{}
}

func (a access) isNearby() bool { return a.window().starts == a.scattered && a.scattered != nil }

// crossesRows reports whether an index multiplies what differs between lanes by a stride.
func (l *layout) crossesRows(index *ir.Node) bool {
	for index.Op == ir.Within || index.Op == ir.SignExt {
		index = index.Args[0]
	}
	return slices.ContainsFunc(l.polys.Of(index), func(t poly.Term) bool {
		return slices.ContainsFunc(t.Factors, func(atom *ir.Node) bool {
			return !l.spread(atom).uniform() && (len(t.Factors) > 1 || atom.Op == ir.Within && l.crossesRows(atom))
		})
	})
}

// tryNearby looks the words up in a window if it can, and otherwise gathers them. If they need
// not be whole, they may end early.
func (a access) tryNearby(whole bool, gather func() bundle) bundle {
	w := a.window()
	if w.registers == 0 || whole && w.starts != a.scattered {
		return gather()
	}
	return a.mostly(w.likely, func(fail machine.Label) bundle { return a.lookUpNearby(w, whole, fail) }, gather)
}

func (a access) lookUpNearby(w window, whole bool, fail machine.Label) bundle {
	each, perWord := a.full(ir.I32), 4/a.typ.Size()
	count := w.registers * each.Lanes * perWord
	indexes, starts := a.vector(a.scattered, a.row, ir.I32), a.vector(w.starts, a.row, ir.I32)
	origin := func(i int) reg { return a.e.FirstLane(each, starts.regs[i]) }
	past := a.apply(ir.Sub, indexes, indexes.like(func(i int) reg { return a.e.Broadcast(each, origin(i)) }))
	allowed := count - 1
	if whole {
		allowed &^= perWord - 1
	}
	beyond := a.with(ir.And, a.fold(ir.Or, a.blend(a.mask, past, a.constant(a.whole(ir.I32), 0))), ^allowed)
	a.branchAny(true, fail, a.compare(ir.Ne, beyond, a.constant(each, 0)))
	places := a.with(ir.ShrU, past, bits.TrailingZeros(uint(perWord)))
	words := places.like(func(i int) reg {
		first := a.first.add(inReg(a.e.Convert(ir.SignExt, word, machine.Scalar(ir.I32), origin(i))))
		if a.ranges.Of(a.scattered).Lo < math.MinInt32+int64(count) { // past may have wrapped
			a.e.Branch(a.e.Compare(ir.Lt, machine.Scalar(ir.I32), a.e.Const(machine.Scalar(ir.I32), uint64(math.MaxInt32-count)), origin(i)), true, fail)
		}
		a.unlessHolds(first, count, fail)
		at := a.at(first)
		return a.choose(each, eachRow(w.registers, func(j int) reg { return a.e.Load(each, at.Plus(j*each.Bytes()), 0) }), places.regs[i])
	})
	if whole || perWord == 1 {
		return words
	}
	return a.apply(ir.ShrU, words, a.with(ir.Mul, a.with(ir.And, past, perWord-1), a.typ.Bits()))
}
