package launch

import (
	"fmt"
	"reflect"
	"sync"
	"unsafe"

	"github.com/volley-hpc/volley/internal/queue"
)

// Untwin sets a parameter in an argument block from its twin, which has arrays where
// it has slices. It reaches fields that generated code could not name.
func Untwin[T, W any](param *T, twin *W) error {
	types := [2]reflect.Type{reflect.TypeFor[T](), reflect.TypeFor[W]()}
	known, ok := copiers.Load(types)
	if !ok {
		c, err := newCopier(types[0], types[1])
		if err != nil {
			return fmt.Errorf("its generated code is stale: %w; run \"go generate\"", err)
		}
		known, _ = copiers.LoadOrStore(types, c)
	}
	// The copier would move whatever it is given to the heap, and so the whole block.
	from := *twin
	var to T
	known.(copier)(unsafe.Pointer(&to), unsafe.Pointer(&from))
	*param = to
	return nil
}

// A copier fills a zero value from its twin.
type copier func(to, from unsafe.Pointer)

var copiers sync.Map // by pair of types

func newCopier(t, twin reflect.Type) (copier, error) {
	switch kind := t.Kind(); {
	case t == twin:
		return func(to, from unsafe.Pointer) { reflect.NewAt(t, to).Elem().Set(reflect.NewAt(t, from).Elem()) }, nil
	case kind == reflect.Slice && holds(twin, t.Elem()):
		return func(to, from unsafe.Pointer) { setStandIn(to, *(**queue.Handle)(from)) }, nil
	case kind != twin.Kind():
	case kind == reflect.Pointer:
		pointee, err := newCopier(t.Elem(), twin.Elem())
		return func(to, from unsafe.Pointer) {
			if from = *(*unsafe.Pointer)(from); from != nil {
				*(*unsafe.Pointer)(to) = reflect.New(t.Elem()).UnsafePointer()
				pointee(*(*unsafe.Pointer)(to), from)
			}
		}, err
	case kind == reflect.Array && t.Len() == twin.Len():
		element, err := newCopier(t.Elem(), twin.Elem())
		return func(to, from unsafe.Pointer) {
			for i := range uintptr(t.Len()) {
				element(unsafe.Add(to, i*t.Elem().Size()), unsafe.Add(from, i*twin.Elem().Size()))
			}
		}, err
	case kind == reflect.Struct && t.NumField() == twin.NumField():
		return newStructCopier(t, twin)
	}
	return nil, fmt.Errorf("%v is no longer the twin of %v", twin, t)
}

// holds reports whether a type is a pointer to an array of the given elements. An
// array starts with a field of no size that names them, and then has its handle.
func holds(t, element reflect.Type) bool {
	if t.Kind() != reflect.Pointer || t.Elem().Kind() != reflect.Struct || t.Elem().NumField() != 2 {
		return false
	}
	return t.Elem().Field(0).Type == reflect.ArrayOf(0, reflect.PointerTo(element)) && t.Elem().Field(1).Type == reflect.TypeFor[queue.Handle]()
}

func newStructCopier(t, twin reflect.Type) (copier, error) {
	type step struct {
		copy     copier
		to, from uintptr
	}
	var steps []step
	for i := range t.NumField() {
		field, other := t.Field(i), twin.Field(i)
		if field.Name != other.Name {
			return nil, fmt.Errorf("%v has no field %s", twin, field.Name)
		}
		if field.Name == "_" {
			continue
		}
		c, err := newCopier(field.Type, other.Type)
		if err != nil {
			return nil, err
		}
		steps = append(steps, step{c, field.Offset, other.Offset})
	}
	return func(to, from unsafe.Pointer) {
		for _, s := range steps {
			s.copy(unsafe.Add(to, s.to), unsafe.Add(from, s.from))
		}
	}, nil
}
