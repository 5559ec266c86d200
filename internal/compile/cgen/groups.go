package cgen

import (
	"slices"

	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/opt"
	"github.com/volley-hpc/volley/internal/compile/speculate"
)

// planGroups is plan for a kernel with work-groups. Its interior is of whole groups.
// The functions know an item only by Group and InGroup, and store its total to a
// buffer after the kernel's last.
func planGroups(k *ir.Kernel) (*ir.Func, speculate.Plan) {
	whole := *k
	whole.OfGroups, whole.Reduction = true, nil
	whole.Buffers = append(slices.Clone(k.Buffers), ir.Buffer{Name: "the item's total", ElemSize: 1})
	whole.Func = opt.Simplify(wrap(k))
	plan := speculate.On(&whole)
	plan.Fast = unwrap(plan.Fast)
	return unwrap(whole.Func), plan
}

// wrap puts the whole kernel, barriers and all, in one Each. That shows the optimiser
// the bounds of an item's place in its group.
func wrap(k *ir.Kernel) *ir.Func {
	r := opt.NewRewriter()
	size := func(axis uint64) *ir.Node { return r.Int(ir.I64, int64(k.Group[axis])) }
	each := r.Body(func() { r.Construct(ir.Each, size(0), size(1), size(2)) })[0]
	place := func(axis uint64) *ir.Node {
		if k.Group[axis] == 1 {
			return r.Int(ir.I64, 0)
		}
		return each.Params[axis]
	}
	r.Replace = func(n *ir.Node) *ir.Node {
		switch n.Op {
		case ir.InGroup:
			return place(n.Imm)
		case ir.Group:
			return r.Leaf(ir.Item, ir.I64, n.Imm)
		case ir.Item:
			start := r.Op(ir.Add, r.Leaf(ir.Origin, ir.I64, n.Imm), r.Op(ir.Mul, r.Leaf(ir.Item, ir.I64, n.Imm), size(n.Imm)))
			return r.Op(ir.Add, start, place(n.Imm))
		}
		return nil
	}
	each.Body = r.Rewrite(k.Func).Body
	last := ir.Last(each.Body)
	if last.Op == ir.Return {
		each.Body = append(each.Body[:len(each.Body)-1], r.Body(func() {
			for i, field := range last.Args {
				r.Store(len(k.Buffers), r.Int(ir.I64, int64(i)), field)
			}
			r.Exit(ir.Break, each)
		})...)
	}
	return &ir.Func{Body: r.Body(func() {
		r.Append(each)
		r.Exit(last.Op, nil)
	})}
}

// unwrap returns a copy of a wrapped function that is of one item again.
func unwrap(f *ir.Func) *ir.Func {
	f = opt.NewRewriter().Rewrite(f)
	ir.Walk(f.Body, func(n *ir.Node) {
		for _, arg := range n.Args {
			if arg.Op == ir.Item {
				arg.Op = ir.Group
			}
		}
		if n.Op == ir.Each {
			for _, param := range n.Params {
				param.Op, param.Target = ir.InGroup, nil
			}
			n.Op, n.Args, n.Params = ir.Block, nil, nil
		}
	})
	return opt.Simplify(f)
}
