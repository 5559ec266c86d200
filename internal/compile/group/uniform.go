package group

import (
	"fmt"
	"maps"
	"slices"

	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/opt"
)

// A flow says what the items of a group do alike. A value is uniform unless it
// varies. Nothing is recorded of the values within a fork, which can leave it
// only as Results.
type flow struct {
	kernel     *ir.Kernel
	constructs map[*ir.Node]*construct
	breaks     map[*ir.Node][]*ir.Node
	varying    map[*ir.Node]bool
	// forks are where items part: an If whose condition varies, or a Loop that some repeat without the others.
	forks   map[*ir.Node]bool
	changed bool
}

// A construct is where a Block, an If or a Loop lies, and what it holds.
type construct struct {
	parent  *ir.Node // nil in the function's own body
	depth   int
	rest    []*ir.Node        // of the parent's body
	barrier *ir.Node          // the first within it
	targets map[*ir.Node]bool // of the Breaks that leave it, itself included
}

func analyze(k *ir.Kernel) (*flow, error) {
	f := &flow{
		kernel: k, constructs: map[*ir.Node]*construct{}, breaks: ir.Breaks(k.Func.Body),
		varying: map[*ir.Node]bool{}, forks: map[*ir.Node]bool{},
	}
	f.survey(k.Func.Body, nil, &construct{targets: map[*ir.Node]bool{}})
	for f.changed = true; f.changed; {
		f.changed = false
		if err := f.spread(k.Func.Body, nil); err != nil {
			return nil, err
		}
	}
	return f, nil
}

// survey describes the constructs of a body, and adds what it holds to its owner's description.
func (f *flow) survey(body []*ir.Node, owner *ir.Node, outer *construct) {
	for i, n := range body {
		if n.Op.IsConstruct() {
			c := &construct{parent: owner, depth: outer.depth + 1, rest: body[i+1:], targets: map[*ir.Node]bool{}}
			f.constructs[n] = c
			f.survey(n.Body, n, c)
			f.survey(n.Else, n, c)
		}
		if outer.barrier == nil {
			outer.barrier = f.barrierIn(n)
		}
		f.addExits(outer.targets, n)
	}
}

func (f *flow) barrierIn(n *ir.Node) *ir.Node {
	switch {
	case n.Op == ir.Barrier:
		return n
	case n.Op.IsConstruct():
		return f.constructs[n].barrier
	}
	return nil
}

// addExits adds the constructs around n that it may break to.
func (f *flow) addExits(targets map[*ir.Node]bool, n *ir.Node) {
	if n.Op == ir.Break {
		targets[n.Target] = true
	} else if n.Op.IsConstruct() {
		maps.Copy(targets, f.constructs[n].targets)
		delete(targets, n)
	}
}

// escapes reports whether a construct may be left for one around it.
func (f *flow) escapes(n *ir.Node) bool {
	targets := f.constructs[n].targets
	return len(targets) > 1 || len(targets) == 1 && !targets[n]
}

func (f *flow) varies(n *ir.Node) bool {
	if n.Op == ir.Item || n.Op == ir.InGroup {
		return f.kernel.Group[n.Imm] > 1
	}
	return f.varying[n]
}

func (f *flow) mark(set map[*ir.Node]bool, n *ir.Node) {
	f.changed = f.changed || !set[n]
	set[n] = true
}

// derive marks the values that come from one that varies.
func (f *flow) derive(values ...*ir.Node) {
	for _, n := range values {
		if slices.ContainsFunc(opt.Sources(n, f.breaks), f.varies) {
			f.mark(f.varying, n)
		}
	}
}

// spread makes one pass over a body that the items enter together.
func (f *flow) spread(body []*ir.Node, owner *ir.Node) error {
	for _, n := range body {
		switch {
		case n.Op == ir.Load && f.kernel.Buffers[n.Imm].Space == ir.Private,
			n.Op == ir.Atomic && (n.Combine != ir.Load || owner != nil && f.constructs[owner].barrier == nil):
			f.mark(f.varying, n) // other atomic loads are made once for the group
		case n.Type != ir.Void:
			f.derive(n)
		case n.Op.IsConstruct():
			if err := f.spreadThrough(n); err != nil {
				return err
			}
		}
	}
	return nil
}

func (f *flow) spreadThrough(n *ir.Node) error {
	if n.Op == ir.If && f.varies(n.Args[0]) {
		f.mark(f.forks, n)
	}
	if f.forks[n] {
		_, err := f.detour(n)
		return err
	}
	f.derive(n.Params...)
	for _, body := range [][]*ir.Node{n.Body, n.Else} {
		if err := f.spread(body, n); err != nil {
			return err
		}
	}
	f.derive(n.Results...)
	return nil
}

// detour follows the items from a fork, and returns the constructs at whose ends
// some of them arrive, innermost first. They have all met again at the last.
func (f *flow) detour(fork *ir.Node) ([]*ir.Node, error) {
	refuse := func(barrier *ir.Node) ([]*ir.Node, error) { return nil, partialBarrier(barrier, fork) }
	if barrier := f.barrierIn(fork); barrier != nil {
		return refuse(barrier)
	}
	var stops []*ir.Node
	for pending := maps.Clone(f.constructs[fork].targets); len(pending) > 0; {
		stop := slices.MaxFunc(slices.Collect(maps.Keys(pending)), func(a, b *ir.Node) int {
			return f.constructs[a].depth - f.constructs[b].depth
		})
		stops = append(stops, stop)
		for _, result := range stop.Results {
			f.mark(f.varying, result)
		}
		if delete(pending, stop); len(pending) == 0 {
			break
		}
		for _, n := range f.constructs[stop].rest {
			held := n
			if n.Op == ir.Continue {
				held = n.Target
			}
			if barrier := f.barrierIn(held); barrier != nil {
				return refuse(barrier)
			}
			if n.Op == ir.Continue {
				f.mark(f.forks, n.Target) // whose detour takes in this one
				return nil, nil
			}
			f.addExits(pending, n)
		}
	}
	return stops, nil
}

func partialBarrier(barrier, fork *ir.Node) error {
	return &ir.Error{Pos: barrier.Pos, Message: fmt.Sprintf(
		"only some items of a work-group may reach this barrier, since they can part at line %d; "+
			"put the work under the condition, and the barrier outside it", fork.Pos.Line)}
}
