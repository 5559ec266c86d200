// Package amd64 selects AVX2 and AVX-512 instructions and prints Go assembly.
//
// Instructions are templates in Go's assembly syntax, with sources first:
//
//	%1    operand 1, a general or mask register; a result is operand 0
//	%x1   operand 1 as an X register; likewise %y and %z, and %v for the size in hand
//	%1?   the operand may be a spill slot
//	@     the address
//	%D    the instruction's data
//	%L    its label
package amd64

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/machine"
)

type (
	reg   = machine.Reg
	shape = machine.Shape
)

// A Target is one level of the instruction set.
type Target struct{ evex, vnni bool }

var (
	// AVX2 needs AVX2, FMA, BMI1 and BMI2.
	AVX2 = Target{}
	// AVX512 needs those, and AVX-512 F, CD, BW, DQ and VL.
	AVX512 = Target{evex: true}
	// AVX512VNNI needs those, and AVX-512 VNNI, VBMI and VPOPCNTDQ.
	AVX512VNNI = Target{evex: true, vnni: true}
)

// Name is the target's name in a device selector.
func (t Target) Name() string {
	if t.vnni {
		return "avx512vnni"
	}
	return t.pick("avx2", "avx512")
}

// VectorBytes is the size of a vector register.
func (t Target) VectorBytes() int {
	if t.evex {
		return 64
	}
	return 32
}

// Registers counts the registers that allocation may use.
func (t Target) Registers() [machine.Classes]int {
	if t.evex {
		return [machine.Classes]int{len(generalNames), 32, 7}
	}
	return [machine.Classes]int{len(generalNames), 16, 0}
}

// Supports reports whether the emitter has an operation.
func (t Target) Supports(op ir.Op, typ ir.Type, vector bool) bool {
	switch op {
	case ir.Rem, ir.RemU, ir.MulHi, ir.FloatToInt:
		return false
	case ir.UintToFloat, ir.FloatToUint:
		return t.evex && vector && typ >= ir.I32
	case ir.Div, ir.DivU:
		return typ.IsFloat() || !vector && typ >= ir.I32
	case ir.Shl, ir.Shr, ir.ShrU:
		return typ >= ir.I32 || vector
	case ir.MulHiU:
		return vector && (typ == ir.I16 || typ == ir.I32) || !vector && typ == ir.I64
	case ir.IntToFloat, ir.FloatToIntInRange:
		return typ == ir.I32 || typ == ir.I64 && (t.evex || !vector)
	case ir.LeadingZeros:
		return t.evex || !vector
	case machine.Logic, machine.Merging:
		return t.evex
	case machine.Rotate:
		return typ >= ir.I32 && (t.evex || !vector)
	case machine.Lookup:
		return t.evex || typ.Size() == 1 || typ.Size() == 4
	case machine.LookupPair:
		return t.evex && typ.Size() > 1 || t.vnni
	case machine.MulAddBytes:
		return t.vnni
	case machine.Gather:
		return typ.Size() >= 4
	case machine.Scatter:
		return typ.Size() >= 4 && t.evex
	case machine.Masked, machine.Compress:
		return typ.Size() >= 4 || t.evex
	}
	return true
}

func (t Target) pick(avx2, avx512 string) string {
	if t.evex {
		return avx512
	}
	return avx2
}

// NewEmitter returns an emitter that appends to b.
func (t Target) NewEmitter(b *machine.Builder) machine.Emitter {
	return &emitter{Target: t, b: b, constants: map[reg]uint64{}, origins: map[reg]origin{}, updates: map[reg]update{}}
}

type emitter struct {
	Target
	b         *machine.Builder
	constants map[reg]uint64 // canonical bits, the same in every lane
	origins   map[reg]origin
	updates   map[reg]update
}

// An origin is the operation that made a register, kept so that a later
// instruction can absorb it.
type origin struct {
	op    ir.Op
	shape shape // of the arguments
	a, b  reg
}

func (e *emitter) remember(r reg, o origin) reg {
	e.origins[r] = o
	return r
}

// Kind returns the register that holds a shape.
func (e *emitter) Kind(s shape) machine.Kind {
	switch {
	case s.Mask && e.evex:
		return machine.Kind{Class: machine.Predicate, Bytes: 8}
	case s.Lanes == 0 && !s.Type.IsFloat():
		return machine.Word
	}
	return machine.Kind{Class: machine.Vector, Bytes: max(s.Bytes(), 16)}
}

// An inst is a template, and what must be known of it.
type inst struct {
	text      string
	size      shape // gives %v
	cost      int   // the default suits one simple instruction
	start     reg   // the result's value beforehand
	early     bool  // the result is written before the operands are read
	temporary shape // if set, the operand after the last is a temporary
	at        *machine.Address
	index     shape // of a vector of indexes in the address
	data      string
	clobbers  uint32
	constant  bool // reads only memory that never changes
}

func sizeLetter(bytes int) string { return map[int]string{16: "x", 32: "y", 64: "z"}[max(bytes, 16)] }

// expand completes a template, given the operands that it names.
func (e *emitter) expand(in inst, operands []machine.Operand, uses []reg) machine.Inst {
	add := func(r reg, role machine.Role) string {
		operands = append(operands, machine.Operand{Reg: r, Role: role})
		return strconv.Itoa(len(operands) - 1)
	}
	for _, r := range uses {
		add(r, machine.Use)
	}
	if in.temporary != (shape{}) {
		add(0, machine.EarlyDef)
	}
	text := strings.ReplaceAll(in.text, "%v", "%"+sizeLetter(in.size.Bytes()))
	if at := in.at; at != nil {
		address := fmt.Sprintf("%d(%s)", at.Offset, scratchBase)
		if at.Base != 0 {
			address = fmt.Sprintf("%d(%%%s)", at.Offset, add(at.Base, machine.Use))
		}
		if letter := ""; at.Index != 0 {
			if in.index.Lanes > 0 {
				letter = sizeLetter(in.index.Bytes())
			}
			address += fmt.Sprintf("(%%%s%s*%d)", letter, add(at.Index, machine.Use), at.Scale)
		}
		text = strings.ReplaceAll(text, "@", strings.TrimPrefix(address, "0"))
	}
	if mark := strings.IndexByte(text, '?'); mark > 0 {
		operands[text[mark-1]-'0'].InMemory = true
		text = text[:mark] + text[mark+1:]
	}
	if in.cost == 0 {
		in.cost = 1 + strings.Count(text, ";")
		if in.size.Lanes > 0 || in.size.Type.IsFloat() {
			in.cost *= 2
		}
	}
	return machine.Inst{Text: text, Data: in.data, Operands: operands, Start: in.start, Clobbers: in.clobbers, Cost: in.cost}
}

// value emits an instruction whose result has shape s.
func (e *emitter) value(s shape, in inst, uses ...reg) reg {
	if in.size == (shape{}) {
		in.size = s
	}
	result := machine.Operand{Role: machine.Def}
	if in.early {
		result.Role = machine.EarlyDef
	}
	out := e.expand(in, []machine.Operand{result}, uses)
	if in.at != nil && !in.constant {
		out.Form = machine.Read
	}
	return e.b.Value(e.Kind(s), e.Kind(in.temporary), out)
}

// simple is value for a template that needs nothing more.
func (e *emitter) simple(s shape, text string, uses ...reg) reg {
	return e.value(s, inst{text: text}, uses...)
}

// effect emits an instruction with no result.
func (e *emitter) effect(form machine.Form, to machine.Label, in inst, uses ...reg) {
	out := e.expand(in, nil, uses)
	out.Form, out.Label = form, to
	if in.temporary != (shape{}) {
		out.Operands[len(uses)].Reg = e.b.NewReg(e.Kind(in.temporary))
	}
	e.b.Add(out)
	if in.at != nil {
		e.b.Wrote()
	}
}

var word = machine.Scalar(ir.I64)

// bySize returns the letter for 1, 2, 4 or 8 bytes from a string of four.
func bySize(letters string, bytes int) string {
	return string(letters[ir.IntOfSize(bytes)-ir.I8])
}

func scalarSuffix(t ir.Type) string { return bySize("BWLQ", t.Size()) }
func laneSuffix(t ir.Type) string   { return bySize("BWDQ", t.Size()) }
func maskSuffix(s shape) string     { return bySize("BWDQ", max(s.Lanes/8, 1)) }

func floatSuffix(s shape) string {
	if s.Lanes == 0 {
		return "S" + bySize("..SD", s.Type.Size())
	}
	return "P" + bySize("..SD", s.Type.Size())
}

// withType returns the bytes of s as lanes of another type.
func withType(s shape, t ir.Type) shape { return shape{Type: t, Lanes: max(s.Bytes(), 16) / t.Size()} }
