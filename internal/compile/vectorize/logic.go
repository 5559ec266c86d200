package vectorize

import (
	"slices"

	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/machine"
)

// One instruction computes any bitwise function of three values.

func isBitwise(n *ir.Node) bool {
	return n.Type.IsInt() && (n.Op >= ir.And && n.Op <= ir.Xor || n.Op == ir.Not)
}

// logicInputs returns up to three values of which n is a bitwise function of several steps, or else nil.
func (g *gang) logicInputs(n *ir.Node) []*ir.Node {
	if !isBitwise(n) || !g.target.Supports(machine.Logic, g.laneType(n), true) {
		return nil
	}
	const mostSteps = 8
	absorbed := func(inner *ir.Node) bool {
		if _, assembled := bytesOf(inner, 0); assembled {
			return false
		}
		return isBitwise(inner) && g.uses[inner] == 1 && g.widths[inner] == g.widths[n] && g.rows(inner) == g.rows(n) && !g.rotates(inner) && g.isAtHand(inner)
	}
	var best []*ir.Node
	most := 1
	var widen func(inputs []*ir.Node, from, steps int)
	widen = func(inputs []*ir.Node, from, steps int) {
		if distinct := unique(inputs); len(distinct) <= 3 && steps > most {
			best, most = distinct, steps
		}
		for i := from; i < len(inputs) && steps < mostSteps; i++ {
			if absorbed(inputs[i]) {
				widen(slices.Concat(inputs[:i], inputs[i].Args, inputs[i+1:]), i, steps+1)
			}
		}
	}
	widen(n.Args, 0, 1)
	return best
}

func unique(nodes []*ir.Node) (distinct []*ir.Node) {
	for _, n := range nodes {
		if !slices.Contains(distinct, n) {
			distinct = append(distinct, n)
		}
	}
	return distinct
}

func (g *gang) logic(n *ir.Node, row int) bundle {
	inputs, t := g.logicInputs(n), g.laneType(n)
	// The first is overwritten, so it had better be one that nothing else needs.
	slices.SortStableFunc(inputs, func(a, b *ir.Node) int { return g.wanted(a) - g.wanted(b) })
	var table func(n *ir.Node) uint64
	table = func(n *ir.Node) uint64 {
		if i := slices.Index(inputs, n); i >= 0 {
			return [...]uint64{0xf0, 0xcc, 0xaa}[i]
		}
		return ir.Eval(n.Op, ir.I8, ir.I8, table(n.Args[0]), table(ir.Last(n.Args)), 0)
	}
	v := eachRow(3, func(i int) bundle { return g.vector(inputs[min(i, len(inputs)-1)], row, t) })
	return v[0].like(func(i int) reg {
		return g.e.Logic(v[0].each, uint8(table(n)), v[0].regs[i], v[1].regs[i], v[2].regs[i])
	})
}

// wanted guesses how many more uses a value's registers have.
func (g *gang) wanted(n *ir.Node) int {
	if !g.spread(n).varying {
		return 1 << 10
	}
	return g.uses[n]
}
