package refine

import (
	"maps"

	"github.com/volley-hpc/volley/internal/compile/ir"
)

// A family is the accesses of a buffer whose addresses differ by constants.
type family struct {
	buffer uint64
	base   string
}

// A spot is the bytes that an access touches.
type spot struct {
	family
	offset int64
	typ    ir.Type
}

func (r *round) spotOf(n *ir.Node) spot {
	t := n.Accessed()
	base, offset := r.polys.Bytes(n).Offset()
	return spot{family{n.Imm, base.Key()}, offset, t}
}

// misses reports whether two spots would have no byte in common, if their buffers started together.
func (s spot) misses(t spot) bool {
	return s.base == t.base && (s.offset+int64(s.typ.Size()) <= t.offset || t.offset+int64(t.typ.Size()) <= s.offset)
}

const maxPairs = 24

// A separation holds the pairs of buffers that are guessed to lie apart or, where false, at worst to start together.
type separation struct {
	*round
	pairs map[[2]uint64]bool
	order [][2]uint64
}

func (r *round) newSeparation() separation { return separation{round: r, pairs: map[[2]uint64]bool{}} }

// trial returns a copy, whose guesses count only if it takes p's place.
func (p *separation) trial() separation { return separation{p.round, maps.Clone(p.pairs), p.order} }

// apartFromAll reports whether a spot may be taken to be apart from each access of a body that is not excused. If not, it guesses nothing.
func (p *separation) apartFromAll(s spot, body []*ir.Node, excused func(*ir.Node) bool) bool {
	trial := p.trial()
	if ir.Contains(body, func(n *ir.Node) bool {
		return touchesMemory(n) && !excused(n) && (n.Op != ir.Load && n.Op != ir.Store && n.Op != ir.Accumulate || !trial.apart(s, p.spotOf(n)))
	}) {
		return false
	}
	*p = trial
	return true
}

// apart reports whether two spots may be taken to have no byte in common.
func (p *separation) apart(s, t spot) bool {
	if s.buffer == t.buffer {
		return s.misses(t)
	}
	if p.kernel.Buffers[s.buffer].Space != ir.Global || p.kernel.Buffers[t.buffer].Space != ir.Global {
		return true
	}
	pair := [2]uint64{min(s.buffer, t.buffer), max(s.buffer, t.buffer)}
	strict, known := p.pairs[pair]
	if !known {
		if len(p.order) == maxPairs {
			return false
		}
		p.order = append(p.order, pair)
	}
	p.pairs[pair] = strict || !s.misses(t)
	return true
}

// wholly reports whether two buffers may be taken to have no byte in common.
func (p *separation) wholly(a, b uint64) bool {
	return p.apart(spot{family: family{a, "any"}}, spot{family: family{b, "other"}})
}

// guessApart guesses all that apart has taken for granted.
func (p *separation) guessApart() {
	if len(p.order) == 0 {
		return
	}
	p.guessAtStart(func() *ir.Node {
		all := p.Bool(true)
		for _, pair := range p.order {
			apart := p.kernel.Apart(&p.Builder, pair[0], pair[1])
			if !p.pairs[pair] {
				apart = p.Op(ir.Or, apart, p.Op(ir.Eq, p.Leaf(ir.Address, ir.I64, pair[0]), p.Leaf(ir.Address, ir.I64, pair[1])))
			}
			all = p.Op(ir.And, all, apart)
		}
		return all
	})
}
