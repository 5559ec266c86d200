// Package machine holds code for a CPU before registers are chosen, and all that
// is done to it whatever the instruction set: reuse of values, hoisting out of
// loops, removal of dead code, and register allocation.
//
// An instruction set supplies an [Emitter], which turns operations on one
// register into instructions, and prints the result.
package machine

import (
	"slices"

	"github.com/volley-hpc/volley/internal/compile/ir"
)

// A Reg is a virtual register that is set once. Zero is none.
type Reg int32

// A Var is a virtual register that may be set many times. Instructions reach it
// only through Get and Set, whose moves the allocator usually removes.
type Var Reg

// Class is a register file.
type Class uint8

// The classes.
const (
	General Class = iota
	Vector
	Predicate
	Classes
)

// A Kind is a class, and how many bytes of a register are in use.
type Kind struct {
	Class Class
	Bytes int
}

// Word is the kind of scalar integers, bools and pointers.
var Word = Kind{General, 8}

// An Input is a place in one of the entry's two parameters.
type Input struct {
	Param  InputParam
	Offset int // or Itself
}

// InputParam names a parameter of the entry.
type InputParam uint8

// The parameters. The zero Input is none.
const (
	Task InputParam = iota + 1
	Args
)

// Itself is the Offset that stands for the parameter's own value.
const Itself = -1

// Role is what an instruction does with an operand.
type Role uint8

// The roles.
const (
	Use      Role = iota
	Def           // written after every Use is read
	EarlyDef      // written while Uses are still needed
	Update        // read and written
)

// An Operand is a register in an instruction.
type Operand struct {
	Reg  Reg
	Role Role
	// InMemory is set if the instruction can take the operand from a spill slot.
	// It is set for one at most, except in a Move.
	InMemory bool
}

// Form is how an instruction behaves.
type Form uint8

// The forms.
const (
	Pure   Form = iota // a function of its operands
	Read               // the same, and of memory
	Move               // Operands[0] becomes Operands[1]
	Effect             // must run, where it is
	Branch             // may go to Label
	Jump               // goes to Label
	Mark               // the place of Label
	Pause              // lets the Go runtime in; the stack may move
	Exit               // returns
	group              // holds what was hoisted out of the loop that follows
)

// A Label is a place in the code.
type Label int32

// An Inst is an instruction, or a few that stay together.
type Inst struct {
	Form Form
	// Text is a template that only the instruction set reads.
	Text     string
	Data     string // bytes that Text may refer to, from read-only memory
	Operands []Operand
	Label    Label
	// Start, if set, is the value that Operands[0] must hold beforehand.
	Start Reg
	// Clobbers has a bit for each physical General register that is overwritten.
	Clobbers uint32
	// Cost is in quarters of a cycle, when instructions are independent.
	Cost int
	Pos  ir.Pos

	// Live holds, for a Pause after allocation, the registers that are needed later.
	Live []Reg

	frequency float64
	epoch     int  // of a Read
	keepApart bool // a Move that must not be coalesced
	hoisted   []*Inst
}

// A Home is where allocation put a register.
type Home struct {
	Kind
	Physical int // within the class, unless Spilled
	Spilled  bool
	Slot     int // counted apart for General and for the other classes
	// Anchor is set for a pointer that moves with the pointer at that place.
	Anchor Input
}

// A Func is the code of one entry.
type Func struct {
	Insts []*Inst
	Homes []Home // by Reg
	// Scratch is the bytes of aligned memory that the code addresses itself.
	Scratch              int
	WordSlots, WideSlots int
}

// Cost estimates the time of an allocated function, weighing each instruction
// by how often it runs.
func (f *Func) Cost() float64 {
	total := 0.0
	for _, in := range f.Insts {
		total += float64(float64(in.Cost) * in.frequency)
	}
	return total
}

// LeastCost is the Cost of a draft if allocation removes every move and adds nothing.
func (f *Func) LeastCost() float64 {
	return (&Func{Insts: slices.DeleteFunc(slices.Clone(f.Insts), func(in *Inst) bool { return in.Form == Move })}).Cost()
}
