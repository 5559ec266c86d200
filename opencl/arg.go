package opencl

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"unsafe"

	"github.com/volley-hpc/volley"
	"github.com/volley-hpc/volley/internal/ocl"
	"github.com/volley-hpc/volley/launch"
)

// An Arg is an argument of a [Kernel]. Make one with [Buffer], [Value] or [Local].
type Arg struct {
	space          ocl.Space
	element        reflect.Type
	reads, updates launch.ArrayUse
	value          []byte
	local          int
	isNil          bool
}

// Buffer passes an array to a __global or __constant pointer. The kernel may write it
// unless the pointer is to const.
func Buffer[T any](a *volley.Array[T]) Arg {
	return Arg{space: ocl.Global, element: reflect.TypeFor[T](), reads: launch.Reads(a), updates: launch.Updates(a), isNil: a == nil}
}

// Value passes a number, or an array or a struct of numbers that C lays out in the same way.
// OpenCL's int is Go's int32.
func Value[T any](v T) Arg {
	return Arg{space: ocl.Private, element: reflect.TypeFor[T](), value: slices.Clone(unsafe.Slice((*byte)(unsafe.Pointer(&v)), unsafe.Sizeof(v)))}
}

// Local passes room for n elements, in each work-group, to a __local pointer.
func Local[T any](n int) Arg {
	element := reflect.TypeFor[T]()
	size := int(element.Size())
	return Arg{space: ocl.Local, element: element, local: min(max(n, 0), math.MaxInt/max(size, 1)) * size}
}

func (a Arg) use(p ocl.Parameter) launch.ArrayUse {
	if p.ReadOnly {
		return a.reads
	}
	return a.updates
}

// suits reports an error unless the argument can be the parameter's. Drivers crash on some mistakes.
func (a Arg) suits(p ocl.Parameter) error {
	makers := map[ocl.Space]string{ocl.Global: "Buffer", ocl.Private: "Value", ocl.Local: "Local"}
	switch {
	case p.Space == ocl.Opaque:
		return errors.New("images, samplers and pipes cannot be passed")
	case a.space != p.Space:
		return fmt.Errorf("it needs opencl.%s", makers[p.Space])
	case a.isNil:
		return errors.New("the array is nil")
	case a.space == ocl.Local && a.local == 0:
		return errors.New("it needs at least one byte")
	case a.space == ocl.Private && (len(a.value) == 0 || !isPlain(a.element)):
		return fmt.Errorf("%v is not made of numbers", a.element)
	}
	name := strings.Replace(strings.TrimRight(p.Type, "* "), "unsigned ", "u", 1)
	want, known := scalars[strings.TrimRight(name, "0123456789")]
	isVector := strings.ContainsAny(name, "0123456789")
	switch got, isNumber := numberOf(a.element); {
	case !known, a.space != ocl.Private && want.size == 1: // bytes may view anything
	case isNumber && got != want, a.space == ocl.Private && !isVector && uintptr(len(a.value)) != want.size:
		return fmt.Errorf("it cannot take Go's %v", a.element)
	}
	return nil
}

// A number is a scalar type, apart from its sign.
type number struct {
	float bool
	size  uintptr
}

var scalars = map[string]number{
	"char": {false, 1}, "uchar": {false, 1}, "short": {false, 2}, "ushort": {false, 2},
	"int": {false, 4}, "uint": {false, 4}, "long": {false, 8}, "ulong": {false, 8},
	"float": {true, 4}, "double": {true, 8},
}

// numberOf looks through arrays and complex numbers, which stand for vectors.
func numberOf(t reflect.Type) (n number, ok bool) {
	switch kind := t.Kind(); {
	case kind == reflect.Array:
		return numberOf(t.Elem())
	case kind == reflect.Complex64 || kind == reflect.Complex128:
		return number{true, t.Size() / 2}, true
	case kind >= reflect.Bool && kind <= reflect.Float64:
		return number{kind >= reflect.Float32, t.Size()}, true
	}
	return number{}, false
}

func isPlain(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Array:
		return isPlain(t.Elem())
	case reflect.Struct:
		for field := range t.Fields() {
			if !isPlain(field.Type) {
				return false
			}
		}
		return true
	}
	_, ok := numberOf(t)
	return ok
}
