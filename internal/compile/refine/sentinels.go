package refine

import (
	"slices"

	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/opt"
)

// shrinkSentinels has a loop that seeks the least or greatest of short numbers start from just
// beyond them, and not from a huge constant such as math.MaxInt. The order of all values is the same.
func (r *round) shrinkSentinels() {
	breaks, tried := ir.Breaks(r.Func.Body), map[*ir.Node]bool{}
	var webs []sentinelWeb
	ir.Walk(r.Func.Body, func(loop *ir.Node) {
		for i, param := range loop.Params {
			if start := loop.Args[i]; loop.Op == ir.Loop && start.Op == ir.Const && r.isWide(start) && !tried[param] {
				if w, ok := r.sentinelWebOf(param, start, breaks, tried); ok {
					webs = append(webs, w)
				}
			}
		}
	})
	if len(webs) > 0 {
		r.rebuild(func(n *ir.Node, _ bool) bool {
			for _, w := range webs {
				r.recode(w, n)
			}
			return true
		})
	}
}

// A sentinelWeb is made of choices among one huge constant and numbers in an interval.
type sentinelWeb struct {
	web
	huge, standIn int64
	others        opt.Interval
}

// sentinelWebOf fails if the web meets one that was tried.
func (r *round) sentinelWebOf(param, start *ir.Node, breaks map[*ir.Node][]*ir.Node, tried map[*ir.Node]bool) (w sentinelWeb, ok bool) {
	w, ok = sentinelWeb{web: newWeb(), huge: start.Int()}, true
	passes := func(n *ir.Node) bool {
		return isChoice(n) && !tried[n] && slices.ContainsFunc(opt.Sources(n, breaks), r.isWide)
	}
	w.follow(param, breaks, passes)
	for size := 0; size < len(w.inner); { // results join, since a loop is counted only if its exit is a bare Break
		size = len(w.inner)
		ir.Walk(r.Func.Body, func(n *ir.Node) {
			for i, arg := range n.Args {
				if n.Op == ir.Break && w.inner[arg] {
					w.follow(n.Target.Results[i], breaks, passes)
				}
			}
		})
	}
	for n := range w.inner {
		tried[n] = true
	}
	for n := range w.origin {
		if !n.IsConst(w.huge) {
			w.others, ok = w.others.Union(r.ranges.Of(n)), ok && !r.isWide(n)
		}
	}
	if w.standIn = w.others.Hi + 1; w.huge < 0 {
		w.standIn = w.others.Lo - 1
	}
	return w, ok
}

// recode gives n the stand-in where the web takes the constant, and the true value where n takes from the web.
func (r *round) recode(w sentinelWeb, n *ir.Node) {
	ordered := (n.Op == ir.Lt || n.Op == ir.Le || n.Op == ir.Eq || n.Op == ir.Ne) && n.Args[0].Type == ir.I64 && !slices.ContainsFunc(n.Args, func(arg *ir.Node) bool {
		return !w.inner[arg] && !r.ranges.Of(arg).Within(w.others)
	})
	for i, arg := range n.Args {
		switch {
		case w.takes(n, i) && arg.IsConst(w.huge):
			n.Args[i], r.changed = r.Int(ir.I64, w.standIn), true
		case w.inner[arg] && !w.takes(n, i) && !ordered:
			n.Args[i] = r.Op(ir.Select, r.with(ir.Eq, arg, w.standIn), r.Int(ir.I64, w.huge), arg)
		}
	}
}
