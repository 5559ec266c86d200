package rowwise

import (
	"maps"
	"slices"

	"github.com/volley-hpc/volley/internal/compile/ir"
)

// A cell is a number in an item's row.
type cell struct {
	buffer uint64
	index  *ir.Node
}

// stored holds the cells that every path to some point has written.
type stored map[cell]bool

// inputs finds the parameters whose earlier contents an item may see.
func (a *analysis) inputs() []int {
	read := map[int]bool{}
	exits := map[*ir.Node]stored{}
	var walk func(body []*ir.Node, before stored)
	walk = func(body []*ir.Node, before stored) {
		now := maps.Clone(before)
		for _, n := range body {
			switch {
			case n.Op.IsAccess() && a.isColumn(n.Imm):
				if c := (cell{n.Imm, n.Args[0]}); n.Op == ir.Store {
					now[c] = true
				} else if !now[c] {
					read[a.kernel.Buffers[n.Imm].Path[0]] = true
				}
			case n.Op.IsConstruct():
				walk(n.Body, now)
				walk(n.Else, now)
				maps.Copy(now, exits[n])
			case n.Op == ir.Break && exits[n.Target] == nil:
				exits[n.Target] = now
			case n.Op == ir.Break:
				maps.DeleteFunc(exits[n.Target], func(c cell, _ bool) bool { return !now[c] })
			}
		}
	}
	walk(a.kernel.Func.Body, stored{})
	return slices.Sorted(maps.Keys(read))
}
