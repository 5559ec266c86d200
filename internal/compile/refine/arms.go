package refine

import (
	"slices"

	"github.com/volley-hpc/volley/internal/compile/ir"
)

const maxJoinedNodes = 64

// joinArms replaces an If whose arms load alike, such as one child of a node or the other, by one
// arm that selects its operands. No branch then depends on the data. Their checks become guesses.
func (r *round) joinArms() {
	r.rebuild(func(n *ir.Node, early bool) bool {
		if n.Op != ir.If || n.Rare || !early || r.inputs.Of(n.Args[0])&ir.FromData == 0 ||
			len(n.Body) > maxJoinedNodes || !slices.ContainsFunc(n.Body, isLoad) || !areTwins(n) {
			return true
		}
		for i, node := range n.Body {
			if node.Op == ir.Check {
				node.MakeRetry()
			}
			for j, arg := range node.Args {
				if other := n.Else[i].Args[j]; !slices.Contains(n.Body, arg) && !sameValue(arg, other) {
					node.Args[j] = r.Op(ir.Select, n.Args[0], arg, other)
				}
			}
			if node.Safe = false; node.Op != ir.Break {
				r.Append(node)
			}
		}
		for i, result := range n.Results {
			r.same[result] = ir.Last(n.Body).Args[i]
		}
		r.changed = true
		return false
	})
}

// areTwins reports whether the arms of an If only compute, check and load, and differ only in the values that they take from outside.
func areTwins(n *ir.Node) bool {
	return slices.EqualFunc(n.Body, n.Else, func(a, b *ir.Node) bool {
		operands := len(a.Args)
		switch {
		case a.Op != b.Op || a.Type != b.Type || a.Op == ir.Within:
			return false
		case a.Op == ir.Check:
			operands = 1
		case a.Imm != b.Imm || !a.Op.IsPure() && a.Op != ir.Load && (a.Op != ir.Break || a.Target != n || b.Target != n):
			return false
		}
		return slices.EqualFunc(a.Args[:operands], b.Args[:operands], func(x, y *ir.Node) bool {
			return x.Type == y.Type && slices.Index(n.Body, x) == slices.Index(n.Else, y)
		})
	})
}

// dropRareWrites guesses that a rare branch which writes is not taken, such as the one in which copy runs backwards.
func (r *round) dropRareWrites() {
	r.rebuild(func(n *ir.Node, early bool) bool {
		if early && n.Op == ir.If && n.Rare && ir.Contains(n.Body, r.writesSlice) {
			r.guess(r.Op(ir.Not, n.Args[0]))
			n.Args[0] = r.Bool(false)
		}
		return true
	})
}
