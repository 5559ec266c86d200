package opt

import (
	"slices"

	"github.com/volley-hpc/volley/internal/compile/ir"
)

// Prune removes, in place, the values that nothing needs, and the parameters and
// results that only pass one value through. It reports whether it removed any
// of those. f must be a Rewriter's output.
func Prune(f *ir.Func) bool {
	p := pruner{breaks: ir.Breaks(f.Body), same: map[*ir.Node]*ir.Node{}, live: map[*ir.Node]bool{}}
	p.forward(f.Body)
	ir.Walk(f.Body, func(n *ir.Node) {
		switch n.Op {
		case ir.Atomic:
			p.mark(n)
		case ir.If, ir.Each, ir.Store, ir.Accumulate, ir.Check, ir.Return:
			for _, arg := range slices.Concat(n.Args, n.Params) {
				p.mark(arg)
			}
		}
	})
	f.Body = p.sweep(f.Body)
	return p.changed
}

type pruner struct {
	breaks  map[*ir.Node][]*ir.Node
	same    map[*ir.Node]*ir.Node
	live    map[*ir.Node]bool
	changed bool
}

// forward replaces each parameter and result that can hold only one value by that value.
func (p *pruner) forward(body []*ir.Node) {
	for _, n := range body {
		for i, arg := range n.Args {
			if same := p.same[arg]; same != nil {
				n.Args[i] = same
			}
		}
		for i, param := range n.Params {
			if next := ir.Last(n.Body); n.Op == ir.Loop && (next.Op != ir.Continue || next.Args[i] == param || next.Args[i] == n.Args[i]) {
				p.same[param] = n.Args[i]
			}
		}
		p.forward(n.Body)
		p.forward(n.Else)
		for i, result := range n.Results {
			// A value made before the construct was opened lies outside it.
			if only := onlyValue(p.breaks[n], i); only != nil && (only.ID < n.ID || only.Op.IsLeaf()) {
				p.same[result] = only
			}
		}
	}
}

// onlyValue returns the value that all breaks pass as result i, or nil.
func onlyValue(breaks []*ir.Node, i int) *ir.Node {
	if len(breaks) == 0 || slices.ContainsFunc(breaks, func(b *ir.Node) bool { return b.Args[i] != breaks[0].Args[i] }) {
		return nil
	}
	return breaks[0].Args[i]
}

func (p *pruner) mark(n *ir.Node) {
	if p.live[n] {
		return
	}
	p.live[n] = true
	for _, source := range Sources(n, p.breaks) {
		p.mark(source)
	}
}

// Sources returns a node's arguments, or the values that a Param or Result may take.
func Sources(n *ir.Node, breaks map[*ir.Node][]*ir.Node) []*ir.Node {
	var sources []*ir.Node
	switch {
	case n.Op == ir.Result:
		for _, b := range breaks[n.Target] {
			sources = append(sources, b.Args[n.Imm])
		}
	case n.Op == ir.Param && n.Target != nil && n.Target.Op == ir.Loop:
		sources = append(sources, n.Target.Args[n.Imm])
		if next := ir.Last(n.Target.Body); next.Op == ir.Continue {
			sources = append(sources, next.Args[n.Imm])
		}
	default:
		return n.Args
	}
	return sources
}

func (p *pruner) sweep(body []*ir.Node) []*ir.Node {
	return slices.DeleteFunc(body, func(n *ir.Node) bool {
		switch {
		case n.Op == ir.Break:
			n.Args = p.keep(n.Args, n.Target.Results)
		case n.Op == ir.Continue:
			n.Args = p.keep(n.Args, n.Target.Params)
		case n.Op.IsConstruct():
			n.Body, n.Else = p.sweep(n.Body), p.sweep(n.Else)
			if n.Op == ir.Loop {
				n.Args = p.keep(n.Args, n.Params)
			}
			n.Params, n.Results = renumber(p.keep(n.Params, n.Params)), renumber(p.keep(n.Results, n.Results))
		}
		return n.Type != ir.Void && !p.live[n]
	})
}

// keep returns the values that go to live members of a construct.
func (p *pruner) keep(values, members []*ir.Node) []*ir.Node {
	var kept []*ir.Node
	for i, member := range members {
		if p.live[member] {
			kept = append(kept, values[i])
		} else {
			p.changed = true
		}
	}
	return kept
}

func renumber(members []*ir.Node) []*ir.Node {
	for i, n := range members {
		n.Imm = uint64(i)
	}
	return members
}
