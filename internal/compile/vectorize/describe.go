package vectorize

import (
	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/opt"
	"github.com/volley-hpc/volley/internal/compile/refine"
)

// A Pattern says how an access's index differs between neighbours along X.
type Pattern struct {
	Irregular bool
	Stride    int64 // unless Irregular; in values of the accessed type
}

// Patterns returns the pattern of each access in f, a function of k.
func Patterns(k *ir.Kernel, f *ir.Func) map[*ir.Node]Pattern {
	l, patterns := spreadOut(k, f, Gang{Lanes: minLanes, Rows: 1}), map[*ir.Node]Pattern{}
	ir.Walk(f.Body, func(n *ir.Node) {
		if n.Op.IsAccess() {
			index := l.spread(n.Args[0])
			patterns[n] = Pattern{Irregular: index.varying, Stride: index.stride}
		}
	})
	return patterns
}

// WorksOnBits reports whether f counts bits, looks up bytes, multiplies them or finds their distances, which newer CPUs do faster.
func WorksOnBits(f *ir.Func) bool {
	isByte := func(n *ir.Node) bool { return (n.Op == ir.SignExt || n.Op == ir.ZeroExt) && n.Args[0].Type == ir.I8 }
	ranges, bytes := opt.RangesOf(f), opt.NewBytewise()
	return ir.Contains(f.Body, func(n *ir.Node) bool {
		if key := bytes.Key(n); key != nil && key != n && endsByteSteps(n) {
			return true
		}
		if n.Op == ir.Load && n.Type == ir.I8 {
			index, _ := ir.SplitOffset(n.Args[0])
			return index.Op != ir.Const && ranges.Of(index).Within(opt.Interval{Hi: refine.MaxTableEntries - 1})
		}
		isDistance := n.Op == ir.Neg && n.Args[0].Op == ir.Sub && isByte(n.Args[0].Args[0])
		return n.Op == ir.PopCount || isDistance || n.Op == ir.Mul && isByte(n.Args[0]) && isByte(n.Args[1])
	})
}
