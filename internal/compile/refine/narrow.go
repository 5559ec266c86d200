package refine

import (
	"maps"

	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/opt"
)

// The magnitudes that are guessed for a coordinate and for any other part of an index. They
// leave room to add a few up and scale them to a pixel's bytes, all in 32 bits.
const (
	maxCoordinate = 1 << 24
	maxPart       = 1 << 27
)

var smallPart = opt.Interval{Lo: -2 * maxPart, Hi: 2 * maxPart}

// narrowIndexes guesses that the parts of a computed index are small, so that it takes half as many registers.
func (r *round) narrowIndexes() {
	parts := map[*ir.Node]bool{}
	isClamp := func(n *ir.Node) bool { return (n.Op == ir.Min || n.Op == ir.Max) && r.isComputed(n) }
	r.rebuild(func(n *ir.Node, early bool) bool {
		var index *ir.Node
		switch {
		case n.Op == ir.Check && (n.Args[0].Op == ir.LtU || n.Args[0].Op == ir.LeU):
			index = n.Args[0].Args[0]
		case n.Op == ir.Load && !n.Safe && r.polys.Of(n.Args[0]).Find(isClamp) != nil: // and so may have lost its check
			index = n.Args[0]
		}
		found := map[*ir.Node]bool{}
		if early && index != nil && index.Type == ir.I64 && r.isComputed(index) && r.findParts(index, found) {
			maps.Copy(parts, found)
		}
		return true
	})
	r.ranges = opt.Ranges{}
	r.rebuild(func(n *ir.Node, early bool) bool {
		if r.substitute(n); !early || !parts[n] {
			return true
		}
		switch {
		case n.Op == ir.FloatToInt:
			r.narrowConversion(n, maxCoordinate)
		case r.isComputed(n):
			r.narrowOperands(n)
		}
		return r.same[n] == nil
	})
}

// narrowConversions guesses that the floats which become ints fit 32 bits, to which every target converts in one step.
func (r *round) narrowConversions() {
	r.rebuild(func(n *ir.Node, early bool) bool {
		if early && n.Op == ir.FloatToInt && r.isWide(n) && r.inputs.Of(n)&(ir.FromX|ir.FromData) != 0 {
			r.narrowConversion(n, maxSum)
		}
		return r.same[n] == nil
	})
}

func (r *round) narrowConversion(n *ir.Node, most int64) {
	x := n.Args[0]
	r.guess(r.Op(ir.Lt, r.Op(ir.Abs, x), r.Float(x.Type, float64(most))))
	r.same[n] = r.within(r.Convert(ir.FloatToIntInRange, ir.I32, x), most)
	r.inputs[r.same[n]] = r.inputs.Of(n)
}

// isComputed reports whether n may differ from lane to lane in no regular way.
func (r *round) isComputed(n *ir.Node) bool {
	return r.polys.Of(n).Find(func(atom *ir.Node) bool { return atom.Op != ir.Item && r.inputs.Of(atom)&ir.FromX != 0 }) != nil
}

// findParts marks the wide values that an index is made of. It reports whether all can be narrowed.
func (r *round) findParts(n *ir.Node, parts map[*ir.Node]bool) bool {
	if parts[n] || r.ranges.Of(n).Within(opt.Whole(ir.I32)) {
		return true
	}
	parts[n] = true
	switch n.Op {
	case ir.FloatToInt:
		return true
	case ir.Add, ir.Sub, ir.Mul, ir.Min, ir.Max, ir.Select:
		operands := n.Args[len(n.Args)-2:]
		first, second := r.findParts(operands[0], parts), r.findParts(operands[1], parts)
		return first && second || !r.isComputed(n)
	}
	return !r.isComputed(n) && n.Op != ir.Const
}

// within appends the I64 value of an I32 that is guessed to have at most some magnitude.
func (r *round) within(x *ir.Node, most int64) *ir.Node {
	return r.Op(ir.Within, r.Convert(ir.SignExt, ir.I64, x), r.Int(ir.I64, -most), r.Int(ir.I64, most))
}

// guessSmall appends the test that x has at most the given magnitude, which is not negative.
func (r *round) guessSmall(x, most *ir.Node) { r.guess(r.isSmall(x, most)) }

func (r *round) isSmall(x, most *ir.Node) *ir.Node {
	return r.Op(ir.LtU, r.Op(ir.Add, x, most), r.with(ir.Add, r.Op(ir.Add, most, most), 1))
}

// guessed appends the test that an I64 has at most some magnitude, and returns it with that range.
func (r *round) guessed(x *ir.Node, most int64) *ir.Node {
	r.guessSmall(x, r.Int(ir.I64, most))
	return r.Op(ir.Within, x, r.Int(ir.I64, -most), r.Int(ir.I64, most))
}

// narrowOperands narrows those that cost only a scalar test, and a product of a coordinate and a stride.
func (r *round) narrowOperands(n *ir.Node) {
	isWide := func(n *ir.Node) bool { return n.Type == ir.I64 && !r.ranges.Of(n).Within(smallPart) }
	for i, arg := range n.Args {
		if isWide(arg) && arg.Op != ir.Const && !r.isComputed(arg) {
			n.Args[i] = r.guessed(arg, maxPart)
		}
	}
	if n.Op != ir.Mul || isWide(n.Args[0]) || isWide(n.Args[1]) || n.Args[1].Op == ir.Const {
		return
	}
	coordinate, stride := n.Args[0], n.Args[1]
	if r.inputs.Of(stride) != 0 {
		coordinate, stride = stride, coordinate
	}
	if r.inputs.Of(stride) == 0 {
		magnitude := r.with(ir.Max, r.Op(ir.Max, stride, r.Op(ir.Neg, stride)), 1)
		most := r.Convert(ir.Trunc, ir.I32, r.Op(ir.DivU, r.Int(ir.I64, maxPart), magnitude))
		r.guessSmall(r.Convert(ir.Trunc, ir.I32, coordinate), most)
		r.same[n] = r.within(r.Op(ir.Mul, r.Convert(ir.Trunc, ir.I32, coordinate), r.Convert(ir.Trunc, ir.I32, stride)), maxPart)
		r.inputs[r.same[n]] = r.inputs.Of(n)
	}
}
