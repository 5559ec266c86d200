package amd64

import (
	"fmt"

	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/machine"
)

func (e *emitter) shiftBy(op ir.Op, s shape, a reg, count int) reg {
	return e.vectorShift(op, s, a, e.Const(s, uint64(count)))
}

func (e *emitter) vectorShift(op ir.Op, s shape, a, count reg) reg {
	name := map[ir.Op]string{ir.Shl: "VPSLL", ir.Shr: "VPSRA", ir.ShrU: "VPSRL"}[op]
	switch c, constant := e.constants[count]; {
	case op == ir.Shr && s.Type == ir.I64 && !e.evex: // shift the complement of a negative number
		negative := e.Compare(ir.Lt, s, a, e.Const(s, 0))
		return e.bitwise(ir.Xor, s, e.vectorShift(ir.ShrU, s, e.bitwise(ir.Xor, s, a, negative), count), negative)
	case constant && s.Type == ir.I8:
		return e.shiftBytesBy(op, s, a, int(min(c, 8)))
	case constant:
		return e.simple(s, fmt.Sprintf("%s%s $%d, %%v1, %%v0", name, laneSuffix(s.Type), min(c, 64)), a)
	case s.Type == ir.I8, s.Type == ir.I16 && !e.evex:
		return e.shiftHalves(op, s, a, count)
	}
	return e.binary(s, name+"V"+laneSuffix(s.Type), a, count)
}

// shiftBytesBy shifts pairs of bytes, and clears the bits that cross from one to the other.
func (e *emitter) shiftBytesBy(op ir.Op, s shape, a reg, count int) reg {
	switch {
	case op == ir.Shl && count == 1:
		return e.vectorOp(ir.Add, s, a, a)
	case op == ir.Shr:
		count = min(count, 7)
		sign := e.Const(s, 0x80>>count)
		return e.vectorOp(ir.Sub, s, e.bitwise(ir.Xor, s, e.shiftBytesBy(ir.ShrU, s, a, count), sign), sign)
	}
	kept := ir.Eval(op, ir.I8, ir.I8, ir.Canonical(ir.I8, 0xff), uint64(count), 0)
	return e.bitwise(ir.And, s, e.shiftBy(op, withType(s, ir.I16), a, count), e.Const(s, kept))
}

// shiftHalves shifts the even and the odd lanes apart, each as half of a wider one.
func (e *emitter) shiftHalves(op ir.Op, s shape, a, count reg) reg {
	pairs, bits := withType(s, s.Type+1), s.Type.Bits()
	even, odd := a, a
	switch op {
	case ir.Shl:
		odd = e.bitwise(machine.AndNot, pairs, a, e.lowHalves(pairs))
	case ir.ShrU:
		even = e.bitwise(ir.And, pairs, a, e.lowHalves(pairs))
	default:
		even = e.shiftBy(ir.Shr, pairs, e.shiftBy(ir.Shl, pairs, a, bits), bits)
	}
	even = e.vectorShift(op, pairs, even, e.bitwise(ir.And, pairs, count, e.lowHalves(pairs)))
	return e.evenAndOdd(s, even, e.vectorShift(op, pairs, odd, e.shiftBy(ir.ShrU, pairs, count, bits)))
}

// lowHalves has the bits of the lower half of each lane.
func (e *emitter) lowHalves(s shape) reg { return e.Const(s, 1<<(s.Type.Bits()/2)-1) }

// evenAndOdd takes the even lanes, of 8 or 16 bits, from one register and the odd from another.
func (e *emitter) evenAndOdd(s shape, even, odd reg) reg {
	const firstIfThirdElseSecond = 0xe4
	switch low := e.lowHalves(withType(s, s.Type+1)); {
	case e.evex:
		return e.Logic(s, firstIfThirdElseSecond, even, odd, low)
	case s.Type == ir.I8:
		return e.Select(s, low, even, odd)
	}
	return e.binary(s, "VPBLENDW $0xaa,", even, odd)
}
