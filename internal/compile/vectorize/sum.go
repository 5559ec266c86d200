package vectorize

import (
	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/machine"
	"github.com/volley-hpc/volley/internal/compile/opt"
)

var int16Range = opt.Whole(ir.I16)

// partialSums returns one full register of n's type whose lanes add up to the
// sum of n over the gang's items. Narrow lanes are added before they are widened.
func (g *gang) partialSums(n *ir.Node) bundle {
	v, bounds := g.summands(n)
	doubled := func() opt.Interval { return opt.Interval{Lo: 2 * bounds.Lo, Hi: 2 * bounds.Hi} }
	for v.each.Type < n.Type {
		whole := v.each.Bytes() >= 16
		switch t := v.each.Type; {
		case len(v.regs) > 1 && doubled().Bits() <= t.Bits():
			v, bounds = v.pairs(func(a, b reg) reg { return g.e.Op(ir.Add, v.each, a, b) }), doubled()
		case whole && t == ir.I8 && bounds.Lo >= 0: // the sums are small enough to read as any wider type
			v = retyped(g.apply(machine.SumBytes, v), n.Type)
		case whole && t == ir.I16 && bounds.Within(int16Range):
			v, bounds = g.pairProducts(v, g.ones(v)), doubled()
		case whole && bounds.Lo >= 0:
			pairs := retyped(v, t+1)
			v, bounds = g.apply(ir.Add, g.with(ir.And, pairs, 1<<t.Bits()-1), g.with(ir.ShrU, pairs, t.Bits())), doubled()
		case bounds.Lo >= 0:
			v = g.convert(ir.ZeroExt, t+1, v)
		default:
			v = g.convert(ir.SignExt, t+1, v)
		}
	}
	for v = g.fold(ir.Add, v); v.each.Bytes() < g.target.VectorBytes(); {
		v = g.concat(v, g.constant(v.each, 0))
	}
	return v
}

// summands returns lanes that add up to the sum of n, and their bounds.
func (g *gang) summands(n *ir.Node) (bundle, opt.Interval) {
	present := func(n *ir.Node, t ir.Type) bundle {
		return g.blend(g.present, g.vector(n, 0, t), g.constant(g.whole(t), 0))
	}
	bounds := g.ranges.Of(n).Union(opt.Interval{})
	if !g.spread(n).varying {
		return present(n, ir.IntOfSize(bytesFor(bounds.Bits()))), bounds
	}
	if n.Op == ir.Mul && n.Type >= ir.I32 && g.size.Lanes >= machine.PieceBytes && g.target.Supports(machine.MulAddBytes, ir.I8, true) &&
		g.ranges.Of(n.Args[0]).Bits() <= 8 && g.ranges.Of(n.Args[1]).Bits() <= 8 {
		signed := func(i int) bool { return g.ranges.Of(n.Args[i]).Lo < 0 }
		return g.byteProducts(present(n.Args[0], ir.I8), g.vector(n.Args[1], 0, ir.I8), signed(0), signed(1)), opt.Interval{Lo: 4 * bounds.Lo, Hi: 4 * bounds.Hi}
	}
	if n.Op == ir.Mul && n.Type >= ir.I32 && g.operandRange(n).Within(int16Range) {
		if pair := (opt.Interval{Lo: 2 * bounds.Lo, Hi: 2 * bounds.Hi}); n.Type == ir.I32 || pair.Within(int32Range) {
			return g.pairProducts(present(n.Args[0], ir.I16), g.vector(n.Args[1], 0, ir.I16)), pair
		}
	}
	return present(n, g.laneType(n)), bounds
}

// byteProducts returns sums of four products. An instruction for that takes one factor as unsigned and the other
// as signed. Where they are alike, one is moved by 128, and what that adds is taken off again.
func (c coder) byteProducts(a, b bundle, aSigned, bSigned bool) bundle {
	if !c.target.Supports(machine.MulAddBytes, ir.I8, true) {
		return c.apply(ir.Add, c.pairProducts(c.everyOther(a, 0, aSigned), c.everyOther(b, 0, bSigned)), c.pairProducts(c.everyOther(a, 1, aSigned), c.everyOther(b, 1, bSigned)))
	}
	products := func(unsigned, signed bundle) bundle {
		return retyped(c.apply(machine.MulAddBytes, unsigned, signed), ir.I32)
	}
	bias := a.like(func(int) reg { return c.e.Const(a.each, 0x80) })
	switch {
	case aSigned && bSigned:
		return c.apply(ir.Sub, products(c.apply(ir.Xor, a, bias), b), products(bias, b))
	case aSigned:
		return products(b, a)
	case bSigned:
		return products(a, b)
	}
	return c.apply(ir.Sub, products(a, c.apply(ir.Xor, b, bias)), products(a, bias))
}

// byteSums returns sums of four bytes.
func (c coder) byteSums(v bundle, signed bool) bundle {
	if c.target.Supports(machine.MulAddBytes, ir.I8, true) {
		return c.byteProducts(v, c.ones(v), signed, !signed)
	}
	pairs := c.apply(ir.Add, c.everyOther(v, 0, signed), c.everyOther(v, 1, signed))
	return c.pairProducts(pairs, c.ones(pairs))
}

// everyOther returns the even or the odd bytes in 16-bit lanes.
func (c coder) everyOther(v bundle, first int, signed bool) bundle {
	return c.unpack(packed{retyped(v, ir.I16), first, ir.I8}, map[bool]ir.Op{false: ir.ZeroExt, true: ir.SignExt}[signed], ir.I16)
}

// pairProducts returns sums of two products of 16-bit lanes.
func (c coder) pairProducts(a, b bundle) bundle {
	return retyped(c.apply(machine.MulAddPairs, a, b), ir.I32)
}

func (c coder) ones(like bundle) bundle {
	return like.like(func(int) reg { return c.e.Const(like.each, 1) })
}

// retyped reads the same registers as lanes of another type.
func retyped(v bundle, t ir.Type) bundle {
	return bundle{machine.Shape{Type: t, Lanes: v.each.Bytes() / t.Size()}, v.regs}
}
