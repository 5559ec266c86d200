package amd64

import (
	"fmt"
	"math"
	"math/bits"

	"github.com/volley-hpc/volley/internal/compile/goasm"
	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/machine"
)

func (e *emitter) Const(s shape, v uint64) reg {
	v = ir.Canonical(s.Type, v)
	if s.Mask {
		v = -(v & 1)
	}
	var r reg
	switch e.Kind(s).Class {
	case machine.General:
		r = e.simple(word, fmt.Sprintf("MOVQ $%d, %%0", int64(v)))
	case machine.Predicate:
		r = e.simple(s, map[bool]string{false: "KXNORQ K0, K0, %0", true: "KXORQ K0, K0, %0"}[v == 0])
	default:
		return e.splat(s, v)
	}
	e.constants[r] = v
	return r
}

// splat returns a vector constant. The type is part of its template, as a
// comment would be, so that each register has one meaning in constants.
func (e *emitter) splat(s shape, v uint64) reg {
	in := inst{text: e.pick("VPXOR", "VPXORD") + " %x0, %x0, %x0", cost: 1}
	if v != 0 {
		lanes := make([]uint64, 8/s.Type.Size())
		for i := range lanes {
			lanes[i] = v
		}
		in = inst{text: "VPBROADCASTQ %D, %v0" + annotation + s.Type.String(), data: goasm.Pack(s.Type, lanes)}
	}
	r := e.value(s, in)
	e.constants[r] = v
	return e.remember(r, origin{op: ir.Const, shape: s})
}

func (e *emitter) Table(s shape, lanes []uint64) reg {
	data := goasm.Pack(s.Type, lanes)
	return e.value(s, inst{text: "VMOVUPS %D, %v0", data: data + string(make([]byte, max(16-len(data), 0)))})
}

func (e *emitter) Op(op ir.Op, s shape, args ...reg) reg {
	a, b := args[0], reg(0)
	if len(args) > 1 {
		b = args[1]
		if _, constant := e.constants[a]; constant && op < machine.AndNot && op.Commutes() {
			a, b = b, a
		}
	}
	switch {
	case s.Mask:
		return e.maskOp(op, s, a, b)
	case op == ir.FMA:
		return e.multiplyAdd(s, a, b, args[2])
	case s.Type.IsFloat():
		return e.floatOp(op, s, a, b)
	case s.Lanes == 0:
		return e.scalarOp(op, s.Type, a, b)
	}
	return e.vectorOp(op, s, a, b)
}

// binary emits the usual form of instruction, for a op b.
func (e *emitter) binary(s shape, name string, a, b reg) reg {
	return e.simple(s, name+" %v2?, %v1, %v0", a, b)
}

// bitwise works on the whole register, whatever it holds.
func (e *emitter) bitwise(op ir.Op, s shape, a, b reg) reg {
	if op == machine.AndNot {
		a, b = b, a
	}
	name := map[ir.Op]string{ir.And: "VPAND", ir.Or: "VPOR", ir.Xor: "VPXOR", machine.AndNot: "VPANDN"}[op]
	if op != ir.And {
		return e.binary(s, name+e.pick("", "D"), a, b)
	}
	a = e.under(s, b, a)
	return e.remember(e.binary(s, name+e.pick("", "D"), a, b), origin{op, s, a, b})
}

// under returns a register that has the bits of a wherever the mask has ones: a itself, or a before a needless And.
func (e *emitter) under(s shape, mask, a reg) reg {
	o := e.origins[a]
	outer, fixed := e.constants[mask]
	if inner, both := e.constants[o.b]; fixed && both && o.op == ir.And && o.shape == s && e.origins[mask].shape.Type == s.Type && outer&^inner == 0 {
		return o.a
	}
	return a
}

func (e *emitter) Logic(s shape, table uint8, a, b, c reg) reg {
	inputs, bit := []*reg{&a, &b, &c}, [...]uint8{0xf0, 0xcc, 0xaa}
	for i, x := range inputs {
		for j, mask := range inputs {
			if matters := (table ^ table>>(4>>i)) &^ bit[i]; i != j && matters&^bit[j] == 0 {
				*x = e.under(s, *mask, *x)
			}
		}
	}
	return e.value(s, inst{text: fmt.Sprintf("VPTERNLOGD $%#x, %%v2?, %%v1, %%v0", table), start: a}, b, c)
}

func (e *emitter) floatOp(op ir.Op, s shape, a, b reg) reg {
	suffix, sign := floatSuffix(s), uint64(1)<<(s.Type.Bits()-1)
	merged := map[bool]string{true: "%v1, "}[s.Lanes == 0] // scalar forms take the upper lanes from a second source
	slow := 3 * s.Type.Size()
	switch op {
	case ir.Neg:
		return e.remember(e.bitwise(ir.Xor, s, a, e.Const(s, sign)), origin{op: ir.Neg, shape: s, a: a})
	case ir.Abs:
		return e.bitwise(ir.And, s, a, e.Const(s, sign-1))
	case ir.Sqrt:
		return e.value(s, inst{text: "VSQRT" + suffix + " %v1, " + merged + "%v0", cost: 2 * slow}, a)
	case ir.RsqrtApprox:
		return e.value(s, inst{text: e.pick("VRSQRT", "VRSQRT14") + suffix + " %v1, " + merged + "%v0", cost: 4}, a)
	case ir.Div:
		return e.value(s, inst{text: "VDIV" + suffix + " %v2?, %v1, %v0", cost: slow}, a, b)
	case ir.RoundToEven, ir.Floor, ir.Ceil, ir.RoundToZero:
		mode := map[ir.Op]int{ir.RoundToEven: 8, ir.Floor: 9, ir.Ceil: 10, ir.RoundToZero: 11}[op]
		return e.simple(s, fmt.Sprintf("%s%s $%d, %%v1, %s%%v0", e.pick("VROUND", "VRNDSCALE"), suffix, mode, merged), a)
	case ir.Min, ir.Max:
		return e.extreme(op, s, a, b)
	}
	names := map[ir.Op]string{ir.Add: "VADD", ir.Sub: "VSUB", ir.Mul: "VMUL", machine.Lesser: "VMIN", machine.Greater: "VMAX"}
	return e.arithmetic(op, s, names[op]+suffix, a, b)
}

// extreme is Go's min or max. The instructions return their second argument for a
// NaN and for two zeros, so the two orders differ in just those cases.
func (e *emitter) extreme(op ir.Op, s shape, a, b reg) reg {
	raw := map[ir.Op]ir.Op{ir.Min: machine.Lesser, ir.Max: machine.Greater}[op]
	second := e.floatOp(raw, s, b, a)
	if c, ok := e.constants[b]; ok {
		switch v := ir.FloatValue(s.Type, c); {
		case c == 0 && op == ir.Max:
			return e.floatOp(ir.Add, s, second, b) // turns -0 into +0
		case c == 0, v != 0 && !math.IsNaN(v):
			return second
		}
	}
	first := e.floatOp(raw, s, a, b)
	if op == ir.Max && e.evex {
		const bothIfThirdElseEither = 0xd4
		return e.Logic(s, bothIfThirdElseEither, first, second, e.Const(s, 1<<(s.Type.Bits()-1)))
	}
	either := e.bitwise(ir.Or, s, first, second)
	if op == ir.Min {
		return either
	}
	return e.floatOp(ir.Sub, s, either, e.bitwise(ir.Xor, s, first, second))
}

func (e *emitter) multiplyAdd(s shape, a, b, c reg) reg {
	negated := func(r *reg) bool {
		o := e.origins[*r]
		if o.op == ir.Neg && o.shape == s {
			*r = o.a
			return true
		}
		return false
	}
	name := map[bool]string{false: "VFM", true: "VFNM"}[negated(&a) != negated(&b)] +
		map[bool]string{false: "ADD", true: "SUB"}[negated(&c)]
	if _, constant := e.constants[c]; !constant && !e.b.Invariant(c) {
		r := e.value(s, inst{text: name + "231" + floatSuffix(s) + " %v2?, %v1, %v0", start: c}, a, b)
		e.updates[r] = update{ir.FMA, s, name + "231" + floatSuffix(s), [3]reg{c, a, b}}
		return r
	}
	if b > a { // the newer is more likely to be free to overwrite
		a, b = b, a
	}
	return e.value(s, inst{text: name + "213" + floatSuffix(s) + " %v2?, %v1, %v0", start: a}, b, c)
}

func (e *emitter) vectorOp(op ir.Op, s shape, a, b reg) reg {
	suffix := laneSuffix(s.Type)
	switch op {
	case ir.And, ir.Or, ir.Xor:
		return e.bitwise(op, s, a, b)
	case ir.Not:
		return e.bitwise(ir.Xor, s, a, e.Const(s, math.MaxUint64))
	case ir.Neg:
		return e.remember(e.vectorOp(ir.Sub, s, e.Const(s, 0), a), origin{op: ir.Neg, shape: s, a: a})
	case ir.PopCount:
		return e.popCount(s, a)
	case ir.LeadingZeros:
		return e.simple(s, "VPLZCNT"+suffix+" %v1?, %v0", a)
	case machine.Rotate:
		return e.simple(s, fmt.Sprintf("VPROL%s $%d, %%v1?, %%v0", suffix, e.constants[b]), a)
	case ir.Mul:
		return e.vectorMultiply(s, a, b)
	case ir.MulHiU:
		return e.vectorMultiplyHigh(s, a, b)
	case ir.Shl, ir.Shr, ir.ShrU:
		return e.vectorShift(op, s, a, b)
	case ir.Min, ir.Max, ir.MinU, ir.MaxU:
		if s.Type == ir.I64 && !e.evex {
			less := e.Compare(map[bool]ir.Op{false: ir.Lt, true: ir.LtU}[op >= ir.MinU], s, a, b)
			if op == ir.Max || op == ir.MaxU {
				a, b = b, a
			}
			return e.Select(s, less, a, b)
		}
		if op == ir.Max && e.origins[b] == (origin{op: ir.Neg, shape: s, a: a}) {
			return e.simple(s, "VPABS"+suffix+" %v1?, %v0", a)
		}
	case machine.MulAddBytes:
		return e.value(s, inst{text: "VPXORD %x0, %x0, %x0; VPDPBUSD %v2?, %v1, %v0", early: true, cost: 2}, a, b)
	case machine.SumBytes:
		return e.binary(s, "VPSADBW", a, e.Const(s, 0))
	case machine.MulAddPairs, machine.MulWide, machine.MulWideU:
		return e.binary(s, map[ir.Op]string{machine.MulAddPairs: "VPMADDWD", machine.MulWide: "VPMULDQ", machine.MulWideU: "VPMULUDQ"}[op], a, b)
	}
	names := map[ir.Op]string{ir.Add: "VPADD", ir.Sub: "VPSUB", ir.Min: "VPMINS", ir.Max: "VPMAXS", ir.MinU: "VPMINU", ir.MaxU: "VPMAXU"}
	return e.arithmetic(op, s, names[op]+suffix, a, b)
}

func (e *emitter) vectorMultiply(s shape, a, b reg) reg {
	if c := ir.Unsigned(s.Type, e.constants[b]); c != 0 && c&(c-1) == 0 {
		return e.shiftBy(ir.Shl, s, a, bits.TrailingZeros64(c))
	}
	if pairs := withType(s, ir.I16); s.Type == ir.I8 {
		odd := e.vectorMultiply(pairs, e.shiftBy(ir.ShrU, pairs, b, 8), e.bitwise(machine.AndNot, pairs, a, e.lowHalves(pairs)))
		return e.evenAndOdd(s, e.binary(pairs, "VPMULLW", a, b), odd)
	}
	if s.Type != ir.I64 || e.evex {
		return e.value(s, inst{text: "VPMULL" + laneSuffix(s.Type) + " %v2?, %v1, %v0", cost: 1 + s.Type.Size()/2}, a, b)
	}
	product := func(a, b reg) reg { return e.vectorOp(machine.MulWideU, s, a, b) }
	cross := e.vectorOp(ir.Add, s, product(e.shiftBy(ir.ShrU, s, a, 32), b), product(a, e.shiftBy(ir.ShrU, s, b, 32)))
	return e.vectorOp(ir.Add, s, product(a, b), e.shiftBy(ir.Shl, s, cross, 32))
}

// vectorMultiplyHigh multiplies the even and the odd 32-bit lanes apart.
func (e *emitter) vectorMultiplyHigh(s shape, a, b reg) reg {
	if s.Type == ir.I16 {
		return e.binary(s, "VPMULHUW", a, b)
	}
	odd := func(r reg) reg {
		if _, constant := e.constants[r]; constant {
			return r
		}
		return e.simple(s, "VPSHUFD $0xf5, %v1?, %v0", r)
	}
	evens, odds := e.binary(s, "VPMULUDQ", a, b), e.binary(s, "VPMULUDQ", odd(a), odd(b))
	if !e.evex {
		return e.binary(s, "VPBLENDD $0xaa,", odd(evens), odds)
	}
	return e.value(s, inst{text: "VPSHUFD $0xf5, %v1?, %2, %v0", start: odds}, evens, e.fixedMask(0x5555))
}
