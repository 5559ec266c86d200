package vectorize

import (
	"slices"

	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/opt"
)

// A kernel may split a flat index into a row and a column, as i/w and i%w. In a gang that lies within
// one such row, the first is uniform and the second affine. So the function is made twice, for those
// gangs and for the rest.

const (
	// laneAxis is the axis of an Item that stands for the number of the item's lane. Its inputs read as a loop's.
	laneAxis = 3

	maxFlatNodes = 400
)

// flatSplit returns a division that takes a flat index apart, or nil.
func (l *layout) flatSplit() (split *ir.Node) {
	ir.Contains(l.Body, func(n *ir.Node) bool {
		if n.Op != ir.DivU && n.Op != ir.RemU || n.Type != ir.I64 {
			return false
		}
		index, width := n.Args[0], n.Args[1]
		if l.spread(index) == (spread{stride: 1}) && l.inputs.Of(index)&^ir.FromItem == 0 && l.inputs.Of(width) == 0 &&
			l.operandRange(n).Within(opt.Interval{Hi: int32Range.Hi}) && (width.Op != ir.Const || width.Int() >= 4*int64(l.size.Lanes)) {
			split = n
		}
		return split != nil
	})
	return split
}

// byFlatRows returns f with its form for gangs within a row, if it has one.
func byFlatRows(k *ir.Kernel, f *ir.Func, size Gang) *ir.Func {
	if size.Lanes == 1 || k.OfGroups || ir.Last(f.Body).Op != ir.Return || ir.Count(f.Body) > maxFlatNodes ||
		!ir.Contains(f.Body, func(n *ir.Node) bool { return n.Op == ir.DivU || n.Op == ir.RemU }) {
		return f
	}
	split := spreadOut(k, f, size).flatSplit()
	if split == nil {
		return f
	}
	r := opt.NewRewriter()
	var row, column, inOneRow *ir.Node
	head := r.Body(func() {
		short := func(n *ir.Node) *ir.Node { return r.Op(ir.Within, n, r.Int(ir.I64, 0), r.Int(ir.I64, int32Range.Hi)) }
		lane, width := r.Leaf(ir.Item, ir.I64, laneAxis), r.Copy(split.Args[1])
		first := short(r.Op(ir.Sub, r.Copy(split.Args[0]), lane))
		row, column = r.Op(ir.DivU, first, width), r.Op(ir.RemU, first, width)
		inOneRow = r.Op(ir.Le, r.Op(ir.Add, column, r.Int(ir.I64, int64(size.Lanes))), width)
		column = short(r.Op(ir.Add, column, lane))
	})
	r.Replace = func(n *ir.Node) *ir.Node {
		if !slices.Equal(n.Args, split.Args) {
			return nil
		}
		return map[ir.Op]*ir.Node{ir.DivU: row, ir.RemU: column}[n.Op]
	}
	simple := r.Rewrite(f)
	if ir.Last(simple.Body).Op != ir.Return {
		return f
	}
	both := &ir.Func{Body: append(head, r.Body(func() {
		choice := r.Construct(ir.If, inOneRow)
		arm := func(f *ir.Func) []*ir.Node {
			return append(slices.Clone(f.Body[:len(f.Body)-1]), &ir.Node{Op: ir.Break, Target: choice, Args: f.Returned()})
		}
		choice.Body, choice.Else = arm(simple), arm(f)
		for _, result := range f.Returned() {
			r.AddResult(choice, result.Type)
		}
		r.Exit(ir.Return, nil, choice.Results...)
	})...)}
	both = opt.NewRewriter().Rewrite(both)
	opt.Prune(both)
	return both
}
