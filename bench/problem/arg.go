package problem

import (
	"bytes"
	"context"
	"fmt"
	"math"
	"reflect"
	"unsafe"

	"github.com/volley-hpc/volley"
)

type role int

const (
	scalar role = iota
	input
	output
	sums   // accumulated, from zero
	result // of a reduction; not a parameter
)

// An Arg is one argument of a launch. The numbers in the elements of a slice that is written must all be of one type.
type Arg struct {
	role      role
	value     reflect.Value
	memory    []byte
	tolerance float64
	newArray  func(*volley.Queue) array
}

// An array stands for a slice in a queue.
type array struct {
	value reflect.Value
	zero  func()
	fetch func(context.Context) error
	close func() error
}

// Value is a scalar.
func Value[T int | float32 | float64](v T) Arg { return Arg{role: scalar, value: reflect.ValueOf(v)} }

// In is a slice that the kernel only reads.
func In[T any](s []T) Arg { return slice(input, s) }

// Out is a slice that the kernel writes, and may read.
func Out[T any](s []T) Arg { return slice(output, s) }

// Sums is a slice that the kernel accumulates into. Clearing it is part of a run.
// A peer gets zeroed doubles in its place, for each block.
func Sums[T any](s []T) Arg { return slice(sums, s) }

// Result is what a reduction returns. It comes last, and a peer takes it as it does Sums.
func Result[T any]() Arg { return slice(result, make([]T, 1)) }

// Within lets an integer be wrong by the tolerance, and a float by that times its size, or times 1 if it is smaller.
func (a Arg) Within(tolerance float64) Arg {
	a.tolerance = tolerance
	return a
}

func slice[T any](r role, s []T) Arg {
	var zero T
	memory := unsafe.Slice((*byte)(unsafe.Pointer(&s[0])), len(s)*int(unsafe.Sizeof(zero)))
	return Arg{role: r, value: reflect.ValueOf(s), memory: memory, newArray: func(q *volley.Queue) array {
		a := volley.ArrayOf(s)
		return array{
			value: reflect.ValueOf(a),
			zero:  func() { volley.Fill(q, a, zero) },
			fetch: func(ctx context.Context) error { return a.Read(ctx, s) },
			close: a.Close,
		}
	}}
}

func (a Arg) written() bool { return a.role >= output }

// numbers views memory that is laid out like the argument's as a flat slice of its numbers.
func (a Arg) numbers(memory []byte) reflect.Value {
	t := a.value.Type()
	for {
		switch t.Kind() {
		case reflect.Slice, reflect.Array:
			t = t.Elem()
		case reflect.Struct:
			t = t.Field(0).Type
		default:
			return reflect.SliceAt(t, unsafe.Pointer(&memory[0]), len(memory)/int(t.Size()))
		}
	}
}

func (a Arg) compare(wanted []byte) error {
	if bytes.Equal(a.memory, wanted) {
		return nil
	}
	got, want := a.numbers(a.memory), a.numbers(wanted)
	for i := range got.Len() {
		if g, w := got.Index(i), want.Index(i); !near(g, w, a.tolerance) {
			return fmt.Errorf("number %d is %v, want %v", i, g, w)
		}
	}
	return nil
}

func near(got, want reflect.Value, tolerance float64) bool {
	switch {
	case got.Kind() == reflect.Bool:
		return got.Bool() == want.Bool()
	case got.CanFloat():
		return math.Abs(got.Float()-want.Float()) <= tolerance*max(1, math.Abs(want.Float()))
	case got.CanInt():
		return uint64(max(got.Int(), want.Int())-min(got.Int(), want.Int())) <= uint64(tolerance)
	}
	return max(got.Uint(), want.Uint())-min(got.Uint(), want.Uint()) <= uint64(tolerance)
}
