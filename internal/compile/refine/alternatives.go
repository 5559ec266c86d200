package refine

import (
	"slices"

	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/poly"
)

const maxAlternatives = 6

// loadAlternatives loads each of the few elements that the data may pick, such as the neighbour upwind, and then picks a value.
// That spares a gather. It guesses that all are in bounds.
func (r *round) loadAlternatives() {
	r.rebuild(func(n *ir.Node, early bool) bool {
		switch {
		case !early:
		case isBoundsCheck(n) && r.hasAlternatives(n.Args[0].Args[0]):
			r.eachAlternative(n.Args[0].Args[0], func(index *ir.Node) *ir.Node {
				r.guess(r.Op(ir.LtU, index, n.Args[0].Args[1]))
				return index
			})
			return false
		case n.Op == ir.Load && r.kernel.Buffers[n.Imm].Space == ir.Global && r.hasAlternatives(n.Args[0]):
			r.same[n] = r.eachAlternative(n.Args[0], func(index *ir.Node) *ir.Node {
				r.guessInBounds(n.Imm, n.Type, index)
				return r.Load(n.Type, int(n.Imm), index)
			})
			return false
		}
		return true
	})
}

func (r *round) followsData(n *ir.Node) bool { return r.inputs.Of(n)&ir.FromData != 0 }

// hasAlternatives reports whether an index is one of a few, by one choice that differs between lanes, and each lies beside that of the next lane.
func (r *round) hasAlternatives(index *ir.Node) bool {
	choice := r.polys.Of(index).Find(r.followsData)
	if choice == nil || choice.Op != ir.Select || choice.Type != ir.I64 || r.inputs.Of(choice)&ir.FromX == 0 {
		return false
	}
	slope, rest := r.polys.Of(index).Split(choice)
	isPlain := func(p poly.Poly) bool {
		return p.Find(r.followsData) == nil && !slices.ContainsFunc(p, func(t poly.Term) bool { return leaps(t, r.inputs) })
	}
	count := 0
	var arePlain func(n *ir.Node) bool
	arePlain = func(n *ir.Node) bool {
		if n.Op == ir.Select && r.followsData(n) {
			return arePlain(n.Args[1]) && arePlain(n.Args[2])
		}
		count++
		return count <= maxAlternatives && isPlain(r.polys.Of(n))
	}
	_, constant := slope.Constant()
	return (constant || slope.Find(func(atom *ir.Node) bool { return r.inputs.Of(atom) != 0 }) == nil) && isPlain(rest) && arePlain(choice)
}

// eachAlternative appends what use makes of each, and the same choice among those values.
func (r *round) eachAlternative(index *ir.Node, use func(index *ir.Node) *ir.Node) *ir.Node {
	choice := r.polys.Of(index).Find(r.followsData)
	var pick func(n *ir.Node) *ir.Node
	pick = func(n *ir.Node) *ir.Node {
		if n.Op == ir.Select && r.followsData(n) {
			return r.Op(ir.Select, n.Args[0], pick(n.Args[1]), pick(n.Args[2]))
		}
		return use(r.polys.Of(index).Build(r, func(atom *ir.Node) *ir.Node {
			if atom == choice {
				return n
			}
			return atom
		}))
	}
	return pick(choice)
}
