package opt

import (
	"slices"

	"github.com/volley-hpc/volley/internal/compile/ir"
)

// hoist moves, in place, what does not change within a loop to before it, and
// likewise the head of a Block, so that the rest may flatten. It reports whether
// it moved anything.
func hoist(f *ir.Func) bool {
	moved := false
	var visit func(body []*ir.Node) []*ir.Node
	visit = func(body []*ir.Node) (out []*ir.Node) {
		for _, n := range body {
			n.Body, n.Else = visit(n.Body), visit(n.Else)
			var before []*ir.Node
			switch n.Op {
			case ir.Loop, ir.Each:
				before = takeInvariants(n)
			case ir.Block:
				before = takeHead(n)
			}
			moved, out = moved || len(before) > 0, append(append(out, before...), n)
		}
		return out
	}
	f.Body = visit(f.Body)
	return moved
}

// takeHead removes the nodes that come before any Break to a Block.
func takeHead(block *ir.Node) (head []*ir.Node) {
	at := slices.IndexFunc(block.Body, func(n *ir.Node) bool {
		return n.Op.IsTerminator() || ir.Contains([]*ir.Node{n}, func(n *ir.Node) bool { return n.Target == block })
	})
	head, block.Body = block.Body[:at], block.Body[at:]
	return head
}

// takeInvariants removes a loop's invariant nodes. Checks, and Loads that are not
// Safe, qualify only at its head, which runs whenever the loop is reached.
func takeInvariants(loop *ir.Node) (invariants []*ir.Node) {
	inside := ir.Region{loop: true}
	writes, atHead := ir.Contains(loop.Body, isWrite), true
	var take func(body []*ir.Node) []*ir.Node
	take = func(body []*ir.Node) []*ir.Node {
		return slices.DeleteFunc(body, func(n *ir.Node) bool {
			movable := n.Op.IsPure() || atHead && n.Op == ir.Check || n.Op == ir.Load && !writes && (atHead || n.Safe)
			if movable && !slices.ContainsFunc(n.Args, inside.Defines) {
				invariants = append(invariants, n)
				return true
			}
			inside[n], atHead = true, atHead && (n.Op.IsPure() || n.Op == ir.Load)
			n.Body, n.Else = take(n.Body), take(n.Else)
			return false
		})
	}
	loop.Body = take(loop.Body)
	return invariants
}
