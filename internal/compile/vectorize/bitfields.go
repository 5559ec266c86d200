package vectorize

import (
	"math/bits"

	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/opt"
)

// A bitField is width bits of an integer, from bit at, moved down to bit 0.
type bitField struct {
	of        *ir.Node
	at, width int
}

// fieldOf reads an old value as a field that nothing else needs. If it is none, the width is 0.
func (l *legalizer) fieldOf(n *ir.Node) bitField {
	if l.uses[n] > 1 || len(n.Args) != 2 || n.Args[1].Op != ir.Const {
		return bitField{}
	}
	x, c := n.Args[0], ir.Unsigned(n.Type, n.Args[1].Imm)
	switch {
	case n.Op == ir.ShrU && c < uint64(n.Type.Bits()):
		return bitField{x, int(c), n.Type.Bits() - int(c)}
	case n.Op != ir.And || c&(c+1) != 0:
		return bitField{}
	}
	if shifted := l.fieldOf(x); shifted.at > 0 {
		return bitField{shifted.of, shifted.at, min(shifted.width, bits.Len64(c))}
	}
	return bitField{x, 0, bits.Len64(c)}
}

// narrowField takes a truncated field from the part of its number that holds it, where several fields can share that part.
func (l *legalizer) narrowField(n *ir.Node) *ir.Node {
	const fewestFields = 8
	f, size := l.fieldOf(n.Args[0]), n.Type.Bits()
	if !l.vector || f.width == 0 || f.width >= size || f.at%size+f.width > size || l.uses[f.of] < fewestFields {
		return nil
	}
	part := l.Convert(ir.Trunc, n.Type, l.with(ir.ShrU, l.Copy(f.of), int64(f.at-f.at%size)))
	return l.with(ir.And, l.with(ir.ShrU, part, int64(f.at%size)), 1<<f.width-1)
}

// moveField shifts a field once, from where it is to where a product by a power of two puts it. The mask can then join an Or.
func (l *legalizer) moveField(n *ir.Node) *ir.Node {
	if n.Op != ir.Mul || n.Args[1].Op != ir.Const || l.uses[n] > 1 || !l.old.spread(n).varying {
		return nil
	}
	f, by := l.fieldOf(n.Args[0]), ir.Unsigned(n.Type, n.Args[1].Imm)
	if n.Args[0].Op != ir.And || f.width == 0 || f.width >= ir.I8.Bits() || bits.OnesCount64(by) != 1 {
		return nil
	}
	to := bits.TrailingZeros64(by)
	moved := l.with(ir.Shl, l.with(ir.ShrU, l.Copy(f.of), int64(max(f.at-to, 0))), int64(max(to-f.at, 0)))
	return l.with(ir.And, moved, (1<<f.width-1)<<to)
}

// testBit compares a bit where it is, so that the shift is of a constant, which can leave loops.
func (l *legalizer) testBit(n *ir.Node) *ir.Node {
	lowest, c := n.Args[0], n.Args[1]
	if !l.vector || lowest.Op != ir.And || !lowest.Args[1].IsConst(1) || l.uses[lowest] > 1 || !c.IsConst(0) && !c.IsConst(1) {
		return nil
	}
	shift := lowest.Args[0]
	if shift.Op != ir.ShrU || l.uses[shift] > 1 || l.old.spread(shift.Args[1]).varying {
		return nil
	}
	bit := l.Op(ir.And, l.Copy(shift.Args[0]), l.Op(ir.Shl, l.Int(c.Type, 1), l.Copy(shift.Args[1])))
	if c.IsConst(0) == (n.Op == ir.Eq) {
		return l.with(ir.Eq, bit, 0)
	}
	return l.with(ir.Ne, bit, 0)
}

// leadingZeros counts those of an old value, from the exponent of a float.
func (l *legalizer) leadingZeros(old *ir.Node) *ir.Node {
	const significandBits, exponentOfHalf = 23, 126
	x, half := l.Copy(old), int64(ir.I32.Bits())
	if x.Type == ir.I64 {
		high, low := l.Convert(ir.Trunc, ir.I32, l.with(ir.ShrU, x, half)), l.Convert(ir.Trunc, ir.I32, x)
		short := l.with(ir.Eq, high, 0)
		count := l.Op(ir.LeadingZeros, l.Op(ir.Select, short, low, high))
		return l.Convert(ir.ZeroExt, ir.I64, l.Op(ir.Select, short, l.with(ir.Add, count, half), count))
	}
	length := func(x *ir.Node) *ir.Node {
		exponent := l.with(ir.ShrU, l.Convert(ir.Bitcast, ir.I32, l.Convert(ir.IntToFloat, ir.F32, x)), significandBits)
		if l.Ranges.Of(x).Lo <= 0 {
			exponent = l.with(ir.Max, exponent, exponentOfHalf)
		}
		return l.with(ir.Sub, exponent, exponentOfHalf)
	}
	if l.old.ranges.Of(old).Within(opt.Interval{Hi: 2 << significandBits}) {
		return l.Op(ir.Sub, l.Int(ir.I32, half), length(x))
	}
	upper := l.with(ir.ShrU, x, 1)
	upper = l.Op(ir.And, upper, l.Op(ir.Not, l.with(ir.ShrU, upper, 8))) // so that it cannot round up to a power of two
	return l.Op(ir.Sub, l.Op(ir.Sub, l.Int(ir.I32, half), l.with(ir.MinU, x, 1)), length(upper))
}
