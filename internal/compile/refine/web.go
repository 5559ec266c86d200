package refine

import (
	"maps"
	"slices"

	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/opt"
)

// A web is the I64s through which some values reach another, in branches and loops too.
type web struct {
	inner  map[*ir.Node]bool
	origin map[*ir.Node]bool
}

func newWeb() web { return web{map[*ir.Node]bool{}, map[*ir.Node]bool{}} }

// follow adds n and its sources, as far as passes allows.
func (w web) follow(n *ir.Node, breaks map[*ir.Node][]*ir.Node, passes func(*ir.Node) bool) {
	if n.Type != ir.I64 || w.inner[n] {
		return
	}
	if !passes(n) {
		w.origin[n] = true
		return
	}
	w.inner[n] = true
	for _, source := range opt.Sources(n, breaks) {
		w.follow(source, breaks, passes)
	}
}

// taker returns the value that argument i of n goes into.
func taker(n *ir.Node, i int) *ir.Node {
	switch n.Op {
	case ir.Break:
		return n.Target.Results[i]
	case ir.Continue:
		return n.Target.Params[i]
	case ir.Loop:
		return n.Params[i]
	}
	return n
}

func (w web) takes(n *ir.Node, i int) bool { return w.inner[taker(n, i)] }

func has(set map[*ir.Node]bool, is func(*ir.Node) bool) bool {
	return slices.ContainsFunc(slices.Collect(maps.Keys(set)), is)
}

// isChoice reports whether n is always one of its sources.
func isChoice(n *ir.Node) bool {
	return slices.Contains([]ir.Op{ir.Select, ir.Min, ir.Max, ir.Result}, n.Op) || n.Op == ir.Param && n.Target.Op == ir.Loop
}
