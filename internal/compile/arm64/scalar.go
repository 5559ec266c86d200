package arm64

import (
	"fmt"
	"math/bits"
	"strings"

	"github.com/volley-hpc/volley/internal/compile/goasm"
	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/machine"
)

// extrema gives the comparison that holds when an operation yields its first
// argument, and whether to swap that comparison's outcome.
var extrema = map[ir.Op]struct {
	less    ir.Op
	swapped bool
}{ir.Min: {ir.Lt, false}, ir.Max: {ir.Lt, true}, ir.MinU: {ir.LtU, false}, ir.MaxU: {ir.LtU, true}}

// selectExtreme is an integer Min or Max, made of a comparison and a selection.
func (e *emitter) selectExtreme(op ir.Op, s shape, a, b reg) reg {
	less := e.Compare(extrema[op].less, s, a, b)
	if extrema[op].swapped {
		a, b = b, a
	}
	return e.Select(s, less, a, b)
}

// addend returns r's value, if it or its negative fits in an addition.
func (e *emitter) addend(t ir.Type, r reg) (int64, bool) {
	v, ok := e.constant(t, r)
	return int64(v), ok && int64(v) > -1<<12 && int64(v) < 1<<12
}

// isRun reports whether v is one run of ones, which may wrap round. Such a number
// fits in a bitwise instruction.
func isRun(v uint64) bool { return bits.OnesCount64(v^bits.RotateLeft64(v, 1)) == 2 }

// scalarOp emits an operation on integers or bools. Where the upper bits cannot
// reach the lower, it works on the whole register.
func (e *emitter) scalarOp(op ir.Op, t ir.Type, a, b reg) reg {
	binary := func(name string, cost int) reg {
		return e.value(word, inst{text: name + " %2, %1, %0", uses: []reg{a, b}, cost: cost})
	}
	immediate := func(name string, c int64) reg { return e.simple(word, fmt.Sprintf("%s $%d, %%1, %%0", name, c), a) }
	c, constant := e.constant(t, b)
	switch op {
	case ir.Add, ir.Sub:
		if c, small := e.addend(t, b); small {
			return immediate(pick((c < 0) == (op == ir.Add), "SUB", "ADD"), max(c, -c))
		}
		return binary(pick(op == ir.Add, "ADD", "SUB"), 1)
	case ir.And, ir.Or, ir.Xor:
		name := strings.ToUpper(bitwiseNames[op])
		if constant && isRun(c) {
			return immediate(name, int64(c))
		}
		return binary(name, 1)
	case ir.Mul:
		switch {
		case constant && int64(c) == -1:
			return e.scalarOp(ir.Neg, t, a, 0)
		case constant && bits.OnesCount64(c) == 1:
			return immediate("LSL", int64(bits.TrailingZeros64(c)))
		}
		return binary("MUL", 3)
	case ir.MulHi, ir.MulHiU:
		return binary(pick(op == ir.MulHi, "SMULH", "UMULH"), 4)
	case ir.Div, ir.DivU: // the instructions are total, just as the IR's division is
		return binary(pick(op == ir.Div, "SDIV", "UDIV")+wordSuffix(t), 32)
	case ir.Min, ir.Max, ir.MinU, ir.MaxU:
		return e.selectExtreme(op, machine.Scalar(t), a, b)
	case ir.Shl, ir.Shr, ir.ShrU:
		return e.scalarShift(op, t, a, b)
	case ir.Not:
		if t == ir.Bool {
			return e.remember(immediate("EOR", 1), origin{op: ir.Not, typ: t, a: a})
		}
		return e.simple(word, "MVN %1, %0", a)
	case ir.Neg:
		return e.simple(word, "NEG %1, %0", a)
	case ir.LeadingZeros:
		return e.simple(word, "CLZ"+wordSuffix(t)+" %1, %0", a)
	case ir.PopCount:
		lanes := e.scalarConvert(ir.Bitcast, ir.F64, ir.I64, a)
		return e.lane(t, e.vectorOp(op, full(t), lanes, 0), 0)
	case machine.Rotate:
		return immediate("ROR"+wordSuffix(t), int64(t.Bits())-int64(c))
	case machine.SwapBytes:
		return e.simple(word, "REV %1, %0", a)
	case machine.LowestBit:
		return e.simple(word, "RBIT %1, %0; CLZ %0, %0", a)
	case machine.ClearLowest:
		return e.scalarOp(ir.And, t, a, immediate("SUB", 1))
	}
	panic(fmt.Sprintf("arm64: no scalar operation %d on %v", op, t))
}

// scalarShift makes up for the instructions' taking their count modulo the width.
func (e *emitter) scalarShift(op ir.Op, t ir.Type, a, count reg) reg {
	s, name := machine.Scalar(t), map[ir.Op]string{ir.Shl: "LSL", ir.Shr: "ASR", ir.ShrU: "LSR"}[op]+wordSuffix(t)
	if c, ok := e.constant(t, count); ok && c < uint64(t.Bits()) {
		return e.simple(word, fmt.Sprintf("%s $%d, %%1, %%0", name, c), a)
	}
	text, greatest := name+" %2, %1, %0", e.Const(s, uint64(t.Bits()-1))
	if op == ir.Shr {
		return e.simple(word, text, a, e.scalarOp(ir.MinU, t, count, greatest))
	}
	return e.Select(s, e.Compare(ir.LeU, s, count, greatest), e.simple(word, text, a, count), e.Const(s, 0))
}

// A condition is a name for each value of a Bool, false first.
type condition [2]string

// Conditions after comparing a with b, b with a, and two floats.
var (
	conditions = map[ir.Op]condition{
		ir.Eq: {"NE", "EQ"}, ir.Ne: {"EQ", "NE"}, ir.Lt: {"GE", "LT"}, ir.Le: {"GT", "LE"}, ir.LtU: {"HS", "LO"}, ir.LeU: {"HI", "LS"},
	}
	swappedConditions = map[ir.Op]condition{
		ir.Eq: {"NE", "EQ"}, ir.Ne: {"EQ", "NE"}, ir.Lt: {"LE", "GT"}, ir.Le: {"LT", "GE"}, ir.LtU: {"LS", "HI"}, ir.LeU: {"LO", "HS"},
	}
	floatConditions = map[ir.Op]condition{ir.Eq: {"NE", "EQ"}, ir.Ne: {"EQ", "NE"}, ir.Lt: {"PL", "MI"}, ir.Le: {"HI", "LS"}}
)

func (c condition) when(value bool) string { return pick(value, c[1], c[0]) }

// compare returns an instruction that sets the flags. Its operands are numbered from first.
func (e *emitter) compare(o origin, first int) (inst, condition) {
	if o.typ.IsFloat() {
		return inst{text: fmt.Sprintf("FCMP%s %%f%d, %%f%d", floatSuffix(o.typ), first+1, first), uses: []reg{o.a, o.b}}, floatConditions[o.op]
	}
	outcome := conditions[o.op]
	if _, small := e.addend(o.typ, o.a); small {
		o.a, o.b, outcome = o.b, o.a, swappedConditions[o.op]
	}
	if c, small := e.addend(o.typ, o.b); small {
		return inst{text: fmt.Sprintf("%s%s $%d, %%%d", pick(c < 0, "CMN", "CMP"), wordSuffix(o.typ), max(c, -c), first), uses: []reg{o.a}}, outcome
	}
	return inst{text: fmt.Sprintf("CMP%s %%%d, %%%d", wordSuffix(o.typ), first+1, first), uses: []reg{o.a, o.b}}, outcome
}

// test is compare for any scalar Bool.
func (e *emitter) test(cond reg, first int) (inst, condition) {
	switch o := e.origins[cond]; {
	case o.op == ir.Not:
		in, opposite := e.test(o.a, first)
		return in, condition{opposite[1], opposite[0]}
	case o.op.IsCompare():
		return e.compare(o, first)
	}
	return inst{text: fmt.Sprintf("TST $1, %%%d", first), uses: []reg{cond}}, conditions[ir.Ne]
}

func (e *emitter) scalarCompare(op ir.Op, t ir.Type, a, b reg) reg {
	if t.Size() < 4 {
		extension := ir.ZeroExt
		if op == ir.Lt || op == ir.Le {
			extension = ir.SignExt
		}
		a, b, t = e.extend(extension, t, a), e.extend(extension, t, b), ir.I32
	}
	o := origin{op, t, a, b}
	in, outcome := e.compare(o, 1)
	in.text += "; CSET " + outcome.when(true) + ", %0"
	return e.remember(e.value(word, in), o)
}

func (e *emitter) scalarSelect(s shape, cond, a, b reg) reg {
	in, outcome := e.test(cond, 1)
	if s.Type.IsFloat() {
		in.text += fmt.Sprintf("; FCSEL%s %s, %%f%d, %%f%d, %%f0", floatSuffix(s.Type), outcome.when(true), in.use(a, 1), in.use(b, 1))
	} else {
		in.text += fmt.Sprintf("; CSEL %s, %%%d, %%%d, %%0", outcome.when(true), in.use(a, 1), in.use(b, 1))
	}
	return e.value(s, in)
}

// extendingMove names the move that fills a register from an integer of type t.
func extendingMove(op ir.Op, t ir.Type) string {
	return "MOV" + string("BHWD"[ir.IntOfSize(t.Size())-ir.I8]) + pick(op == ir.ZeroExt && t.Size() < 8, "U", "")
}

// extend fills a register from an integer of type t, unless that has been done.
func (e *emitter) extend(op ir.Op, t ir.Type, a reg) reg {
	if c, ok := e.constant(t, a); ok {
		return e.Const(word, ir.Eval(op, ir.I64, t, c, 0, 0))
	}
	if _, done := e.madeBy(op, t, a); done || t == ir.I64 {
		return a
	}
	return e.remember(e.simple(word, extendingMove(op, t)+" %1, %0", a), origin{op: op, typ: t, a: a})
}

func (e *emitter) scalarConvert(op ir.Op, to, from ir.Type, a reg) reg {
	result := machine.Scalar(to)
	switch op {
	case ir.Trunc:
		return a
	case ir.SignExt, ir.ZeroExt:
		return e.extend(op, from, a)
	case ir.IntToFloat, ir.UintToFloat:
		return e.simple(result, strings.ToUpper(conversionNames[op])+wordSuffix(from)+floatSuffix(to)+" %1, %f0", a)
	case ir.FloatToInt, ir.FloatToUint, ir.FloatToIntInRange:
		return e.simple(result, strings.ToUpper(conversionNames[op])+floatSuffix(from)+wordSuffix(to)+" %f1, %0", a)
	case ir.FloatToFloat:
		return e.simple(result, "FCVT"+floatSuffix(from)+floatSuffix(to)+" %f1, %f0", a)
	}
	return e.simple(result, "FMOV"+floatSuffix(to)+pick(to.IsFloat(), " %1, %f0", " %f1, %0"), a)
}

func (e *emitter) Branch(cond reg, when bool, to machine.Label) {
	in, outcome := e.test(cond, 0)
	in.text += "; B" + outcome.when(when) + " %L"
	if o := e.origins[cond]; (o.op == ir.Eq || o.op == ir.Ne) && o.typ.IsInt() && e.isConstant(o.typ, o.b, 0) {
		in = inst{text: pick((o.op == ir.Eq) == when, "CBZ", "CBNZ") + wordSuffix(o.typ) + " %0, %L", uses: []reg{o.a}}
	}
	e.effect(machine.Branch, to, in)
}

// Spend sets the budget before it branches, since the budget may be in the frame.
func (e *emitter) Spend(budget machine.Var, amount int, to machine.Label) {
	e.b.Set(budget, e.scalarOp(ir.Sub, ir.I64, e.b.Get(budget), e.Const(word, uint64(amount))))
	e.effect(machine.Branch, to, inst{text: "TBZ $63, %0, %L", uses: []reg{e.b.Get(budget)}})
}

func (e *emitter) Return(status reg) {
	e.effect(machine.Exit, 0, inst{text: "MOVD %0, " + goasm.Result + "; RET", uses: []reg{status}})
}
