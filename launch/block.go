package launch

import (
	"reflect"
	"sync"
	"unsafe"

	"github.com/volley-hpc/volley/driver"
)

// blocks implements driver.Blocks.
type blocks[A any] struct{ spare sync.Pool }

func (b *blocks[A]) Clone(block unsafe.Pointer) unsafe.Pointer {
	clone, ok := b.spare.Get().(*A)
	if !ok {
		clone = new(A)
	}
	if block != nil {
		*clone = *(*A)(block)
	}
	return unsafe.Pointer(clone)
}

func (b *blocks[A]) Release(clone unsafe.Pointer) {
	*(*A)(clone) = *new(A)
	b.spare.Put((*A)(clone))
}

// A Pointer gives the field numbers of a pointer parameter and of what it pointed
// to when the launch was called: a copy, or with Elements a slice of that array.
type Pointer struct {
	Param, Value int
	Elements     bool
}

// linker returns a kernel's [driver.Kernel.Link]. With keepNil, nil pointers stay so.
func linker(block reflect.Type, pointers []Pointer, keepNil bool) func(unsafe.Pointer) {
	if len(pointers) == 0 {
		return nil
	}
	offsets := make([][2]uintptr, len(pointers))
	for i, p := range pointers {
		offsets[i] = [2]uintptr{block.Field(p.Param).Offset, block.Field(p.Value).Offset}
	}
	return func(args unsafe.Pointer) {
		for i, p := range pointers {
			param, value := (*unsafe.Pointer)(unsafe.Add(args, offsets[i][0])), unsafe.Add(args, offsets[i][1])
			if p.Elements {
				value = (*driver.Header)(value).Data
			}
			if !keepNil || *param != nil {
				*param = value
			}
		}
	}
}

// walkParts visits the parts of a type that are neither structs nor arrays with pointers in them.
func walkParts(t reflect.Type, offset uintptr, visit func(t reflect.Type, offset uintptr)) {
	switch {
	case isPlain(t):
		visit(t, offset)
	case t.Kind() == reflect.Struct:
		for field := range t.Fields() {
			walkParts(field.Type, offset+field.Offset, visit)
		}
	case t.Kind() == reflect.Array:
		for i := range uintptr(t.Len()) {
			walkParts(t.Elem(), offset+i*t.Elem().Size(), visit)
		}
	default:
		visit(t, offset)
	}
}

// unknownBuffers returns the slices of a block whose kernel may do anything to them.
func unknownBuffers(block reflect.Type) (buffers []driver.Buffer) {
	for field := range block.Fields() {
		walkParts(field.Type, field.Offset, func(t reflect.Type, offset uintptr) {
			if t.Kind() == reflect.Slice && isPlain(t.Elem()) {
				buffers = append(buffers, driver.Buffer{Name: field.Name, Offset: offset, ElemSize: t.Elem().Size(), Use: Read | Written | Resliced})
			}
		})
	}
	return buffers
}

// plainRuns returns the runs of a block that hold numbers and bools.
func plainRuns(block reflect.Type) (runs []driver.Run) {
	walkParts(block, 0, func(t reflect.Type, offset uintptr) {
		if !isPlain(t) {
			return
		}
		if n := len(runs); n > 0 && runs[n-1].Offset+runs[n-1].Size == offset {
			runs[n-1].Size += t.Size()
		} else {
			runs = append(runs, driver.Run{Offset: offset, Size: t.Size()})
		}
	})
	return runs
}
