package refine

import (
	"slices"

	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/poly"
)

const (
	// maxGangSide bounds a gang along either axis.
	maxGangSide = 64
	// Steps of an address, in bytes, that cannot wrap within a gang.
	maxNearStep, maxFarStep = 1 << 20, 1 << 40
)

// ownElements turns accumulations into loads and stores, which a loop can then hold, where no two items of a gang
// share an element. Other threads need no thought: the wide body never accumulates into memory that they share.
// Nor do other buffers: a launch is refused if one item's element is another's through a second slice.
func (r *round) ownElements() {
	updates, repeated := make([][]*ir.Node, len(r.kernel.Buffers)), map[uint64]bool{}
	ir.Walk(r.Func.Body, func(n *ir.Node) {
		if n.Op.IsAccess() {
			updates[n.Imm] = append(updates[n.Imm], n)
		}
		if n.Op == ir.Loop {
			ir.Walk(n.Body, func(n *ir.Node) {
				if n.Op == ir.Accumulate {
					repeated[n.Imm] = true
				}
			})
		}
	})
	owned := map[uint64]bool{}
	for i, all := range updates {
		owned[uint64(i)] = repeated[uint64(i)] && r.kernel.Buffers[i].Space == ir.Global && r.guessOwned(all)
	}
	r.updateInPlace(func(n *ir.Node) bool { return owned[n.Imm] })
}

// updateInPlace turns the accumulations that match into loads and stores.
func (r *round) updateInPlace(match func(*ir.Node) bool) {
	r.rebuild(func(n *ir.Node, _ bool) bool {
		if n.Op != ir.Accumulate || !match(n) {
			return true
		}
		old := r.Load(n.Accessed(), int(n.Imm), n.Args[0])
		r.Store(int(n.Imm), n.Args[0], r.Op(n.Combine, ir.WithElement(n.Combine, old, slices.Clone(n.Args[1:]))...))
		r.changed = true
		return false
	})
}

// guessOwned reports whether a buffer's accesses all accumulate into a record that is the item's own, given the guess that it may make.
func (r *round) guessOwned(accesses []*ir.Node) bool {
	first := r.spotOf(accesses[0])
	lo, hi := first.offset, first.offset
	for _, n := range accesses {
		s := r.spotOf(n)
		if n.Op != ir.Accumulate || s.family != first.family || max(s.offset, -s.offset) > maxNearStep {
			return false
		}
		lo, hi = min(lo, s.offset), max(hi, s.offset+int64(s.typ.Size()))
	}
	steps, ok := r.stepsByAxis(r.polys.Bytes(accesses[0]))
	for near := range steps {
		step, constant := steps[near].Constant()
		switch far := steps[1-near]; {
		case !ok || !constant || step < hi-lo || step > maxNearStep:
		case !ir.UsesY(r.Func):
			return true
		case len(far) > 0:
			r.guessAtStart(func() *ir.Node {
				copies := map[*ir.Node]*ir.Node{}
				pitch := far.Build(r, func(atom *ir.Node) *ir.Node { return r.again(atom, func(*ir.Node) bool { return false }, copies) })
				least := r.with(ir.Mul, r.with(ir.Min, r.Leaf(ir.Size, ir.I64, uint64(near)), maxGangSide), step)
				return r.with(ir.LtU, r.Op(ir.Sub, pitch, least), maxFarStep)
			})
			return true
		}
	}
	return false
}

// stepsByAxis returns how an address grows with X and with Y, if the launch fixes both, and all else in it but Z.
func (r *round) stepsByAxis(address poly.Poly) (steps [2]poly.Poly, ok bool) {
	for axis := range steps {
		if atom := address.Find(func(n *ir.Node) bool { return n.Op == ir.Item && n.Imm == uint64(axis) }); atom != nil {
			steps[axis], address = address.Split(atom)
		}
	}
	moves := func(n *ir.Node) bool { return r.inputs.Of(n) != 0 }
	return steps, steps[0].Find(moves) == nil && steps[1].Find(moves) == nil &&
		address.Find(func(n *ir.Node) bool { return r.inputs.Of(n)&^ir.FromZ != 0 }) == nil
}
