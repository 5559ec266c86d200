package arm64

import (
	"fmt"

	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/machine"
)

// A mask is a vector whose lanes are all ones or all zeros.

var bytes = full(ir.I8)

func (e *emitter) Compare(op ir.Op, s shape, a, b reg) reg {
	switch {
	case s.Lanes == 0:
		return e.scalarCompare(op, s.Type, a, b)
	case op == ir.Ne:
		return e.not(e.Compare(ir.Eq, s, a, b))
	}
	name := map[ir.Op]string{ir.Eq: "cmeq", ir.Lt: "cmgt", ir.Le: "cmge", ir.LtU: "cmhi", ir.LeU: "cmhs"}[op]
	return e.binary(s, pick(s.Type.IsFloat(), "f", "")+name, b, a)
}

// inverted returns the vector that r is the complement of, if that is known. Otherwise it returns r.
func (e *emitter) inverted(r reg) (reg, bool) { return e.madeBy(ir.Not, bytes.Type, r) }

func (e *emitter) not(a reg) reg {
	if original, ok := e.inverted(a); ok {
		return original
	}
	return e.remember(e.unary(bytes, "mvn", a), origin{op: ir.Not, typ: bytes.Type, a: a})
}

var bitwiseNames = map[ir.Op]string{ir.And: "and", ir.Or: "orr", ir.Xor: "eor"}

func (e *emitter) bitwise(op ir.Op, a, b reg) reg {
	if op == machine.AndNot {
		op, b = ir.And, e.not(b)
	}
	if _, ok := e.inverted(a); ok {
		a, b = b, a
	}
	if original, ok := e.inverted(b); ok && op != ir.Xor {
		return e.binary(bytes, pick(op == ir.And, "bic", "orn"), a, original)
	}
	return e.binary(bytes, bitwiseNames[op], a, b)
}

// Logic is not among the operations that the target Supports.
func (*emitter) Logic(shape, uint8, reg, reg, reg) reg {
	panic("arm64: no instruction for any function of three vectors")
}

// Select has a form that overwrites each of its three arguments.
func (e *emitter) Select(s shape, cond, a, b reg) reg {
	if s.Lanes == 0 {
		return e.scalarSelect(s, cond, a, b)
	}
	cond, swapped := e.inverted(cond)
	if swapped {
		a, b = b, a
	}
	const operands = " %v0.T, %v1.T, %v2.T"
	switch {
	case e.isConstant(s.Type, b, 0):
		return e.bitwise(ir.And, a, cond)
	case e.isConstant(s.Type, a, 0):
		return e.bitwise(machine.AndNot, b, cond)
	case e.overwritable(b):
		return e.value(bytes, inst{text: "bit" + operands, uses: []reg{a, cond}, start: b})
	case e.overwritable(a):
		return e.value(bytes, inst{text: "bif" + operands, uses: []reg{b, cond}, start: a})
	}
	return e.value(bytes, inst{text: "bsl" + operands, uses: []reg{a, b}, start: cond})
}

// MaskBits gives each lane its bit, and adds them up in runs of eight.
func (e *emitter) MaskBits(s shape, mask reg) reg {
	weights := make([]uint64, vectorBytes/s.Type.Size())
	for i := range s.Lanes {
		weights[i] = 1 << (i % 8)
	}
	sums := e.bitwise(ir.And, mask, e.Table(s, weights))
	for summed := 1; summed < min(s.Lanes, 8); summed *= 2 {
		sums = e.binary(s, "addp", sums, sums)
	}
	return e.lane(ir.IntOfSize((s.Lanes+7)/8), sums, 0)
}

func (e *emitter) BranchAny(s shape, mask reg, when bool, to machine.Label) {
	if s.Bytes() == vectorBytes {
		mask = e.binary(full(ir.I32), "umaxp", mask, mask)
	}
	some := e.lane(ir.IntOfSize(min(s.Bytes(), 8)), mask, 0)
	e.Branch(e.Compare(ir.Ne, word, some, e.Const(word, 0)), when, to)
}

// testLane adds to in the text that sets the condition NE if a mask's lane is on.
func (e *emitter) testLane(in *inst, first int, t ir.Type, mask reg, lane int) {
	bit := lane * t.Bits()
	in.text += fmt.Sprintf("TST $%#x, %%%d; ", uint64(1)<<(bit%64), in.use(e.lane(ir.I64, mask, bit/64), first))
}
