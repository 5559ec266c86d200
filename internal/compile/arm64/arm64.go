// Package arm64 selects ARMv8.0 and NEON instructions and prints Go assembly.
//
// Instructions are templates, as in package goasm. One in capitals is in Go's
// syntax, with sources first. One in small letters is a vector instruction in
// Arm's syntax, with the result first. Go's assembler lacks most of those, so
// this package encodes them.
//
//	%1    operand 1 as Go names a general register; a result is operand 0
//	%f1   as Go names a float register
//	%v1   as Arm names a vector register; likewise %x1 and %w1 for a general one
//	.T    the arrangement of a full register of the lanes in hand, such as .4s
//
// Vector instructions work on whole registers, whatever their upper lanes hold.
package arm64

import (
	"fmt"
	"strings"

	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/machine"
)

type (
	reg   = machine.Reg
	shape = machine.Shape
)

const vectorBytes = 16

// A Target is the instruction set.
type Target struct{}

// NEON needs only what every arm64 CPU has.
var NEON Target

// Name is the target's name in a device selector.
func (Target) Name() string { return "neon" }

// VectorBytes is the size of a vector register.
func (Target) VectorBytes() int { return vectorBytes }

// Registers counts the registers that allocation may use.
func (Target) Registers() [machine.Classes]int {
	return [machine.Classes]int{len(generalNumbers), 32, 0}
}

// Supports reports whether the emitter has an operation.
func (Target) Supports(op ir.Op, t ir.Type, vector bool) bool {
	switch op {
	case ir.Rem, ir.RemU, machine.Logic, machine.Merging, machine.Masked, machine.Widening, machine.LookupPair, machine.MulAddBytes, machine.Streaming, machine.Compress:
		return false
	case ir.LeadingZeros:
		return t == ir.I32 || t == ir.I64 && !vector
	case machine.Lookup:
		return t == ir.I8
	case machine.Rotate:
		return !vector && t >= ir.I32
	case ir.Div, ir.DivU:
		return t.IsFloat() || !vector && t >= ir.I32
	case ir.Shl, ir.Shr, ir.ShrU:
		return vector || t >= ir.I32
	case ir.MulHi, ir.MulHiU:
		return vector != (t == ir.I64)
	case ir.IntToFloat, ir.UintToFloat, ir.FloatToInt, ir.FloatToUint, ir.FloatToIntInRange:
		return t == ir.I32 || t == ir.I64
	}
	return true
}

// NewEmitter returns an emitter that appends to b.
func (Target) NewEmitter(b *machine.Builder) machine.Emitter {
	return &emitter{b: b, words: map[reg]uint64{}, vectors: map[reg]string{}, origins: map[reg]origin{}}
}

type emitter struct {
	b       *machine.Builder
	words   map[reg]uint64 // constants in general registers
	vectors map[reg]string // the bytes of constants in vector registers
	origins map[reg]origin
}

// An origin is the operation that made a register, kept so that a later
// instruction can absorb it.
type origin struct {
	op   ir.Op
	typ  ir.Type // of the arguments
	a, b reg
}

func (e *emitter) remember(r reg, o origin) reg {
	e.origins[r] = o
	return r
}

// madeBy returns the argument of op, if that made r from type t. Otherwise it returns r.
func (e *emitter) madeBy(op ir.Op, t ir.Type, r reg) (reg, bool) {
	if o := e.origins[r]; o.op == op && o.typ == t {
		return o.a, true
	}
	return r, false
}

// Kind returns the register that holds a shape.
func (*emitter) Kind(s shape) machine.Kind {
	if isWord(s) {
		return machine.Word
	}
	return machine.Kind{Class: machine.Vector, Bytes: vectorBytes}
}

func isWord(s shape) bool { return s.Lanes == 0 && !s.Type.IsFloat() }

var word = machine.Scalar(ir.I64)

// full returns the shape of a whole register of type t.
func full(t ir.Type) shape { return shape{Type: t, Lanes: vectorBytes / t.Size()} }

// An inst is a template, and what must be known of it.
type inst struct {
	text  string
	uses  []reg
	cost  int // the default suits simple instructions
	start reg // the result's value beforehand
	data  string
	reads bool // memory that may change
}

// use adds an operand, and returns its number in an instruction whose uses count from first.
func (in *inst) use(r reg, first int) int {
	in.uses = append(in.uses, r)
	return first + len(in.uses) - 1
}

func (in inst) expand(form machine.Form, operands ...machine.Operand) machine.Inst {
	for _, r := range in.uses {
		operands = append(operands, machine.Operand{Reg: r})
	}
	if in.cost == 0 {
		in.cost = 1 + strings.Count(in.text, ";") + min(strings.Count(in.text, "%v")+strings.Count(in.text, "%f"), 1)
	}
	return machine.Inst{Form: form, Text: in.text, Data: in.data, Operands: operands, Start: in.start, Cost: in.cost}
}

// value emits an instruction whose result has shape s, which also gives .T.
func (e *emitter) value(s shape, in inst) reg {
	form := machine.Pure
	if in.reads {
		form = machine.Read
	}
	in.text = strings.ReplaceAll(in.text, ".T", "."+arrangement(s.Type, vectorBytes))
	return e.b.Value(e.Kind(s), machine.Kind{}, in.expand(form, machine.Operand{Role: machine.Def}))
}

// simple is value for a template that needs nothing more.
func (e *emitter) simple(s shape, text string, uses ...reg) reg {
	return e.value(s, inst{text: text, uses: uses})
}

// effect emits an instruction with no result.
func (e *emitter) effect(form machine.Form, to machine.Label, in inst) {
	out := in.expand(form)
	out.Label = to
	e.b.Add(out)
}

// element is the letter for lanes of type t.
func element(t ir.Type) string { return string(elementLetters[ir.IntOfSize(t.Size())-ir.I8]) }

// arrangement names the lanes of type t in the given number of bytes.
func arrangement(t ir.Type, bytes int) string { return fmt.Sprint(bytes/t.Size(), element(t)) }

// general is the letter for a general register that holds a lane of type t.
func general(t ir.Type) string { return pick(t.Size() == 8, "x", "w") }

// wordSuffix makes an instruction work on 32 bits, unless t has 64.
func wordSuffix(t ir.Type) string { return pick(t.Size() == 8, "", "W") }

func floatSuffix(t ir.Type) string { return strings.ToUpper(element(t)) }

func pick(condition bool, yes, no string) string {
	if condition {
		return yes
	}
	return no
}
