package amd64

import (
	"fmt"

	"github.com/volley-hpc/volley/internal/compile/goasm"
	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/machine"
)

func (e *emitter) Input(t ir.Type, at machine.Input) reg {
	s := machine.Scalar(t)
	address := machine.Address{Base: e.InputPointer(machine.Input{Param: at.Param, Offset: machine.Itself}), Offset: at.Offset}
	return e.value(s, inst{text: loadText(s), at: &address, constant: true})
}

func (e *emitter) InputPointer(at machine.Input) reg {
	if at.Offset == machine.Itself {
		return e.b.SetAnchor(e.simple(word, "MOVQ "+goasm.Params[at.Param]+", %0"), at)
	}
	return e.b.SetAnchor(e.Input(ir.I64, at), at)
}

func (e *emitter) Advance(pointer, index reg, scale int) reg {
	return e.b.SetAnchor(e.simple(word, fmt.Sprintf("LEAQ (%%1)(%%2*%d), %%0", scale), pointer, index), e.b.Anchor(pointer))
}

// vectorMove names the move of a float, or of lanes, to or from memory.
func vectorMove(s shape) string {
	switch s.Bytes() {
	case 4:
		return "VMOVSS"
	case 8:
		return "VMOVSD"
	}
	return "VMOVUPS"
}

func loadText(s shape) string {
	if s.Lanes == 0 && !s.Type.IsFloat() {
		return extendingMove(ir.ZeroExt, s.Type) + " @, %0"
	}
	return vectorMove(s) + " @, %v0"
}

// exactly clears a mask's bits past its lanes, for an access narrower than any register.
func (e *emitter) exactly(s shape, mask reg) reg {
	if s.Bytes() >= 16 {
		return mask
	}
	return e.simple(s.AsMask(), "KMOV"+maskSuffix(s)+" %1, %0", mask)
}

func (e *emitter) Load(s shape, at machine.Address, mask reg) reg {
	switch {
	case s.Lanes == 0 && s.Type.IsInt():
		return e.remember(e.value(s, inst{text: loadText(s), at: &at}), origin{op: ir.ZeroExt, shape: s})
	case mask == 0:
		return e.value(s, inst{text: loadText(s), at: &at})
	case e.evex:
		return e.value(s, inst{text: fmt.Sprintf("VMOVDQU%d.Z @, %%1, %%v0", s.Type.Bits()), at: &at}, e.exactly(s, mask))
	}
	return e.value(s, inst{text: "VPMASKMOV" + laneSuffix(s.Type) + " @, %v1, %v0", at: &at, cost: 3}, mask)
}

func (e *emitter) LoadExtended(op ir.Op, to shape, from ir.Type, at machine.Address) reg {
	if to.Lanes == 0 {
		return e.value(word, inst{text: extendingMove(op, from) + " @, %0", at: &at})
	}
	return e.value(to, inst{text: extendingName(op, to.Type, from) + " @, %v0", at: &at})
}

func (e *emitter) LoadBroadcast(s shape, at machine.Address) reg {
	return e.value(s, inst{text: "VPBROADCAST" + laneSuffix(s.Type) + " @, %v0", at: &at})
}

func (e *emitter) Store(s shape, at machine.Address, value, mask reg) {
	in, uses := inst{size: s, at: &at, cost: 4}, []reg{value}
	switch {
	case s.Lanes == 0 && !s.Type.IsFloat():
		in.text, in.cost = "MOV"+scalarSuffix(s.Type)+" %0, @", 2
	case mask == 0:
		in.text = vectorMove(s) + " %v0, @"
	case e.evex:
		in.text, uses = fmt.Sprintf("VMOVDQU%d %%v0, %%1, @", s.Type.Bits()), append(uses, e.exactly(s, mask))
	default:
		in.text, in.cost, uses = "VPMASKMOV"+laneSuffix(s.Type)+" %v0, %v1, @", 12, append(uses, mask)
	}
	e.effect(machine.Effect, 0, in, uses...)
}

func (e *emitter) StoreIf(t ir.Type, at machine.Address, value, cond reg, when bool, sink reg) {
	skips, store := e.testOf(cond, !when, 2), "MOV"+scalarSuffix(t)+" %0"
	if t.IsFloat() {
		store = vectorMove(machine.Scalar(t)) + " %x0"
	}
	text := fmt.Sprintf("LEAQ @, %%%d; %s; CMOVQ%s %%1, %%%[1]d; %[4]s, (%%%[1]d)", 2+len(skips.uses), skips.text, skips.condition, store)
	e.effect(machine.Effect, 0, inst{text: text, at: &at, temporary: word}, append([]reg{value, sink}, skips.uses...)...)
}

func (e *emitter) Stream(s shape, at machine.Address, value reg) {
	e.effect(machine.Effect, 0, inst{text: "VMOVNTPS %v0, @", size: s, at: &at, cost: 4}, value)
}

func (e *emitter) Prefetch(at machine.Address) {
	in := e.expand(inst{text: "PREFETCHT1 @", at: &at}, nil, nil)
	in.Form = machine.Effect
	e.b.Add(in)
}

// indexed describes a gather or a scatter. Both wear their mask away, so they
// take a copy of it.
func (e *emitter) indexed(s shape, at *machine.Address, index ir.Type, mask reg) (in inst, sizes string, active reg) {
	if mask == 0 {
		mask = e.Const(s.AsMask(), 1)
	}
	in = inst{size: s, at: at, index: shape{Type: index, Lanes: s.Lanes}, temporary: s.AsMask(), early: true, cost: 8 * s.Lanes}
	return in, laneSuffix(index) + laneSuffix(s.Type), mask
}

func (e *emitter) Gather(s shape, at machine.Address, index ir.Type, mask reg) reg {
	in, sizes, mask := e.indexed(s, &at, index, mask)
	in.text = e.pick(
		"VMOVUPS %v1, %v2; VPXOR %x0, %x0, %x0; VPGATHER"+sizes+" %v2, @, %v0",
		"KMOVW %1, %2; VPXORD %x0, %x0, %x0; VPGATHER"+sizes+" @, %2, %v0")
	return e.value(s, in, mask)
}

func (e *emitter) Scatter(s shape, at machine.Address, index ir.Type, value, mask reg) {
	in, sizes, mask := e.indexed(s, &at, index, mask)
	in.text, in.cost = "KMOVW %1, %2; VPSCATTER"+sizes+" %v0, %2, @", 12*s.Lanes
	e.effect(machine.Effect, 0, in, value, mask)
}

func (e *emitter) AddTo(t ir.Type, at machine.Address, value reg) {
	in := inst{text: "ADD" + scalarSuffix(t) + " %0, @", at: &at, cost: 4}
	uses := []reg{value}
	if c, ok := e.immediate(value); ok {
		in.text, uses = fmt.Sprintf("ADD%s $%d, @", scalarSuffix(t), c), nil
	}
	e.effect(machine.Effect, 0, in, uses...)
}

func (e *emitter) LoadAtomically(t ir.Type, at machine.Address) reg {
	e.b.Wrote() // another thread may have
	defer e.b.Wrote()
	return e.Load(machine.Scalar(t), at, 0)
}

func (e *emitter) AddAtomically(t ir.Type, at machine.Address, value reg) reg {
	old := e.b.NewReg(machine.Word)
	in := e.expand(inst{text: "LOCK; XADD" + scalarSuffix(t) + " %0, @", at: &at, start: value, cost: 80}, []machine.Operand{{Reg: old, Role: machine.Def}}, nil)
	in.Form = machine.Effect
	e.b.Add(in)
	e.b.Wrote()
	return old
}

func (e *emitter) Fence() {
	e.effect(machine.Effect, 0, inst{text: "MFENCE", cost: 120})
	e.b.Wrote()
}

func (e *emitter) SwapOrBranch(t ir.Type, at machine.Address, old, value reg, failed machine.Label) {
	text := "MOVQ %0, AX; LOCK; CMPXCHG" + scalarSuffix(t) + " %1, @; JNE %L"
	e.effect(machine.Branch, failed, inst{text: text, at: &at, clobbers: clobbersAX, cost: 80}, old, value)
}
