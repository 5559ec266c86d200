package group

import (
	"slices"

	"github.com/volley-hpc/volley/internal/abi"
	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/opt"
)

// SplitReduction divides a reducing kernel that has work-groups into one that
// stores each item's total, and one without groups that reduces those. They share
// an [abi.Window].
func SplitReduction(k *ir.Kernel) (store, collect *ir.Kernel) {
	both, window := *k, k.Reduction.Window
	both.Buffers = append(slices.Clone(k.Buffers), ir.Buffer{Name: "the items' totals", ElemSize: k.Reduction.Size, Offset: window})
	both.Scalars = append(slices.Clone(k.Scalars),
		ir.Scalar{Name: "the window's width", Type: ir.I64, Offset: window + abi.WindowWidth},
		ir.Scalar{Name: "the window's first item", Type: ir.I64, Offset: window + abi.WindowFirst})
	totals := len(k.Buffers)
	index := func(r *opt.Rewriter, field ir.Field) *ir.Node {
		constant := func(v int) *ir.Node { return r.Int(ir.I64, int64(v)) }
		item := func(axis uint64) *ir.Node { return r.Leaf(ir.Item, ir.I64, axis) }
		width, first := r.Leaf(ir.Arg, ir.I64, uint64(len(k.Scalars))), r.Leaf(ir.Arg, ir.I64, uint64(len(k.Scalars)+1))
		row := r.Op(ir.Add, r.Op(ir.Mul, item(2), constant(k.Group[1])), item(1))
		number := r.Op(ir.Add, r.Op(ir.Sub, r.Op(ir.Mul, row, width), first), item(0))
		size := field.Type.Size()
		return r.Op(ir.Add, r.Op(ir.Mul, number, constant(k.Reduction.Size/size)), constant(field.Offset/size))
	}

	store, r := new(both), opt.NewRewriter()
	store.Reduction, store.Func = nil, r.Rewrite(k.Func)
	if body := store.Func.Body; ir.Last(body).Op == ir.Return {
		store.Func.Body = append(body[:len(body)-1:len(body)-1], r.Body(func() {
			for i, field := range k.Reduction.Fields {
				r.Store(totals, index(r, field), ir.Last(body).Args[i])
			}
			r.Exit(ir.Return, nil)
		})...)
	}

	collect, r = new(both), opt.NewRewriter()
	collect.Group, collect.Buffers, r.Pos = [3]int{}, slices.Clone(both.Buffers), k.Pos
	for i := range collect.Buffers {
		collect.Buffers[i].Count = 0
	}
	collect.Func = opt.Simplify(&ir.Func{Body: r.Body(func() {
		var fields []*ir.Node
		for _, field := range k.Reduction.Fields {
			fields = append(fields, r.Load(field.Type, totals, index(r, field)))
		}
		r.Exit(ir.Return, nil, fields...)
	})})
	return store, collect
}
