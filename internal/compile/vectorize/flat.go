package vectorize

import (
	"math/bits"
	"slices"

	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/opt"
)

// A kernel may split a flat index into a row and a column, as i/w and i%w or as i>>8 and i&255. In a gang that lies within
// one such row, the first is uniform and the second affine. So the function is made twice, for those
// gangs and for the rest.

const maxFlatNodes = 400

// flatSplit returns a division or a shift that takes a flat index apart, or nil.
func (l *layout) flatSplit() (split *ir.Node) {
	ir.Contains(l.Body, func(n *ir.Node) bool {
		if !maySplit(n) || l.spread(n.Args[0]) != (spread{stride: 1}) || l.inputs.Of(n.Args[0])&^ir.FromItem != 0 {
			return false
		}
		by, least := n.Args[1], 4*int64(l.size.Lanes)
		if dividesGangs(n) && ir.Contains(l.Body, isAccumulation) { // lanes that share an element then update it once
			least = int64(l.size.Lanes)
		}
		isShort := dividesGangs(n) || l.operandRange(n).Within(opt.Interval{Hi: int32Range.Hi})
		if isShift(n) && 1<<by.Imm >= least && ir.Contains(l.Body, func(other *ir.Node) bool { return isColumn(other, n) }) ||
			!isShift(n) && l.inputs.Of(by) == 0 && isShort && (by.Op != ir.Const || by.Int() >= least) {
			split = n
		}
		return split != nil
	})
	return split
}

func maySplit(n *ir.Node) bool {
	return n.Type == ir.I64 && (n.Op == ir.DivU || n.Op == ir.RemU || isShift(n) && n.Args[1].Op == ir.Const && n.Args[1].Imm < 31)
}

// dividesGangs reports whether a split is of X by a power of two, so that gangs no longer than its rows seldom straddle two.
func dividesGangs(n *ir.Node) bool {
	if !maySplit(n) {
		return false
	}
	x, by := n.Args[0], n.Args[1]
	return (x.Op == ir.Item || x.Op == ir.Within && x.Args[0].Op == ir.Item) && (isShift(n) || by.Op == ir.Const && by.Imm <= maxStride && bits.OnesCount64(by.Imm) == 1)
}

func isShift(n *ir.Node) bool { return n.Op == ir.Shr || n.Op == ir.ShrU }

func isAccumulation(n *ir.Node) bool { return n.Op == ir.Accumulate }

func isRow(n, split *ir.Node) bool {
	return n == split && isShift(n) || n.Op == ir.DivU && !isShift(split) && slices.Equal(n.Args, split.Args)
}

func isColumn(n, split *ir.Node) bool {
	if isShift(split) {
		return n.Op == ir.And && n.Args[0] == split.Args[0] && n.Args[1].IsConst(1<<split.Args[1].Imm-1)
	}
	return n.Op == ir.RemU && slices.Equal(n.Args, split.Args)
}

// byFlatRows returns f with its form for gangs within a row, if it has one.
func byFlatRows(k *ir.Kernel, f *ir.Func, size Gang) *ir.Func {
	if size.Lanes == 1 || k.OfGroups || ir.Last(f.Body).Op != ir.Return || ir.Count(f.Body) > maxFlatNodes || !ir.Contains(f.Body, maySplit) {
		return f
	}
	split := spreadOut(k, f, size).flatSplit()
	if split == nil {
		return f
	}
	r := opt.NewRewriter()
	var row, column, straddles *ir.Node
	head := r.Body(func() {
		lane, width := r.Leaf(ir.Item, ir.I64, ir.LaneAxis), r.Copy(split.Args[1])
		if first := r.Op(ir.Sub, r.Copy(split.Args[0]), lane); isShift(split) {
			row, width = r.Op(split.Op, first, width), r.Int(ir.I64, 1<<width.Imm)
			column = r.Op(ir.And, first, r.Int(ir.I64, width.Int()-1))
		} else {
			if !dividesGangs(split) {
				first = r.Op(ir.Within, first, r.Int(ir.I64, 0), r.Int(ir.I64, int32Range.Hi))
			}
			row, column = r.Op(ir.DivU, first, width), r.Op(ir.RemU, first, width)
		}
		straddles = r.Op(ir.Lt, width, r.Op(ir.Add, column, r.Int(ir.I64, int64(size.Lanes))))
		column = r.Op(ir.Within, r.Op(ir.Add, column, lane), r.Int(ir.I64, 0), r.Int(ir.I64, min(max(r.Ranges.Of(width).Hi, 1)-1, int32Range.Hi)))
	})
	r.Replace = func(n *ir.Node) *ir.Node {
		switch {
		case isRow(n, split):
			return row
		case isColumn(n, split):
			return column
		}
		return nil
	}
	simple := r.Rewrite(f)
	if ir.Last(simple.Body).Op != ir.Return {
		return f
	}
	both := &ir.Func{Body: append(head, r.Body(func() {
		choice := r.Construct(ir.If, straddles)
		arm := func(f *ir.Func) []*ir.Node {
			return append(slices.Clone(f.Body[:len(f.Body)-1]), &ir.Node{Op: ir.Break, Target: choice, Args: f.Returned()})
		}
		choice.Body, choice.Else, choice.Rare = arm(f), arm(simple), split.Args[1].Op == ir.Const
		for _, result := range f.Returned() {
			r.AddResult(choice, result.Type)
		}
		r.Exit(ir.Return, nil, choice.Results...)
	})...)}
	both = opt.NewRewriter().Rewrite(both)
	opt.Prune(both)
	return both
}
