package arm64

import (
	"fmt"

	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/machine"
)

// Atomic updates are loops of an exclusive load and store, which need no LSE.
// Each loop is one template, since a spill inside it could make it fail for ever.

const atomicCost = 80

// accessSuffix gives an ordered or exclusive access the size of type t.
func accessSuffix(t ir.Type) string { return map[int]string{1: "B", 2: "H", 4: "W"}[t.Size()] }

// yielding emits an effect whose first operands are new registers, and returns the first.
func (e *emitter) yielding(in inst, results int) reg {
	var operands []machine.Operand
	for range results {
		operands = append(operands, machine.Operand{Reg: e.b.NewReg(machine.Word), Role: machine.EarlyDef})
	}
	e.b.Add(in.expand(machine.Effect, operands...))
	e.b.Wrote()
	return operands[0].Reg
}

func (e *emitter) LoadAtomically(t ir.Type, at machine.Address) reg {
	var in inst
	pointer := e.pointer(&in, 1, at)
	in.text += fmt.Sprintf("LDAR%s (%s), %%0", accessSuffix(t), pointer)
	return e.yielding(in, 1)
}

func (e *emitter) AddAtomically(t ir.Type, at machine.Address, value reg) reg {
	in := inst{uses: []reg{value}, cost: atomicCost}
	pointer := e.pointer(&in, 2, at)
	in.text += fmt.Sprintf("LDAXR%s (%s), %%0; ADD %%2, %%0, %%1; STLXR%[1]s %%1, (%[2]s), %[3]s; CBNZ %[3]s, -3(PC)", accessSuffix(t), pointer, spare)
	return e.yielding(in, 2)
}

func (e *emitter) SwapOrBranch(t ir.Type, at machine.Address, old, value reg, failed machine.Label) {
	in := inst{uses: []reg{e.extend(ir.ZeroExt, t, old), value}, cost: atomicCost}
	pointer := e.pointer(&in, 0, at)
	in.text += fmt.Sprintf("LDAXR%s (%s), %s; CMP %%0, %[3]s; BNE %%L; STLXR%[1]s %%1, (%[2]s), %[3]s; CBNZ %[3]s, -4(PC)", accessSuffix(t), pointer, spare)
	e.effect(machine.Branch, failed, in)
	e.b.Wrote()
}

func (e *emitter) Fence() {
	const innerShareable = 11
	e.write(inst{text: fmt.Sprintf("DMB $%d", innerShareable), cost: atomicCost})
}
