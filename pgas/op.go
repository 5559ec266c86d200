package pgas

import (
	"fmt"
	"reflect"

	"github.com/volley-hpc/volley/internal/combine"
)

// An Op combines two elements of a reduction. Arrays, and structs whose fields are all of one kind, combine part by part.
type Op uint8

// The operations. They have Go's meaning: integers wrap, and a NaN wins in Min and Max.
const (
	Sum     Op = iota + 1 // of numbers
	Product               // of numbers
	Min                   // of integers and floats
	Max                   // of integers and floats
	And                   // of integers, bit by bit, and of booleans
	Or                    // likewise
	Xor                   // likewise

)

// userOp stands for the function given to AllReduceFunc.
const userOp Op = 15

var ops = [...]struct {
	name     string
	combiner func(reflect.Kind) combine.Combiner
}{
	Sum:     {"Sum", combine.Sum},
	Product: {"Product", combine.Product},
	Min:     {"Min", combine.Min},
	Max:     {"Max", combine.Max},
	And:     {"And", combine.And},
	Or:      {"Or", combine.Or},
	Xor:     {"Xor", combine.Xor},
}

func (op Op) valid() bool { return Sum <= op && op <= Xor }

func (op Op) String() string {
	if !op.valid() {
		return fmt.Sprintf("Op(%d)", uint8(op))
	}
	return ops[op].name
}
