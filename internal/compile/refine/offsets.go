package refine

import (
	"cmp"
	"maps"
	"slices"

	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/opt"
)

// maxOffset leaves room in 32 bits to add a place within a row to where the row starts.
const maxOffset = 1<<30 - 1<<20

// narrowOffsets guesses that the loaded numbers between which an item's row lies, as in text[starts[i]:starts[i+1]], are
// small. Its length, and the places in it, then have narrow lanes.
func (r *round) narrowOffsets() {
	if countLoops(r.Func.Body) == 0 {
		return
	}
	ends := map[*ir.Node]bool{}
	ir.Walk(r.Func.Body, func(n *ir.Node) {
		if n.Op == ir.Check && n.Args[0].Op == ir.LeU {
			ends[n.Args[0].Args[0]] = true
		}
		if n.Op != ir.Loop {
			return
		}
		for _, c := range ir.Counters(n) {
			if r.isIndex(c.Param) {
				ends[c.Start], ends[c.Limit] = true, true
			}
		}
	})
	r.rebuild(func(n *ir.Node, early bool) bool {
		if !early || !ends[n] || !r.isOffset(n) {
			return true
		}
		r.same[n] = r.shortened(r.Append(r.copyOf(n)), opt.Interval{Hi: maxOffset})
		return false
	})
}

// isOffset reports whether n is an item's own element of 32 or 64 bits, as an I64.
func (r *round) isOffset(n *ir.Node) bool {
	load := n
	if n.Op == ir.SignExt || n.Op == ir.ZeroExt {
		load = n.Args[0]
	}
	return n.Type == ir.I64 && load.Op == ir.Load && load.Type >= ir.I32 && r.inputs.Of(load)&ir.FromX != 0
}

func (r *round) copyOf(n *ir.Node) *ir.Node {
	twin := r.New(n.Op, n.Type, n.Args...)
	twin.Imm, twin.Safe = n.Imm, n.Safe
	return twin
}

// boundByChecks gives later code what checks have shown: that the length of a row is not negative, and that a place which the data has moved is within one.
func (r *round) boundByChecks() {
	short := opt.Interval{Hi: maxOffset}
	var visit func(body []*ir.Node, ordered map[[2]*ir.Node]bool, bounded map[*ir.Node]*ir.Node) []*ir.Node
	visit = func(body []*ir.Node, ordered map[[2]*ir.Node]bool, bounded map[*ir.Node]*ir.Node) []*ir.Node {
		bound := func(n *ir.Node, most int64) {
			bounded[n], r.changed = r.Op(ir.Within, n, r.Int(ir.I64, 0), r.Int(ir.I64, most)), true
		}
		return r.Builder.Body(func() {
			for _, n := range body {
				for i, arg := range n.Args {
					n.Args[i] = cmp.Or(bounded[arg], arg)
				}
				if n.Op.IsConstruct() {
					n.Body, n.Else = visit(n.Body, maps.Clone(ordered), maps.Clone(bounded)), visit(n.Else, maps.Clone(ordered), maps.Clone(bounded))
				}
				switch r.Append(n); {
				case n.Op == ir.Check && n.Args[0].Op == ir.LeU:
					ordered[[2]*ir.Node(n.Args[0].Args)] = true
				case n.Op == ir.Sub && n.Type == ir.I64 && ordered[[2]*ir.Node{n.Args[1], n.Args[0]}] && r.followsData(n) && r.ranges.Of(n.Args[0]).Within(short):
					bound(n, r.ranges.Of(n.Args[0]).Hi)
				case isBoundsCheck(n) && r.ranges.Of(n.Args[0].Args[1]).Within(short) && r.isCursor(n.Args[0].Args[0]):
					bound(n.Args[0].Args[0], r.ranges.Of(n.Args[0].Args[1]).Hi)
				}
			}
		})
	}
	r.Func.Body = visit(r.Func.Body, map[[2]*ir.Node]bool{}, map[*ir.Node]*ir.Node{})
}

// isCursor reports whether n comes from a construct with no known bounds, and is no counter.
func (r *round) isCursor(n *ir.Node) bool {
	isCounter := n.Op == ir.Param && slices.ContainsFunc(ir.Counters(n.Target), func(c ir.Counter) bool { return c.Param == n })
	return (n.Op == ir.Param || n.Op == ir.Result) && r.isWide(n) && !isCounter
}
