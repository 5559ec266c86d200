package access

import (
	"maps"

	"github.com/volley-hpc/volley/driver/footprint"
	"github.com/volley-hpc/volley/internal/compile/ir"
)

// A target is where a store goes.
type target struct {
	buffer uint64
	index  *term
	size   int
}

func (t *translator) target(store *ir.Node) target {
	return target{store.Imm, t.value(store.Args[0]), store.Accessed().Size()}
}

// findInevitable finds the targets that an item stores to whichever way it goes,
// as when both arms of a branch write its element.
func (t *translator) findInevitable() {
	atBreaks := map[*ir.Node]map[target]bool{} // what every Break so far to a construct has stored
	var walk func(body []*ir.Node, stored map[target]bool)
	walk = func(body []*ir.Node, stored map[target]bool) {
		for _, n := range body {
			switch {
			case n.Op == ir.Store && t.kernel.Buffers[n.Imm].Space == ir.Global && len(stored) < maxBufferAccesses:
				stored[t.target(n)] = true
			case n.Op == ir.Return:
				t.inevitable = stored
			case n.Op == ir.Break && atBreaks[n.Target] == nil:
				atBreaks[n.Target] = stored
			case n.Op == ir.Break:
				maps.DeleteFunc(atBreaks[n.Target], func(at target, _ bool) bool { return !stored[at] })
			case n.Op.IsConstruct():
				walk(n.Body, maps.Clone(stored))
				walk(n.Else, maps.Clone(stored))
				if stored = atBreaks[n]; stored == nil {
					return
				}
			}
		}
	}
	walk(t.kernel.Func.Body, map[target]bool{})
}

// suffices reports whether an item for which a guard holds is sure to come along a path.
func (t *translator) suffices(guard *term, p path) bool {
	sure := !p.looping && !p.afterExit && p.branches.len() <= maxFacts
	for _, f := range links(nil, p.branches) {
		if f.node == nil {
			return false
		}
		ir.Conjuncts(f.node, f.holds, func(cond *ir.Node, holds bool) {
			_, compares := asComparison(cond, holds)
			sure = sure && (compares || cond.Op == ir.Arg) && t.states(guard, cond, holds)
		})
	}
	return sure
}

// states reports whether a guard requires a comparison, or the value of a bool argument.
func (t *translator) states(guard *term, cond *ir.Node, holds bool) bool {
	if c, ok := asComparison(cond, holds); ok {
		// A bound that was taken apart may have lost a part.
		return guard.requires(t.binary(t.operands(c.op, c.a, c.b)))
	}
	return guard.requires(t.condition(cond, holds))
}

func (t *term) requires(cond *term) bool {
	return t != nil && (t == cond || t.op == footprint.And && (t.a.requires(cond) || t.b.requires(cond)))
}
