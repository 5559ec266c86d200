package amd64

import (
	"fmt"
	"math/bits"
	"slices"
	"strings"

	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/machine"
)

// Bits of Clobbers, by place in generalNames.
const (
	clobbersAX = 1 << (len(generalNames) - 1)
	clobbersDX = 1 << (len(generalNames) - 2)
)

// immediate returns r's value, if it is a constant that fits in an instruction.
func (e *emitter) immediate(r reg) (int64, bool) {
	v, ok := e.constants[r]
	return int64(v), ok && int64(v) == int64(int32(v))
}

// source returns how to name b as operand number n, and the register if it needs one.
func (e *emitter) source(b reg, n int) (string, []reg) {
	if c, ok := e.immediate(b); ok {
		return fmt.Sprintf("$%d", c), nil
	}
	return fmt.Sprintf("%%%d?", n), []reg{b}
}

// scalarOp emits an operation on integers or bools. Where the upper bits cannot
// reach the lower, it works on the whole register.
func (e *emitter) scalarOp(op ir.Op, t ir.Type, a, b reg) reg {
	inPlace := func(text string, uses ...reg) reg { return e.value(word, inst{text: text, start: a}, uses...) }
	c, small := e.immediate(b)
	suffix := scalarSuffix(t)
	switch op {
	case ir.Add:
		if small {
			return e.simple(word, fmt.Sprintf("LEAQ %d(%%1), %%0", c), a)
		}
		return e.simple(word, "LEAQ (%1)(%2*1), %0", a, b)
	case ir.Sub, ir.And, ir.Or, ir.Xor:
		source, uses := e.source(b, 1)
		r := inPlace(map[ir.Op]string{ir.Sub: "SUBQ ", ir.And: "ANDQ ", ir.Or: "ORQ ", ir.Xor: "XORQ "}[op]+source+", %0", uses...)
		if op == ir.And && small {
			e.remember(r, origin{op: op, a: a, b: b})
		}
		return r
	case ir.Mul:
		switch {
		case small && c == -1:
			return inPlace("NEGQ %0")
		case small && c > 0 && c&(c-1) == 0:
			return inPlace(fmt.Sprintf("SHLQ $%d, %%0", bits.TrailingZeros64(uint64(c))))
		case small:
			return e.value(word, inst{text: fmt.Sprintf("IMUL3Q $%d, %%1?, %%0", c), cost: 2}, a)
		}
		return e.value(word, inst{text: "IMULQ %1?, %0", start: a, cost: 3}, b)
	case ir.MulHiU:
		return e.value(word, inst{text: "MOVQ %1?, DX; MULXQ %2, %0, %0", clobbers: clobbersDX, cost: 4}, a, b)
	case ir.Div, ir.DivU:
		return e.scalarDivide(op, t, a, b)
	case ir.Min, ir.Max, ir.MinU, ir.MaxU:
		worse := map[ir.Op]string{ir.Min: "GT", ir.Max: "LT", ir.MinU: "HI", ir.MaxU: "CS"}[op]
		return inPlace("CMP"+suffix+" %0, %1; CMOVQ"+worse+" %1, %0", b)
	case ir.Shl, ir.Shr, ir.ShrU:
		return e.scalarShift(op, t, a, b)
	case ir.Not:
		if t == ir.Bool {
			return e.remember(inPlace("XORQ $1, %0"), origin{op: ir.Not, a: a})
		}
		return inPlace("NOTQ %0")
	case ir.Neg:
		return inPlace("NEGQ %0")
	case ir.PopCount:
		if t < ir.I32 {
			a, suffix = e.scalarConvert(ir.ZeroExt, word, machine.Scalar(t), a), "L"
		}
		return e.simple(word, "POPCNT"+suffix+" %1?, %0", a)
	case ir.LeadingZeros: // LZCNT is a feature of its own, which x/sys does not report
		top := uint64(t.Bits() - 1)
		return e.scalarOp(ir.Xor, t, e.value(word, inst{text: "BSR" + suffix + " %1, %0; CMOVQEQ %2, %0", early: true}, a, e.Const(word, 2*top+1)), e.Const(word, top))
	case machine.Rotate:
		return e.simple(word, fmt.Sprintf("RORX%s $%d, %%1?, %%0", suffix, int64(t.Bits())-c), a)
	case machine.SwapBytes:
		return inPlace("BSWAPQ %0")
	case machine.LowestBit:
		return e.simple(word, "TZCNTQ %1?, %0", a)
	case machine.ClearLowest:
		return e.simple(word, "BLSRQ %1?, %0", a)
	}
	panic(fmt.Sprintf("amd64: no scalar operation %d on %v", op, t))
}

// scalarDivide steps round the divisors that trap. For 0 and -1, the product is the quotient
// that the IR wants. A quotient of 0 or 1, as of a periodic index, needs no division either.
func (e *emitter) scalarDivide(op ir.Op, t ir.Type, a, b reg) reg {
	divide := []string{"XORL AX, AX", "TEST# %2, %2", "JEQ 4(PC)", "MOVQ %1, AX", "XORL DX, DX", "DIV# %2"}
	compare := []string{"XORL AX, AX", "CMP# %1, %2", "SETCC AX"}
	if op == ir.Div {
		extend := map[ir.Type]string{ir.I32: "CDQ", ir.I64: "CQO"}[t]
		divide = []string{"MOVQ %1, AX", "LEAQ 1(%2), DX", "CMP# DX, $1", "JHI 3(PC)", "IMULQ %2, AX", "JMP 3(PC)", extend, "IDIV# %2"}
		compare = slices.Concat([]string{"MOVQ %1, AX", "OR# %2, AX"}, skipping("JMI", len(compare)+1), compare)
	}
	text := slices.Concat([]string{"MOVQ %1?, AX", "SHR# $1, AX", "CMP# AX, %2"}, skipping("JCC", len(compare)+1),
		compare, skipping("JMP", len(divide)), divide, []string{"MOVQ AX, %0"})
	in := inst{text: strings.ReplaceAll(strings.Join(text, "; "), "#", scalarSuffix(t)), clobbers: clobbersAX | clobbersDX, cost: 32}
	return e.value(word, in, a, b)
}

// skipping returns a jump over so many instructions.
func skipping(jump string, count int) []string {
	return []string{fmt.Sprintf("%s %d(PC)", jump, count+1)}
}

func (e *emitter) scalarShift(op ir.Op, t ir.Type, a, count reg) reg {
	name, suffix := map[ir.Op]string{ir.Shl: "SHL", ir.Shr: "SAR", ir.ShrU: "SHR"}[op], scalarSuffix(t)
	if c, ok := e.constants[count]; ok && c < uint64(t.Bits()) {
		return e.value(word, inst{text: fmt.Sprintf("%s%s $%d, %%0", name, suffix, c), start: a})
	}
	text := name + "X" + suffix + " %2, %1?, %0"
	if o := e.origins[count]; o.op == ir.And && e.constants[o.b] < uint64(t.Bits()) {
		return e.simple(word, text, a, count)
	}
	if op == ir.Shr {
		return e.simple(word, text, a, e.scalarOp(ir.MinU, t, count, e.Const(word, uint64(t.Bits()-1))))
	}
	inRange := e.simple(word, fmt.Sprintf("CMP%s %%1?, $%d; SBBQ %%0, %%0", suffix, t.Bits()), count)
	return e.scalarOp(ir.And, t, e.simple(word, text, a, count), inRange)
}

// A test is an instruction that sets the flags, and the condition that follows from it.
type test struct {
	text      string
	uses      []reg
	condition string
}

var oppositeConditions = map[string]string{
	"EQ": "NE", "NE": "EQ", "LT": "GE", "GE": "LT", "LE": "GT", "GT": "LE", "CS": "CC", "CC": "CS", "LS": "HI", "HI": "LS",
}

// compareTest returns the test for a comparison whose operands are numbered from first.
func (e *emitter) compareTest(o origin, first int) test {
	if o.shape.Type.IsFloat() { // with the operands swapped, a NaN makes both conditions false
		text := fmt.Sprintf("VUCOMI%s %%x%d?, %%x%d", floatSuffix(o.shape), first, first+1)
		return test{text, []reg{o.a, o.b}, map[ir.Op]string{ir.Lt: "HI", ir.Le: "CC"}[o.op]}
	}
	conditions := map[ir.Op]string{ir.Eq: "EQ", ir.Ne: "NE", ir.Lt: "LT", ir.Le: "LE", ir.LtU: "CS", ir.LeU: "LS"}
	if _, ok := e.immediate(o.a); ok {
		o.a, o.b = o.b, o.a
		conditions = map[ir.Op]string{ir.Eq: "EQ", ir.Ne: "NE", ir.Lt: "GT", ir.Le: "GE", ir.LtU: "HI", ir.LeU: "CC"}
	}
	source, uses := e.source(o.b, first+1)
	return test{fmt.Sprintf("CMP%s %%%d, %s", scalarSuffix(o.shape.Type), first, source), append([]reg{o.a}, uses...), conditions[o.op]}
}

// testOf returns the test that a scalar Bool has the given value.
func (e *emitter) testOf(cond reg, value bool, first int) test {
	o := e.origins[cond]
	t := test{fmt.Sprintf("CMPB %%%d?, $0", first), []reg{cond}, "NE"}
	switch {
	case o.op == ir.Not:
		return e.testOf(o.a, !value, first)
	case o.op.IsCompare():
		t = e.compareTest(o, first)
	}
	if !value {
		t.condition = oppositeConditions[t.condition]
	}
	return t
}

func (e *emitter) scalarCompare(op ir.Op, s shape, a, b reg) reg {
	switch {
	case s.Type.IsFloat() && op == ir.Ne:
		return e.scalarOp(ir.Not, ir.Bool, e.scalarCompare(ir.Eq, s, a, b), 0)
	case s.Type.IsFloat() && op == ir.Eq:
		return e.value(word, inst{text: "VUCOMI" + floatSuffix(s) + " %x1?, %x2; SETEQ %0; SETPC %3; ANDL %3, %0", temporary: word}, a, b)
	}
	o := origin{op, s, a, b}
	t := e.compareTest(o, 1)
	return e.remember(e.simple(word, t.text+"; SET"+t.condition+" %0", t.uses...), o)
}

func (e *emitter) scalarSelect(s shape, cond, a, b reg) reg {
	if !s.Type.IsFloat() {
		t := e.testOf(cond, true, 2)
		return e.value(word, inst{text: t.text + "; CMOVQ" + t.condition + " %1, %0", start: b}, append([]reg{a}, t.uses...)...)
	}
	lanes := withType(s, s.Type)
	if o := e.origins[cond]; o.op.IsCompare() && o.shape == s {
		return e.Select(lanes, e.Compare(o.op, lanes, o.a, o.b), a, b)
	}
	return e.Select(lanes, e.Broadcast(lanes.AsMask(), cond), a, b)
}

func (e *emitter) scalarConvert(op ir.Op, to, from shape, a reg) reg {
	wide := func(t ir.Type) string { return map[ir.Type]string{ir.I64: "Q"}[t] }
	switch op {
	case ir.Trunc:
		if c, ok := e.constants[a]; ok {
			return e.Const(to, c)
		}
		return a
	case ir.SignExt, ir.ZeroExt:
		if op == ir.ZeroExt && e.origins[a] == (origin{op: op, shape: from}) { // the load did it
			return a
		}
		return e.simple(word, extendingMove(op, from.Type)+" %1?, %0", a)
	case ir.IntToFloat:
		return e.simple(to, "VCVTSI2"+floatSuffix(to)+scalarSuffix(from.Type)+" %1?, %x2, %x0", a, e.Const(to, 0))
	case ir.FloatToIntInRange:
		return e.simple(word, "VCVTT"+floatSuffix(from)+"2SI"+wide(to.Type)+" %x1, %0", a)
	case ir.FloatToFloat:
		return e.simple(to, "VCVT"+floatSuffix(from)+"2"+floatSuffix(to)+" %x1, %x1, %x0", a)
	}
	if to.Type.IsFloat() {
		return e.simple(to, "VMOVQ %1?, %x0", a)
	}
	return e.simple(word, "VMOVQ %x1, %0", a)
}

// extendingMove names the move that fills a register from an integer of type t.
func extendingMove(op ir.Op, t ir.Type) string {
	switch {
	case t == ir.I64:
		return "MOVQ"
	case op == ir.SignExt:
		return "MOV" + scalarSuffix(t) + "QSX"
	case t == ir.I32:
		return "MOVL"
	}
	return "MOV" + scalarSuffix(t) + "LZX"
}

func (e *emitter) Branch(cond reg, when bool, to machine.Label) {
	t := e.testOf(cond, when, 0)
	e.effect(machine.Branch, to, inst{text: t.text + "; J" + t.condition + " %L"}, t.uses...)
}

func (e *emitter) Spend(budget machine.Var, amount int, to machine.Label) {
	e.b.Add(machine.Inst{
		Form: machine.Branch, Label: to, Text: fmt.Sprintf("SUBQ $%d, %%0; JGE %%L", amount), Cost: 2,
		Operands: []machine.Operand{{Reg: reg(budget), Role: machine.Update, InMemory: true}},
	})
}

func (e *emitter) Return(status reg) {
	e.effect(machine.Exit, 0, inst{text: "MOVQ %0, ret+16(FP); VZEROUPPER; RET"}, status)
}
