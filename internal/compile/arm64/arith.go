package arm64

import (
	"fmt"
	"math/bits"
	"strings"

	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/machine"
)

func (e *emitter) Op(op ir.Op, s shape, args ...reg) reg {
	a, b := args[0], reg(0)
	if len(args) > 1 {
		b = args[1]
		if _, constant := e.constant(s.Type, a); constant && op < machine.AndNot && op.Commutes() {
			a, b = b, a
		}
	}
	switch {
	case op == ir.FMA:
		return e.multiplyAdd(s, a, b, args[2])
	case s.Type.IsFloat():
		return e.floatOp(op, s, a, b)
	case s.Lanes == 0:
		return e.scalarOp(op, s.Type, a, b)
	}
	return e.vectorOp(op, s, a, b)
}

func (e *emitter) unary(s shape, name string, a reg) reg { return e.simple(s, name+" %v0.T, %v1.T", a) }

func (e *emitter) binary(s shape, name string, a, b reg) reg {
	return e.simple(s, name+" %v0.T, %v1.T, %v2.T", a, b)
}

// floatNames serve vectors, and in capitals scalars too. Min and Max are Go's.
var floatNames = map[ir.Op]string{
	ir.Add: "fadd", ir.Sub: "fsub", ir.Mul: "fmul", ir.Div: "fdiv", ir.Min: "fmin", ir.Max: "fmax",
	ir.Neg: "fneg", ir.Abs: "fabs", ir.Sqrt: "fsqrt",
	ir.RoundToEven: "frintn", ir.Floor: "frintm", ir.Ceil: "frintp", ir.RoundToZero: "frintz",
}

func (e *emitter) floatOp(op ir.Op, s shape, a, b reg) reg {
	switch op {
	case machine.Lesser:
		return e.Select(s, e.Compare(ir.Lt, s, a, b), a, b)
	case machine.Greater:
		return e.Select(s, e.Compare(ir.Lt, s, b, a), a, b)
	case ir.RsqrtApprox:
		return e.reciprocalRoot(s, a)
	}
	in := inst{text: floatNames[op] + " %v0.T, %v1.T" + pick(b == 0, "", ", %v2.T"), uses: []reg{a}}
	if s.Lanes == 0 {
		in.text = strings.ToUpper(floatNames[op]) + floatSuffix(s.Type) + pick(b == 0, "", " %f2,") + " %f1, %f0"
	}
	if b != 0 {
		in.uses = append(in.uses, b)
	}
	if op == ir.Div || op == ir.Sqrt {
		in.cost = 3 * s.Type.Size()
	}
	if op == ir.Neg {
		return e.remember(e.value(s, in), origin{op: op, typ: s.Type, a: a})
	}
	return e.value(s, in)
}

// reciprocalRoot refines an estimate of 8 bits by one step of Newton's. For a zero
// or an infinity, fmulx keeps a NaN out of the step and fabs keeps its sign out of the result.
func (e *emitter) reciprocalRoot(s shape, a reg) reg {
	estimate := e.unary(s, "frsqrte", a)
	step := e.binary(s, "frsqrts", e.binary(s, "fmulx", a, estimate), estimate)
	return e.binary(s, "fmul", estimate, e.unary(s, "fabs", step))
}

func (e *emitter) multiplyAdd(s shape, a, b, c reg) reg {
	a, negateA := e.madeBy(ir.Neg, s.Type, a)
	b, negateB := e.madeBy(ir.Neg, s.Type, b)
	subtract := negateA != negateB
	if s.Lanes > 0 {
		return e.value(s, inst{text: pick(subtract, "fmls", "fmla") + " %v0.T, %v1.T, %v2.T", uses: []reg{a, b}, start: c})
	}
	c, negateC := e.madeBy(ir.Neg, s.Type, c)
	name := pick(negateC, "FNM", "FM") + pick(subtract != negateC, "SUB", "ADD")
	return e.simple(s, name+floatSuffix(s.Type)+" %f2, %f3, %f1, %f0", a, b, c)
}

// longNames are of the instructions that extend both their arguments first.
var longNames = map[ir.Op]string{ir.Add: "addl", ir.Sub: "subl", ir.Mul: "mull"}

// unextended returns the lanes of type t whose extension r is, if they are known.
func (e *emitter) unextended(extension ir.Op, t ir.Type, r reg) (reg, bool) {
	if c, ok := e.constant(t+1, r); ok && ir.Eval(extension, t+1, t, ir.Canonical(t, c), 0, 0) == c {
		return e.Const(full(t), c), true
	}
	return e.madeBy(extension, t, r)
}

// absorbExtensions returns a op b in one instruction with the extensions that
// made them, or else no register.
func (e *emitter) absorbExtensions(op ir.Op, t ir.Type, a, b reg) reg {
	o := e.origins[a]
	if longNames[op] == "" || o.op != ir.SignExt && o.op != ir.ZeroExt || o.typ != t-1 {
		return 0
	}
	if b, ok := e.unextended(o.op, o.typ, b); ok {
		return e.long(pick(o.op == ir.SignExt, "s", "u")+longNames[op], t, o.a, b)
	}
	return 0
}

func (e *emitter) vectorOp(op ir.Op, s shape, a, b reg) reg {
	if r := e.absorbExtensions(op, s.Type, a, b); r != 0 {
		return r
	}
	switch op {
	case ir.And, ir.Or, ir.Xor, machine.AndNot:
		return e.bitwise(op, a, b)
	case ir.Not:
		return e.not(a)
	case ir.Neg:
		return e.unary(s, "neg", a)
	case ir.LeadingZeros:
		return e.unary(s, "clz", a)
	case ir.PopCount:
		a = e.unary(bytes, "cnt", a)
		for t := ir.I16; t <= s.Type; t++ {
			a = e.addPairs("uaddlp", t, a)
		}
		return a
	case ir.Mul:
		return e.multiply(s, a, b)
	case ir.MulHi, ir.MulHiU:
		low, high := e.products(pick(op == ir.MulHi, "smull", "umull"), s.Type, a, b)
		return e.binary(s, "uzp2", low, high)
	case machine.MulWide, machine.MulWideU:
		return e.long(pick(op == machine.MulWide, "smull", "umull"), ir.I64, e.narrow(ir.I32, a), e.narrow(ir.I32, b))
	case machine.MulAddPairs:
		if e.isConstant(ir.I16, b, 1) {
			return e.addPairs("saddlp", ir.I32, a)
		}
		low, high := e.products("smull", ir.I16, a, b)
		return e.binary(full(ir.I32), "addp", low, high)
	case machine.SumBytes:
		return e.addPairs("uaddlp", ir.I64, e.addPairs("uaddlp", ir.I32, e.addPairs("uaddlp", ir.I16, a)))
	case ir.Shl, ir.Shr, ir.ShrU:
		return e.vectorShift(op, s, a, b)
	case ir.Min, ir.Max, ir.MinU, ir.MaxU:
		if s.Type == ir.I64 {
			return e.selectExtreme(op, s, a, b)
		}
	}
	names := map[ir.Op]string{ir.Add: "add", ir.Sub: "sub", ir.Min: "smin", ir.Max: "smax", ir.MinU: "umin", ir.MaxU: "umax"}
	return e.binary(s, names[op], a, b)
}

// addPairs adds neighbouring lanes into one of type to, which is twice as wide.
func (e *emitter) addPairs(name string, to ir.Type, a reg) reg {
	return e.simple(full(to), name+" %v0.T, %v1."+arrangement(to-1, vectorBytes), a)
}

// products returns the whole products of the lower lanes, and of the upper.
func (e *emitter) products(name string, t ir.Type, a, b reg) (low, high reg) {
	wide := full(t + 1)
	return e.long(name, wide.Type, a, b), e.simple(wide, fmt.Sprintf("%s2 %%v0.T, %%v1.%s, %%v2.%[2]s", name, arrangement(t, vectorBytes)), a, b)
}

func (e *emitter) multiply(s shape, a, b reg) reg {
	if c, _ := e.constant(s.Type, b); bits.OnesCount64(c) == 1 {
		return e.shiftBy(ir.Shl, s, a, uint64(bits.TrailingZeros64(c)))
	}
	if s.Type != ir.I64 {
		return e.value(s, inst{text: "mul %v0.T, %v1.T, %v2.T", uses: []reg{a, b}, cost: 4})
	}
	halves := full(ir.I32)
	cross := e.addPairs("uaddlp", ir.I64, e.multiply(halves, a, e.Swap(halves, b, 1)))
	return e.vectorOp(ir.Add, s, e.vectorOp(machine.MulWideU, s, a, b), e.shiftBy(ir.Shl, s, cross, 32))
}

func (e *emitter) shiftBy(op ir.Op, s shape, a reg, count uint64) reg {
	width := uint64(s.Type.Bits())
	switch {
	case count == 0:
		return a
	case count >= width && op != ir.Shr:
		return e.Const(s, 0)
	}
	name := map[ir.Op]string{ir.Shl: "shl", ir.Shr: "sshr", ir.ShrU: "ushr"}[op]
	return e.simple(s, fmt.Sprintf("%s %%v0.T, %%v1.T, #%d", name, min(count, width)), a)
}

// vectorShift keeps the count within a signed byte, which is all that the
// instructions read. A negative one shifts to the right.
func (e *emitter) vectorShift(op ir.Op, s shape, a, count reg) reg {
	if c, ok := e.constant(s.Type, count); ok {
		return e.shiftBy(op, s, a, c)
	}
	if s.Type == ir.I64 { // which has no umin: saturate the count as the top seven bits
		const spareBits = 64 - 7
		count = e.shiftBy(ir.ShrU, s, e.simple(s, fmt.Sprintf("uqshl %%v0.T, %%v1.T, #%d", spareBits), count), spareBits)
	} else {
		count = e.vectorOp(ir.MinU, s, count, e.Const(s, uint64(s.Type.Bits())))
	}
	if op != ir.Shl {
		count = e.vectorOp(ir.Neg, s, count, 0)
	}
	return e.binary(s, pick(op == ir.Shr, "sshl", "ushl"), a, count)
}
