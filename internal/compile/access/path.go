package access

import (
	"slices"

	"github.com/volley-hpc/volley/internal/compile/ir"
)

// A claim says that a Bool has a value.
type claim struct {
	node  *ir.Node
	holds bool
}

// A fact is a link in a chain of things that are all so, the latest first. It
// is a claim, or else that one of several chains, each ending at previous, is so.
type fact struct {
	claim
	alternatives []*fact
	previous     *fact
	length       int
}

func (f *fact) len() int {
	if f == nil {
		return 0
	}
	return f.length
}

func (f *fact) with(cond *ir.Node, holds bool) *fact {
	return &fact{claim: claim{cond, holds}, previous: f, length: f.len() + 1}
}

// common returns the part that two chains share.
func common(a, b *fact) *fact {
	for a != b {
		if a.len() < b.len() {
			a, b = b, a
		}
		a = a.previous
	}
	return a
}

// A path is what is known where a node runs.
type path struct {
	node             *ir.Node
	branches, checks *fact
	// The branches do not suffice to bring an item here if the node is in a loop, or
	// follows one that can be left for an outer construct.
	looping, afterExit bool
}

// paths holds the paths to the nodes of interest.
type paths struct {
	accesses  []path
	breaks    map[*ir.Node][]path // by target
	continues map[*ir.Node]path   // by loop
	entries   map[*ir.Node]*fact  // the branches that lead to each construct

	open   []*ir.Node
	passed map[*ir.Node]bool // constructs that a Break leaves for an outer one
}

func findPaths(k *ir.Kernel) paths {
	p := paths{
		breaks:    map[*ir.Node][]path{},
		continues: map[*ir.Node]path{},
		entries:   map[*ir.Node]*fact{},
		passed:    map[*ir.Node]bool{},
	}
	p.body(k.Func.Body, path{})
	if k.Reduction != nil {
		p.body(k.Reduction.Combine.Body, path{})
	}
	return p
}

func (p *paths) body(body []*ir.Node, here path) {
	for _, n := range body {
		here.node = n
		switch {
		case n.Op.IsAccess():
			p.accesses = append(p.accesses, here)
		case n.Op == ir.Check:
			here.checks = here.checks.with(n.Args[0], true)
		case n.Op == ir.Continue:
			p.continues[n.Target] = here
		case n.Op == ir.Break:
			p.breaks[n.Target] = append(p.breaks[n.Target], here)
			for i := len(p.open) - 1; p.open[i] != n.Target; i-- {
				p.passed[p.open[i]] = true
			}
		case n.Op.IsConstruct():
			p.construct(n, here)
			if len(p.breaks[n]) == 0 {
				return
			}
			looping, afterExit := here.looping, here.afterExit || p.passed[n]
			if n.Op != ir.Loop {
				afterExit = here.afterExit || p.passed[n] && slices.ContainsFunc(p.breaks[n], func(b path) bool { return b.looping || b.afterExit })
				here = p.after(n)
			}
			here.looping, here.afterExit = looping, afterExit
		}
	}
}

func (p *paths) construct(n *ir.Node, here path) {
	p.entries[n] = here.branches
	p.open = append(p.open, n)
	if n.Op == ir.If {
		for _, holds := range [...]bool{true, false} {
			arm := here
			arm.branches = here.branches.with(n.Args[0], holds)
			p.body(n.Arm(holds), arm)
		}
	} else {
		here.looping = here.looping || n.Op == ir.Loop
		p.body(n.Body, here)
	}
	p.open = p.open[:len(p.open)-1]
}

// after returns what is known once one of the Breaks to a construct has been taken.
func (p *paths) after(n *ir.Node) path {
	breaks := p.breaks[n]
	joined := breaks[0]
	var alternatives []*fact
	for _, b := range breaks {
		joined.branches, joined.checks = common(joined.branches, b.branches), common(joined.checks, b.checks)
		alternatives = append(alternatives, b.branches)
	}
	if len(breaks) > 1 && p.passed[n] {
		joined.branches = &fact{alternatives: alternatives, previous: joined.branches, length: joined.branches.len() + 1}
	}
	return joined
}
