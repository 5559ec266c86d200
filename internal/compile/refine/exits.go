package refine

import (
	"slices"

	"github.com/volley-hpc/volley/internal/compile/ir"
)

// sinkStores moves the stores that come last before every exit of a construct, as before each return, to after it.
// There they need no mask.
func (r *round) sinkStores() {
	r.rebuild(func(n *ir.Node, _ bool) bool {
		if !n.Op.IsConstruct() {
			return true
		}
		var arms []*[]*ir.Node
		ir.Walk([]*ir.Node{n}, func(inner *ir.Node) {
			for _, arm := range []*[]*ir.Node{&inner.Body, &inner.Else} {
				if len(*arm) > 0 && ir.Last(*arm).Op == ir.Break && ir.Last(*arm).Target == n {
					arms = append(arms, arm)
				}
			}
		})
		var sunk []waiter
		inside := ir.RegionOf(n)
		for len(arms) > 1 && r.endAlike(arms, inside) {
			store := lastEffect(*arms[0])
			sunk = append(sunk, waiter{r.spotOf(store), store.Args[0], r.AddResult(n, store.Accessed()), store.Pos})
			for _, arm := range arms {
				store, exit := lastEffect(*arm), ir.Last(*arm)
				exit.Args = append(slices.Clip(exit.Args), store.Args[1])
				*arm = slices.DeleteFunc(*arm, func(other *ir.Node) bool { return other == store })
			}
		}
		r.Append(n)
		for _, w := range slices.Backward(sunk) {
			r.Pos, r.changed = w.pos, true
			r.Store(int(w.buffer), r.again(w.index, func(n *ir.Node) bool { return !inside[n] }, map[*ir.Node]*ir.Node{}), w.value)
		}
		return false
	})
}

// endAlike reports whether some bodies all end by storing to one spot, which can be found outside their construct.
func (r *round) endAlike(arms []*[]*ir.Node, inside ir.Region) bool {
	first := lastEffect(*arms[0])
	return !slices.ContainsFunc(arms, func(arm *[]*ir.Node) bool {
		last := lastEffect(*arm)
		return last == nil || last.Op != ir.Store || r.spotOf(last) != r.spotOf(first)
	}) && movable(first.Args[0], inside, map[*ir.Node]bool{})
}

// lastEffect returns the last node before a body's terminator that is not pure, or nil.
func lastEffect(body []*ir.Node) *ir.Node {
	for _, n := range slices.Backward(body[:len(body)-1]) {
		if !n.Op.IsPure() {
			return n
		}
	}
	return nil
}
