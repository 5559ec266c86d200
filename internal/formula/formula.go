// Package formula bounds integer expressions of a launch's numbers over a box of items.
//
// The compiler writes a formula into generated code as text, and the host
// evaluates it before a launch, so that a device need not do so for each item.
// Every bound is safe: what might overflow can be any number.
package formula

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Op is what a step computes. A U suffix reads the operands as unsigned.
type Op uint8

// The operations. Those before Add take a number, and the rest take earlier steps.
// A condition is 0 or 1.
const (
	Any Op = iota
	Const
	Scalar
	Len
	Cap
	Size
	Origin
	Item
	First // the box's least X
	End   // past its greatest X

	Add
	Sub
	Mul
	Div
	DivU
	Rem
	RemU
	Min
	Max
	And
	Shr
	ShrU
	Eq
	Lt
	LtU
	Select
	Either   // anything from one operand to the other
	Within   // the first operand if it lies within the second, and otherwise any number
	Wrap     // the first operand if it lies within the second, and otherwise the second
	Unsigned // the first operand, plus the second if it is negative
	Results  // the last step, which names what the formula gives
)

var names = []string{
	"any", "const", "scalar", "len", "cap", "size", "origin", "item", "first", "end",
	"add", "sub", "mul", "div", "divu", "rem", "remu", "min", "max", "and", "shr", "shru",
	"eq", "lt", "ltu", "select", "either", "within", "wrap", "unsigned", "results",
}

// Operands is the number of earlier steps that op takes.
func (op Op) Operands() int {
	switch {
	case op < Add:
		return 0
	case op == Select, op == Results:
		return 3
	}
	return 2
}

// A Step is an operation and its operands. Missing ones are 0.
type Step struct {
	Op   Op
	Args [3]int64
}

// A Formula is a list of steps.
type Formula []Step

// String writes each step as a word, such as "add:2,5".
func (f Formula) String() string {
	words := make([]string, len(f))
	for i, s := range f {
		words[i] = fmt.Sprintf("%s:%d,%d,%d", names[s.Op], s.Args[0], s.Args[1], s.Args[2])
		words[i] = strings.TrimSuffix(strings.TrimSuffix(words[i], ",0"), ",0")
	}
	return strings.Join(words, " ")
}

// Parse is the inverse of String.
func Parse(text string) (Formula, error) {
	var f Formula
	for word := range strings.FieldsSeq(text) {
		step, ok := parseStep(word, len(f))
		if !ok {
			return nil, fmt.Errorf("step %d of a formula is %q", len(f), word)
		}
		f = append(f, step)
	}
	return f, nil
}

func parseStep(word string, earlier int) (step Step, ok bool) {
	name, rest, _ := strings.Cut(word, ":")
	op, args := slices.Index(names, name), strings.Split(rest, ",")
	if op < 0 || len(args) > len(step.Args) {
		return step, false
	}
	step.Op = Op(op)
	for i, arg := range args {
		v, err := strconv.ParseInt(arg, 10, 64)
		if err != nil || step.Op >= Add && uint64(v) >= uint64(earlier) {
			return step, false
		}
		step.Args[i] = v
	}
	return step, true
}
