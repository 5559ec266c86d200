package vectorize

import (
	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/opt"
)

// A family is the accesses, of one buffer and size, whose indexes differ by constants.
type family struct {
	buffer uint64
	size   int
	base   string
}

// A kin places a load in its family.
type kin struct {
	family
	run    *ir.Node // the first load of those between which memory is unchanged
	offset int
	// Wherever the load is made, all these offsets are in bounds too. So a wider load may serve several.
	lo, hi int
}

const maxOffset = 1 << 20

func (l *layout) familyOf(access *ir.Node) (f family, offset int) {
	index := l.polys.Of(access.Args[0])
	if base, constant := index.Offset(); max(constant, -constant) < maxOffset {
		index, offset = base, int(constant)
	}
	return family{access.Imm, access.Accessed().Size(), index.Key()}, offset
}

// A hull holds the least and greatest offset in each family.
type hull map[family]opt.Interval

func (h hull) include(f family, offset int) {
	own := opt.Interval{Lo: int64(offset), Hi: int64(offset)}
	h[f] = h.around(f, own)
}

func (h hull) around(f family, own opt.Interval) opt.Interval {
	if others, known := h[f]; known {
		return own.Union(others)
	}
	return own
}

// findKin fills the kin of each load.
func (l *layout) findKin() {
	l.kin = map[*ir.Node]kin{}
	sure := hull{} // what every item has loaded so far, or safely could
	ir.Walk(l.Body, func(n *ir.Node) {
		if n.Safe && l.inputs.Of(n.Args[0])&ir.FromLoop == 0 { // one that follows a counter is safe only past the loop's test
			sure.include(l.familyOf(n))
		}
	})
	var visit func(body []*ir.Node, top bool)
	visit = func(body []*ir.Node, top bool) {
		var run []*ir.Node
		for _, n := range body {
			if n.Op == ir.Load {
				if run = append(run, n); top {
					sure.include(l.familyOf(n))
				}
			} else if !isQuiet(n) {
				l.relate(run, sure)
				run = nil
			}
			visit(n.Body, false)
			visit(n.Else, false)
		}
	}
	visit(l.Body, true)
}

// isQuiet reports whether n only computes, and always comes to its end. Loads on either side are then made together.
func isQuiet(n *ir.Node) bool {
	nodes := []*ir.Node{n}
	return n.Op.IsPure() || n.Op.IsConstruct() && !ir.Escapes(nodes) &&
		!ir.Contains(nodes, func(n *ir.Node) bool { return n.Op == ir.Check || n.Op == ir.Loop || n.Op.ChangesMemory() })
}

// relate gives their kin to loads that are all made if the first is.
func (l *layout) relate(run []*ir.Node, sure hull) {
	together, safe := hull{}, hull{}
	for _, n := range run {
		if together.include(l.familyOf(n)); n.Safe {
			safe.include(l.familyOf(n))
		}
	}
	for _, n := range run {
		f, offset := l.familyOf(n)
		reach := sure.around(f, safe.around(f, opt.Interval{Lo: int64(offset), Hi: int64(offset)}))
		if !n.Safe {
			reach = together.around(f, reach)
		}
		l.kin[n] = kin{f, run[0], offset, int(reach.Lo), int(reach.Hi)}
	}
}
