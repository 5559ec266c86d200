package amd64

import (
	"fmt"

	"github.com/volley-hpc/volley/internal/compile/goasm"
	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/machine"
)

// A mask is a K register under AVX-512. Under AVX2 it is a vector whose lanes
// are all ones or all zeros.

func (e *emitter) Compare(op ir.Op, s shape, a, b reg) reg {
	switch {
	case s.Lanes == 0:
		return e.scalarCompare(op, s, a, b)
	case e.evex || s.Type.IsFloat():
		o := origin{op, s, a, b}
		return e.remember(e.predicate(o, true, 0), o)
	}
	not := func(r reg) reg { return e.maskOp(ir.Not, s.AsMask(), r, 0) }
	switch op {
	case ir.Eq:
		return e.binary(s, "VPCMPEQ"+laneSuffix(s.Type), a, b)
	case ir.Lt:
		return e.binary(s, "VPCMPGT"+laneSuffix(s.Type), b, a)
	case ir.Ne:
		return not(e.Compare(ir.Eq, s, a, b))
	case ir.Le:
		return not(e.Compare(ir.Lt, s, b, a))
	case ir.LtU:
		return not(e.Compare(ir.LeU, s, b, a))
	}
	if s.Type != ir.I64 {
		return e.Compare(ir.Eq, s, e.vectorOp(ir.MinU, s, a, b), a)
	}
	sign := e.Const(s, 1<<63)
	return e.Compare(ir.Le, s, e.bitwise(ir.Xor, s, a, sign), e.bitwise(ir.Xor, s, b, sign))
}

// predicate marks the lanes where a comparison has the given value, among those
// of a mask, if there is one.
func (e *emitter) predicate(o origin, value bool, among reg) reg {
	code := map[ir.Op]int{ir.Eq: 0, ir.Lt: 1, ir.LtU: 1, ir.Le: 2, ir.LeU: 2, ir.Ne: 4}[o.op]
	if !value {
		code ^= 4
	}
	name := "VPCMP" + map[bool]string{true: "U"}[o.op >= ir.LtU] + laneSuffix(o.shape.Type)
	if o.shape.Type.IsFloat() {
		name = "VCMP" + floatSuffix(o.shape)
	}
	result, uses := e.pick("%v0", "%0"), []reg{o.a, o.b}
	name = fmt.Sprintf("%s $%d,", name, code)
	if both := e.origins[o.a]; e.evex && o.op.Commutes() && o.shape.Type.IsInt() && both.op == ir.And && both.shape == o.shape && e.isZero(o.b) {
		name, uses = map[int]string{0: "VPTESTNM", 4: "VPTESTM"}[code]+laneSuffix(o.shape.Type), []reg{both.a, both.b}
	}
	if among != 0 {
		result, uses = "%3, %0", append(uses, among)
	}
	return e.value(o.shape.AsMask(), inst{text: name + " %v2?, %v1, " + result, size: o.shape}, uses...)
}

// comparison returns the origin of a mask that is a comparison of just its lanes.
func (e *emitter) comparison(s shape, mask reg) (origin, bool) {
	o := e.origins[mask]
	return o, e.evex && o.op.IsCompare() && o.shape.Lanes == s.Lanes
}

func (e *emitter) maskOp(op ir.Op, s shape, a, b reg) reg {
	if r := e.foldMasks(op, s, a, b); r != 0 {
		return r
	}
	if op == ir.And && e.origins[a].op == ir.Not {
		a, b = b, a
	}
	if o := e.origins[b]; o.op == ir.Not && o.shape == s && (op == ir.And || op == machine.AndNot) {
		op, b = ir.And+machine.AndNot-op, o.a
	}
	switch op {
	case ir.Not:
		return e.maskNot(s, a)
	case ir.And, machine.AndNot:
		if o, ok := e.comparison(s, b); ok {
			return e.predicate(o, op == ir.And, a)
		}
		if o, ok := e.comparison(s, a); ok && op == ir.And {
			return e.predicate(o, true, b)
		}
	}
	if !e.evex {
		return e.bitwise(op, s, a, b)
	}
	name := map[ir.Op]string{ir.And: "KAND", ir.Or: "KOR", ir.Xor: "KXOR", machine.AndNot: "KANDN"}[op]
	return e.remember(e.simple(s, name+maskSuffix(s)+" %1, %2, %0", a, b), origin{op, s, a, b})
}

// foldMasks returns the result of an operation with a constant mask, or no register.
func (e *emitter) foldMasks(op ir.Op, s shape, a, b reg) reg {
	if _, known := e.constants[b]; known && (op == ir.And || op == ir.Or) {
		a, b = b, a
	}
	switch v, known := e.constants[a]; {
	case !known:
	case op == ir.And && v != 0, op == ir.Or && v == 0:
		return b
	case op == ir.And, op == ir.Or, op == machine.AndNot && v == 0:
		return a
	case op == machine.AndNot:
		return e.maskNot(s, b)
	}
	return 0
}

func (e *emitter) maskNot(s shape, a reg) reg {
	var r reg
	switch o, compares := e.comparison(s, a); {
	case o.op == ir.Not && o.shape == s:
		return o.a
	case compares:
		r = e.predicate(o, false, 0)
	case e.evex:
		r = e.simple(s, "KNOT"+maskSuffix(s)+" %1, %0", a)
	default:
		r = e.bitwise(ir.Xor, s, a, e.Const(s, 1))
	}
	if e.origins[r].op.IsCompare() { // a comparison of its own; saying otherwise would make a cycle
		return r
	}
	return e.remember(r, origin{op: ir.Not, shape: s, a: a})
}

// fixedMask returns a K register with the given bits.
func (e *emitter) fixedMask(bits uint64) reg {
	return e.value(word.AsMask(), inst{text: "KMOVQ %D, %0", data: goasm.Pack(ir.I64, []uint64{bits})})
}

func (e *emitter) isZero(r reg) bool {
	c, ok := e.constants[r]
	return ok && c == 0
}

func (e *emitter) Select(s shape, cond, a, b reg) reg {
	if s.Lanes == 0 {
		return e.scalarSelect(s, cond, a, b)
	}
	if v, known := e.constants[a]; s.Mask && known && v != 0 {
		return e.maskOp(ir.Or, s, b, cond)
	}
	if s.Mask {
		return e.maskOp(ir.Or, s, e.maskOp(ir.And, s, a, cond), e.maskOp(machine.AndNot, s, b, cond))
	}
	if o := e.origins[cond]; o.op == ir.Not && o.shape == s.AsMask() && !e.evex {
		cond, a, b = o.a, b, a
	}
	if r := e.updateUnder(s, cond, a, b); r != 0 {
		return r
	}
	if _, compares := e.comparison(s, cond); compares {
		if r := e.updateUnder(s, e.maskNot(s.AsMask(), cond), b, a); r != 0 {
			return r
		}
	}
	switch {
	case e.evex && e.isZero(b):
		return e.simple(s, fmt.Sprintf("VMOVDQU%d.Z %%v1?, %%2, %%v0", s.Type.Bits()), a, cond)
	case e.evex:
		return e.simple(s, "VPBLENDM"+laneSuffix(s.Type)+" %v1?, %v2, %3, %v0", a, b, cond)
	case e.isZero(b):
		return e.bitwise(ir.And, s, a, cond)
	case e.isZero(a):
		return e.bitwise(machine.AndNot, s, b, cond)
	}
	name := [...]string{1: "VPBLENDVB", 2: "VPBLENDVB", 4: "VBLENDVPS", 8: "VBLENDVPD"}[s.Type.Size()]
	return e.value(s, inst{text: name + " %v3, %v1?, %v2, %v0", cost: 3}, a, b, cond)
}

// An update is an instruction that can overwrite its first operand in only the lanes of a mask.
type update struct {
	op       ir.Op
	shape    shape
	name     string
	operands [3]reg
}

// arithmetic is binary for an instruction that may yet be masked.
func (e *emitter) arithmetic(op ir.Op, s shape, name string, a, b reg) reg {
	r := e.binary(s, name, a, b)
	e.updates[r] = update{op, s, name, [3]reg{a, b}}
	return r
}

// updateUnder selects between a value and an operand of the instruction that made it, by
// masking that instruction. It returns no register if it cannot, or for a product, which would often be made twice.
func (e *emitter) updateUnder(s shape, mask, updated, old reg) reg {
	u := e.updates[updated]
	if !e.evex || u.op == ir.Mul || u.shape != s || e.b.Depth(updated) != e.b.Here() {
		return 0
	}
	switch first, second := u.operands[0], u.operands[1]; {
	case u.op == ir.FMA && first == old:
		return e.value(s, inst{text: u.name + " %v2?, %v1, %3, %v0", start: old}, second, u.operands[2], mask)
	case u.op != ir.FMA && (first == old || second == old && u.op < machine.AndNot && u.op.Commutes()):
		return e.value(s, inst{text: u.name + " %v1?, %v0, %2, %v0", start: old}, first^second^old, mask)
	}
	return 0
}

func (e *emitter) MaskBits(s shape, mask reg) reg {
	if e.evex {
		return e.simple(word, "KMOV"+maskSuffix(s)+" %1, %0", mask)
	}
	name := [...]string{1: "VPMOVMSKB", 2: "VPMOVMSKB", 4: "VMOVMSKPS", 8: "VMOVMSKPD"}[s.Type.Size()]
	bits := e.value(word, inst{text: name + " %v1, %0", size: s}, mask)
	if s.Bytes() < 16 {
		return e.scalarOp(ir.And, ir.I64, bits, e.Const(word, 1<<s.Lanes-1))
	}
	return bits
}

func (e *emitter) BranchAny(s shape, mask reg, when bool, to machine.Label) {
	if !e.evex {
		e.Branch(e.Compare(ir.Ne, word, e.MaskBits(s, mask), e.Const(word, 0)), when, to)
		return
	}
	a, b := mask, mask
	if o := e.origins[mask]; o.op == ir.Or {
		a, b = o.a, o.b
	}
	text := "KORTEST" + maskSuffix(s) + " %0, %1; J" + map[bool]string{true: "NE", false: "EQ"}[when] + " %L"
	e.effect(machine.Branch, to, inst{text: text}, a, b)
}
