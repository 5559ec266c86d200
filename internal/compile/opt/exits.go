package opt

import (
	"slices"

	"github.com/volley-hpc/volley/internal/compile/ir"
)

// splitExits gives each half of a loop's condition such as i < n && a[i] > 0 its own exit, in place, so that
// the loop has a counter. It also cuts short the ways to an exit. It reports whether it found any.
func splitExits(f *ir.Func) (found bool) {
	uses, breaks := ir.Uses(f.Body), ir.Breaks(f.Body)
	var visit func(body []*ir.Node) []*ir.Node
	visit = func(body []*ir.Node) (out []*ir.Node) {
		for i, n := range body {
			n.Body, n.Else = visit(n.Body), visit(n.Else)
			out = append(out, n)
			if n.Op == ir.If && !n.Rare && len(n.Results) == 1 && uses[n.Results[0]] == 1 && len(breaks[n]) == 2 {
				rest, ok := leaveEarly(n, body[i+1])
				out, found = append(out, rest...), found || ok
			}
			if n.Op == ir.Block && i+2 < len(body) && leaveDirectly(n, body[i+1], body[i+2]) {
				found = true
			}
		}
		return out
	}
	f.Body = visit(f.Body)
	return found
}

// leaveEarly makes an If into an exit, if one arm only gives the constant on which the next node leaves a loop. It returns the other arm.
func leaveEarly(n, next *ir.Node) (rest []*ir.Node, ok bool) {
	exit, when, ok := ir.Exits(next)
	if !ok || exit.Target.Op != ir.Loop || next.Args[0] != n.Results[0] {
		return nil, false
	}
	for _, arms := range [2][2]*[]*ir.Node{{&n.Body, &n.Else}, {&n.Else, &n.Body}} {
		short, long := (*arms[0])[0], *arms[1]
		last := ir.Last(long)
		if short.Op != ir.Break || short.Target != n || short.Args[0].Op != ir.Const || short.Args[0].IsConst(0) == when || last.Op != ir.Break || last.Target != n {
			continue
		}
		short.Target, short.Args = exit.Target, slices.Clone(exit.Args)
		next.Args[0], last.Args, n.Results, *arms[1] = last.Args[0], nil, nil, []*ir.Node{last}
		return long[:len(long)-1], true
	}
	return nil, false
}

// leaveDirectly sends straight to an exit those Breaks from a Block whose constant result would lead there, as in a range over a function.
func leaveDirectly(block, test, next *ir.Node) (found bool) {
	exit, when, ok := ir.Exits(next)
	if !ok || next.Args[0] != test || test.Op != ir.Ne || test.Args[1].Op != ir.Const || !test.Args[1].Type.IsInt() || slices.Contains(exit.Args, test) {
		return false
	}
	state, breaks := slices.Index(block.Results, test.Args[0]), ir.Breaks(block.Body)[block]
	leaves := func(n *ir.Node) bool {
		return n.Args[state].Op == ir.Const && (n.Args[state].Imm != test.Args[1].Imm) == when
	}
	if state < 0 || !slices.ContainsFunc(breaks, func(n *ir.Node) bool { return !leaves(n) }) {
		return false
	}
	for _, n := range breaks {
		if !leaves(n) {
			continue
		}
		args := slices.Clone(exit.Args)
		for i, arg := range args {
			if result := slices.Index(block.Results, arg); result >= 0 {
				args[i] = n.Args[result]
			}
		}
		n.Target, n.Args, found = exit.Target, args, true
	}
	return found
}
