package launch

import (
	"reflect"
	"unsafe"

	"github.com/volley-hpc/volley/driver"
)

type (
	integer interface {
		~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~uintptr
	}
	ordered interface{ integer | ~float32 | ~float64 }
	number  interface {
		ordered | ~complex64 | ~complex128
	}
)

// Add returns a + b.
func Add[T number](a, b T) T { return a + b }

// Mul returns a * b.
func Mul[T number](a, b T) T { return a * b }

// Min returns min(a, b).
func Min[T ordered](a, b T) T { return min(a, b) }

// Max returns max(a, b).
func Max[T ordered](a, b T) T { return max(a, b) }

// And returns a & b.
func And[T integer](a, b T) T { return a & b }

// Or returns a | b.
func Or[T integer](a, b T) T { return a | b }

// Xor returns a ^ b.
func Xor[T integer](a, b T) T { return a ^ b }

// AddFields returns a function that adds structs or arrays, number by number. It
// reaches fields that generated code could not name.
func AddFields[T any]() func(a, b T) T {
	fields := numbersIn(nil, reflect.TypeFor[T](), 0)
	return func(a, b T) T {
		for _, f := range fields {
			f.add(unsafe.Add(hide(&a), f.offset), unsafe.Add(hide(&b), f.offset))
		}
		return a
	}
}

type numberField struct {
	offset uintptr
	add    func(sum, term unsafe.Pointer)
}

func numbersIn(fields []numberField, t reflect.Type, offset uintptr) []numberField {
	switch t.Kind() {
	case reflect.Struct:
		for field := range t.Fields() {
			fields = numbersIn(fields, field.Type, offset+field.Offset)
		}
	case reflect.Array:
		for i := range t.Len() {
			fields = numbersIn(fields, t.Elem(), offset+uintptr(i)*t.Elem().Size())
		}
	default:
		if add := adders[t.Kind()]; add != nil {
			fields = append(fields, numberField{offset, add})
		}
	}
	return fields
}

var adders = [reflect.UnsafePointer + 1]func(sum, term unsafe.Pointer){
	reflect.Int: addAt[int], reflect.Uint: addAt[int], reflect.Uintptr: addAt[uintptr],
	reflect.Int8: addAt[int8], reflect.Uint8: addAt[int8],
	reflect.Int16: addAt[int16], reflect.Uint16: addAt[int16],
	reflect.Int32: addAt[int32], reflect.Uint32: addAt[int32],
	reflect.Int64: addAt[int64], reflect.Uint64: addAt[int64],
	reflect.Float32: addAt[float32], reflect.Float64: addAt[float64],
	reflect.Complex64: addAt[complex64], reflect.Complex128: addAt[complex128],
}

func addAt[T number](sum, term unsafe.Pointer) { *(*T)(sum) += *(*T)(term) }

// Merger returns the merger for a buffer whose accumulations all apply combine.
// B is the unsigned integer of T's size, and identity the bits that combine ignores.
func Merger[T ordered, B ~uint8 | ~uint16 | ~uint32 | ~uint64](combine func(a, b T) T, identity B) driver.Merger {
	return merger[T, B]{combine, identity}
}

type merger[T ordered, B comparable] struct {
	combine  func(a, b T) T
	identity B
}

func (m merger[T, B]) Clear(private []byte) {
	if m.identity == *new(B) {
		clear(private)
		return
	}
	elements := view[B](private)
	for i := range elements {
		elements[i] = m.identity
	}
}

func (m merger[T, B]) Merge(dst, private []byte) {
	totals, terms := view[T](dst), view[T](private)
	for i, bits := range view[B](private) {
		if bits != m.identity {
			totals[i] = m.combine(totals[i], terms[i])
		}
	}
}

func view[T any](memory []byte) []T {
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(memory))), uintptr(len(memory))/unsafe.Sizeof(*new(T)))
}
