// Package combine holds the element-wise operations of reductions between ranks.
package combine

import (
	"reflect"
	"strconv"
	"unsafe"
)

// A Combiner sets each element of dst to the combination of those of a and b. The three are of one length,
// and aligned for the elements. dst may be a or b.
type Combiner interface {
	Combine(dst, a, b []byte)
}

// A Func is a Combiner that calls a Go function for each element.
type Func[T any] func(a, b T) T

// Combine implements [Combiner].
func (f Func[T]) Combine(dst, a, b []byte) {
	out, x, y := elements[T](dst), elements[T](a), elements[T](b)
	for i := range out {
		out[i] = f(x[i], y[i])
	}
}

type kernel[T any] func(n int, dst, a, b []T)

func (k kernel[T]) Combine(dst, a, b []byte) {
	out := elements[T](dst)
	k(len(out), out, elements[T](a), elements[T](b))
}

func call[T any](k func(n int, dst, a, b []T)) Combiner { return kernel[T](k) }

// An adder adds the few numbers of the commonest reductions itself, in less time than a kernel takes to start.
type adder[T number] kernel[T]

func (k adder[T]) Combine(dst, a, b []byte) {
	const few = 4
	out, x, y := elements[T](dst), elements[T](a), elements[T](b)
	i := 0
	for ; len(out) <= few && i < len(out); i++ {
		total := x[i] + y[i]
		if total != total {
			break // the kernel alone says which NaN, so that the bits do not depend on how a vector is cut
		}
		out[i] = total
	}
	if i < len(out) {
		k(len(out)-i, out[i:], x[i:], y[i:])
	}
}

func add[T number](k func(n int, dst, a, b []T)) Combiner { return adder[T](k) }

func elements[T any](b []byte) []T {
	if len(b) == 0 {
		return nil
	}
	first := (*T)(unsafe.Pointer(&b[0]))
	return unsafe.Slice(first, len(b)/int(unsafe.Sizeof(*first)))
}

// Each of the following returns nil for a kind to which its operation does not apply.

// Sum returns the addition of a kind of number.
func Sum(kind reflect.Kind) Combiner {
	switch sized(kind) {
	case reflect.Int8, reflect.Uint8:
		return add(sumUint8Kernel.Call)
	case reflect.Int16, reflect.Uint16:
		return add(sumUint16Kernel.Call)
	case reflect.Int32, reflect.Uint32:
		return add(sumUint32Kernel.Call)
	case reflect.Int64, reflect.Uint64:
		return add(sumUint64Kernel.Call)
	case reflect.Float32, reflect.Complex64:
		return add(sumFloat32Kernel.Call)
	case reflect.Float64, reflect.Complex128:
		return add(sumFloat64Kernel.Call)
	}
	return nil
}

// Product returns the multiplication of a kind of number.
func Product(kind reflect.Kind) Combiner {
	switch sized(kind) {
	case reflect.Int8, reflect.Uint8:
		return call(productUint8Kernel.Call)
	case reflect.Int16, reflect.Uint16:
		return call(productUint16Kernel.Call)
	case reflect.Int32, reflect.Uint32:
		return call(productUint32Kernel.Call)
	case reflect.Int64, reflect.Uint64:
		return call(productUint64Kernel.Call)
	case reflect.Float32:
		return call(productFloat32Kernel.Call)
	case reflect.Float64:
		return call(productFloat64Kernel.Call)
	case reflect.Complex64:
		return call(productComplex64Kernel.Call)
	case reflect.Complex128:
		return call(productComplex128Kernel.Call)
	}
	return nil
}

// Min returns Go's min for a kind of real number.
func Min(kind reflect.Kind) Combiner {
	least, _ := extremes(kind)
	return least
}

// Max returns Go's max for a kind of real number.
func Max(kind reflect.Kind) Combiner {
	_, greatest := extremes(kind)
	return greatest
}

func extremes(kind reflect.Kind) (least, greatest Combiner) {
	switch sized(kind) {
	case reflect.Int8:
		return call(leastInt8Kernel.Call), call(greatestInt8Kernel.Call)
	case reflect.Int16:
		return call(leastInt16Kernel.Call), call(greatestInt16Kernel.Call)
	case reflect.Int32:
		return call(leastInt32Kernel.Call), call(greatestInt32Kernel.Call)
	case reflect.Int64:
		return call(leastInt64Kernel.Call), call(greatestInt64Kernel.Call)
	case reflect.Uint8:
		return call(leastUint8Kernel.Call), call(greatestUint8Kernel.Call)
	case reflect.Uint16:
		return call(leastUint16Kernel.Call), call(greatestUint16Kernel.Call)
	case reflect.Uint32:
		return call(leastUint32Kernel.Call), call(greatestUint32Kernel.Call)
	case reflect.Uint64:
		return call(leastUint64Kernel.Call), call(greatestUint64Kernel.Call)
	case reflect.Float32:
		return call(leastFloat32Kernel.Call), call(greatestFloat32Kernel.Call)
	case reflect.Float64:
		return call(leastFloat64Kernel.Call), call(greatestFloat64Kernel.Call)
	}
	return nil, nil
}

// And returns the conjunction of integers or booleans.
func And(kind reflect.Kind) Combiner { return bitwise(kind, andKernel.Call) }

// Or returns the disjunction of integers or booleans.
func Or(kind reflect.Kind) Combiner { return bitwise(kind, orKernel.Call) }

// Xor returns the exclusive or of integers or booleans.
func Xor(kind reflect.Kind) Combiner { return bitwise(kind, xorKernel.Call) }

func bitwise(kind reflect.Kind, k kernel[byte]) Combiner {
	if kind < reflect.Bool || kind > reflect.Uintptr {
		return nil
	}
	return k
}

// sized replaces the kinds whose size depends on the machine.
func sized(kind reflect.Kind) reflect.Kind {
	signed, unsigned := reflect.Int64, reflect.Uint64
	if strconv.IntSize == 32 {
		signed, unsigned = reflect.Int32, reflect.Uint32
	}
	switch kind {
	case reflect.Int:
		return signed
	case reflect.Uint, reflect.Uintptr:
		return unsigned
	}
	return kind
}
