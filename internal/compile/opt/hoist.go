package opt

import (
	"slices"

	"github.com/volley-hpc/volley/internal/compile/ir"
)

// hoist moves, in place, what does not change within a loop to before it. It
// reports whether it moved anything.
func hoist(f *ir.Func) bool {
	moved := false
	var visit func(body []*ir.Node) []*ir.Node
	visit = func(body []*ir.Node) (out []*ir.Node) {
		for _, n := range body {
			n.Body, n.Else = visit(n.Body), visit(n.Else)
			if n.Op == ir.Loop {
				invariants := takeInvariants(n)
				moved = moved || len(invariants) > 0
				out = append(out, invariants...)
			}
			out = append(out, n)
		}
		return out
	}
	f.Body = visit(f.Body)
	return moved
}

// takeInvariants removes a loop's invariant nodes. Loads and Checks qualify only
// at its head, which runs whenever the loop is reached.
func takeInvariants(loop *ir.Node) (invariants []*ir.Node) {
	inside := map[*ir.Node]bool{loop: true}
	varies := func(n *ir.Node) bool { return inside[n] || inside[n.Target] }
	writes, atHead := ir.Contains(loop.Body, isWrite), true
	var take func(body []*ir.Node) []*ir.Node
	take = func(body []*ir.Node) []*ir.Node {
		return slices.DeleteFunc(body, func(n *ir.Node) bool {
			movable := n.Op.IsPure() || atHead && (n.Op == ir.Check || n.Op == ir.Load && !writes)
			if movable && !slices.ContainsFunc(n.Args, varies) {
				invariants = append(invariants, n)
				return true
			}
			inside[n], atHead = true, atHead && n.Type != ir.Void
			n.Body, n.Else = take(n.Body), take(n.Else)
			return false
		})
	}
	loop.Body = take(loop.Body)
	return invariants
}
