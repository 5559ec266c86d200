package refine

import (
	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/opt"
)

// boundByTrial gives a choice that follows from one byte, such as the worth of a digit, the range that it really has.
func (r *round) boundByTrial() {
	bytes, last := opt.NewBytewise(), map[*ir.Node]bool{}
	ir.Walk(r.Func.Body, func(n *ir.Node) {
		for _, arg := range n.Args {
			last[arg] = last[arg] || n.Op != ir.Select || bytes.Key(n) != bytes.Key(arg)
		}
	})
	exact := map[*ir.Node]opt.Interval{}
	ir.Walk(r.Func.Body, func(n *ir.Node) {
		if key := bytes.Key(n); n.Op == ir.Select && n.Type.IsInt() && last[n] && key != nil && key != n {
			if in := bytes.Table(n).Range(); in.Bits() <= ir.I8.Bits() && in.Bits() < r.ranges.Of(n).Bits() {
				exact[n] = in
			}
		}
	})
	r.rebuild(func(n *ir.Node, _ bool) bool {
		in, known := exact[n]
		if !known {
			return true
		}
		v := r.Op(ir.Select, n.Args...)
		if n.Type != ir.I8 {
			v = r.Convert(map[bool]ir.Op{true: ir.SignExt, false: ir.ZeroExt}[in.Lo < 0], n.Type, r.Convert(ir.Trunc, ir.I8, v))
		}
		r.same[n], r.changed = r.Op(ir.Within, v, r.Int(n.Type, in.Lo), r.Int(n.Type, in.Hi)), true
		return false
	})
}
