package arm64

import (
	"fmt"
	"math/bits"
	"strings"

	"github.com/volley-hpc/volley/internal/compile/goasm"
	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/machine"
)

func (e *emitter) Input(t ir.Type, at machine.Input) reg {
	base := e.InputPointer(machine.Input{Param: at.Param, Offset: machine.Itself})
	return e.load(ir.ZeroExt, machine.Scalar(t), machine.Address{Base: base, Offset: at.Offset}, inst{})
}

func (e *emitter) InputPointer(at machine.Input) reg {
	if at.Offset == machine.Itself {
		return e.b.SetAnchor(e.simple(word, "MOVD "+goasm.Params[at.Param]+", %0"), at)
	}
	return e.b.SetAnchor(e.Input(ir.I64, at), at)
}

func (e *emitter) Advance(pointer, index reg, scale int) reg {
	return e.b.SetAnchor(e.simple(word, "ADD "+scaled(2, scale)+", %1, %0", pointer, index), e.b.Anchor(pointer))
}

// scaled names an operand times a power of two.
func scaled(operand, scale int) string {
	if scale == 1 {
		return fmt.Sprintf("%%%d", operand)
	}
	return fmt.Sprintf("%%%d<<%d", operand, bits.TrailingZeros(uint(scale)))
}

// base returns a register and an offset that add up to an address, and adds to
// in what that takes. Accesses that differ only in their offset share the register.
// A pointer into scratch lasts for just one template, since it has no anchor.
func (e *emitter) base(in *inst, first int, at machine.Address) (register string, offset int) {
	switch {
	case at.Base == 0 && at.Index == 0:
		return scratchBase, sinkBytes + at.Offset
	case at.Base == 0:
		in.text += fmt.Sprintf("ADD %s, %s, %s; ", scaled(in.use(at.Index, first), at.Scale), scratchBase, cursor)
		return cursor, sinkBytes + at.Offset
	case at.Index != 0:
		at.Base = e.Advance(at.Base, at.Index, at.Scale)
	}
	return fmt.Sprintf("%%%d", in.use(at.Base, first)), at.Offset
}

// place is base for an ordinary load or store, and returns its operand.
func (e *emitter) place(in *inst, first int, s shape, at machine.Address) string {
	if s.Lanes == 0 && at.Base != 0 && at.Index != 0 && at.Offset == 0 && (at.Scale == 1 || at.Scale == s.Bytes()) {
		return fmt.Sprintf("(%%%d)(%s)", in.use(at.Base, first), scaled(in.use(at.Index, first), at.Scale))
	}
	register, offset := e.base(in, first, at)
	return fmt.Sprintf("%d(%s)", offset, register)
}

// pointer is base for an instruction that takes no offset.
func (e *emitter) pointer(in *inst, first int, at machine.Address) string {
	register, offset := e.base(in, first, at)
	if offset == 0 {
		return register
	}
	in.text += fmt.Sprintf("%s $%d, %s, %s; ", pick(offset < 0, "SUB", "ADD"), max(offset, -offset), register, cursor)
	return cursor
}

// indirect is the memory at a register that Go's syntax names, in Arm's syntax.
func indirect(register string) string {
	return "[" + strings.NewReplacer("%", "%x", "R", "x").Replace(register) + "]"
}

// vectorMoves name the moves of a float, or of lanes, by size in bytes.
var vectorMoves = map[int]string{4: "FMOVS", 8: "FMOVD", 16: "FMOVQ"}

// load completes in as a load. A scalar integer gets the given extension.
func (e *emitter) load(extension ir.Op, s shape, at machine.Address, in inst) reg {
	if !isWord(s) && vectorMoves[s.Bytes()] == "" {
		return e.LoadBroadcast(full(ir.IntOfSize(s.Bytes())), at)
	}
	from := e.place(&in, 1, s, at)
	if isWord(s) {
		in.text += extendingMove(extension, s.Type) + " " + from + ", %0"
		return e.remember(e.value(s, in), origin{op: extension, typ: s.Type})
	}
	in.text += vectorMoves[s.Bytes()] + " " + from + ", %f0"
	return e.value(s, in)
}

// Load takes no mask, since the target Supports none.
func (e *emitter) Load(s shape, at machine.Address, _ reg) reg {
	return e.load(ir.ZeroExt, s, at, inst{reads: true})
}

func (e *emitter) LoadExtended(op ir.Op, to shape, from ir.Type, at machine.Address) reg {
	narrow := shape{Type: from, Lanes: to.Lanes}
	return e.Convert(op, to, narrow, e.load(op, narrow, at, inst{reads: true}))
}

func (e *emitter) LoadBroadcast(s shape, at machine.Address) reg {
	in := inst{reads: true}
	from := indirect(e.pointer(&in, 1, at))
	in.text += "ld1r {%v0.T}, " + from
	return e.value(s, in)
}

func (e *emitter) LoadPieces(s shape, at []machine.Address) reg { return e.Load(s, at[0], 0) }

func (e *emitter) StorePieces(s shape, at []machine.Address, value reg) { e.Store(s, at[0], value, 0) }

// Stream is an ordinary store: these CPUs notice by themselves when whole lines are being written.
func (e *emitter) Stream(s shape, at machine.Address, value reg) { e.Store(s, at, value, 0) }

func (e *emitter) Prefetch(at machine.Address) {
	in := inst{cost: 1}
	pointer := e.pointer(&in, 0, at)
	in.text += "PRFM (" + pointer + "), PLDL2KEEP"
	e.effect(machine.Effect, 0, in)
}

// write emits an instruction that changes memory.
func (e *emitter) write(in inst) {
	in.cost += 2 + strings.Count(in.text, ";")
	e.effect(machine.Effect, 0, in)
	e.b.Wrote()
}

// Store takes no mask, since the target Supports none.
func (e *emitter) Store(s shape, at machine.Address, value, _ reg) {
	in, text := inst{uses: []reg{value}}, ""
	switch name := vectorMoves[s.Bytes()]; {
	case isWord(s):
		text = extendingMove(ir.SignExt, s.Type) + " %0, " + e.place(&in, 0, s, at)
	case name != "":
		text = name + " %f0, " + e.place(&in, 0, s, at)
	default:
		text = laneAccess("st1", ir.IntOfSize(s.Bytes()), 0, e.pointer(&in, 0, at))
	}
	in.text += text
	e.write(in)
}

func (e *emitter) StoreIf(t ir.Type, at machine.Address, value, cond reg, when bool, sink reg) {
	in, outcome := e.test(cond, 0)
	in.text += "; "
	pointer := e.pointer(&in, 0, at)
	store := fmt.Sprintf("%s %%%d", extendingMove(ir.SignExt, t), in.use(value, 0))
	if t.IsFloat() {
		store = fmt.Sprintf("%s %%f%d", vectorMoves[t.Size()], in.use(value, 0))
	}
	in.text += fmt.Sprintf("CSEL %s, %s, %%%d, %s; %s, (%[4]s)", outcome.when(when), pointer, in.use(sink, 0), cursor, store)
	e.write(in)
}

// laneAccess loads or stores one lane of operand 0.
func laneAccess(name string, t ir.Type, lane int, pointer string) string {
	return fmt.Sprintf("%s {%%v0.%s}[%d], %s", name, element(t), lane, indirect(pointer))
}

// lanePointer is pointer for one lane of a gather or a scatter. A lane that is off
// points at the sink, which saves a branch that would be hard to predict.
func (e *emitter) lanePointer(in *inst, first int, s shape, at machine.Address, index ir.Type, mask reg, lane int) string {
	switch known := e.constantLanes(index, at.Index); {
	case known != nil && index == ir.I32:
		at.Index, at.Offset = 0, at.Offset+int(known[lane])*at.Scale
	case index == ir.I32:
		at.Index = e.simple(word, fmt.Sprintf("smov %%x0, %%v1.s[%d]", lane), at.Index)
	default:
		at.Index = e.lane(index, at.Index, lane)
	}
	pointer := e.pointer(in, first, at)
	if mask == 0 {
		return pointer
	}
	e.b.NeedScratch()
	e.testLane(in, first, s.Type, mask, lane)
	in.text += fmt.Sprintf("CSEL NE, %s, %s, %s; ", pointer, scratchBase, cursor)
	return cursor
}

// loadEach loads one lane at a time. The first fills the register, so as not to wait for its old value.
func (e *emitter) loadEach(s shape, pointer func(in *inst, lane int) string) (lanes reg) {
	for lane := range s.Lanes {
		in := inst{reads: true, start: lanes}
		from := pointer(&in, lane)
		in.text += pick(lane == 0, "ld1r {%v0.T}, "+indirect(from), laneAccess("ld1", s.Type, lane, from))
		lanes = e.value(s, in)
	}
	return lanes
}

func (e *emitter) storeEach(s shape, value reg, pointer func(in *inst, lane int) string) {
	for lane := range s.Lanes {
		in := inst{uses: []reg{value}, cost: 2}
		to := pointer(&in, lane)
		in.text += laneAccess("st1", s.Type, lane, to)
		e.write(in)
	}
}

func (e *emitter) Gather(s shape, at machine.Address, index ir.Type, mask reg) reg {
	return e.loadEach(s, func(in *inst, lane int) string { return e.lanePointer(in, 1, s, at, index, mask, lane) })
}

func (e *emitter) Scatter(s shape, at machine.Address, index ir.Type, value, mask reg) {
	e.storeEach(s, value, func(in *inst, lane int) string { return e.lanePointer(in, 0, s, at, index, mask, lane) })
}

func (e *emitter) LoadLanes(s shape, at func(lane int) machine.Address) reg {
	return e.loadEach(s, func(in *inst, lane int) string { return e.pointer(in, 1, at(lane)) })
}

func (e *emitter) StoreLanes(s shape, at func(lane int) machine.Address, value reg) {
	e.storeEach(s, value, func(in *inst, lane int) string { return e.pointer(in, 0, at(lane)) })
}

func (e *emitter) AddTo(t ir.Type, at machine.Address, value reg) {
	s := machine.Scalar(t)
	e.Store(s, at, e.Op(ir.Add, s, e.Load(s, at, 0), value), 0)
}
