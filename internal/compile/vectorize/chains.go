package vectorize

import (
	"slices"

	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/opt"
)

// A hash adds several words in each step, of which only one waits for the step before. That one is added last.

const maxChainTerms = 8

// chainTerms returns those of a wrapping sum that has more than two, the earliest first, or else nil.
func (g *gang) chainTerms(n *ir.Node) []*ir.Node {
	wraps := func(n *ir.Node) bool { return n.Op == ir.Const || g.ranges.Of(n) == opt.Whole(n.Type) }
	if n.Type < ir.I32 || !n.Type.IsInt() || g.indexes[n] || g.laneType(n) != n.Type {
		return nil
	}
	terms := slices.Clone(n.Args)
	for i := 0; i < len(terms) && len(terms) < maxChainTerms; {
		if t := terms[i]; t.Op == ir.Add && g.uses[t] == 1 && g.isAtHand(t) && g.widths[t] == g.widths[n] && g.rows(t) == g.rows(n) {
			terms = slices.Replace(terms, i, i+1, t.Args...)
		} else {
			i++
		}
	}
	if len(terms) == 2 || slices.ContainsFunc(terms, func(t *ir.Node) bool { return !wraps(t) }) {
		return nil
	}
	slices.SortStableFunc(terms, func(a, b *ir.Node) int { return g.depth(a) - g.depth(b) })
	return terms
}

// isAtHand reports whether a value is varying, and was made in the innermost scope.
func (g *gang) isAtHand(n *ir.Node) bool {
	return g.spread(n).varying && g.b.Depth(g.value(n, 0).lanes.regs[0]) == g.b.Here()
}

// depth is the most steps that lead to a value, where those of earlier trips count as many.
func (l *layout) depth(n *ir.Node) int {
	const earlierTrips = 16
	depth, known := l.depths[n]
	switch {
	case known || n.Op == ir.Load:
	case n.Op == ir.Param || n.Op == ir.Result:
		depth = earlierTrips
	default:
		for _, arg := range n.Args {
			depth = max(depth, l.depth(arg)+1)
		}
		l.depths[n] = depth
	}
	return depth
}

func (g *gang) addInOrder(terms []*ir.Node, row int) bundle {
	sum := g.vector(terms[0], row, terms[0].Type)
	for _, term := range terms[1:] {
		sum = g.apply(ir.Add, sum, g.vector(term, row, term.Type))
	}
	return sum
}
