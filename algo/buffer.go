package algo

import (
	"unsafe"

	"github.com/volley-hpc/volley"
	"github.com/volley-hpc/volley/internal/queue"
)

// A buffer is a slice or an array, so that each algorithm is written once for both.
// Those of a run are all of its kind.
type buffer[T any] struct {
	elements []T
	array    *volley.Array[T]
}

func ofSlice[T any](s []T) buffer[T]              { return buffer[T]{elements: s} }
func ofArray[T any](a *volley.Array[T]) buffer[T] { return buffer[T]{array: a} }

func (b buffer[T]) len() int {
	if b.array != nil {
		return b.array.Len()
	}
	return len(b.elements)
}

func (b buffer[T]) slice(i, j int) buffer[T] {
	if b.array != nil {
		return ofArray(b.array.Slice(i, j))
	}
	return ofSlice(b.elements[i:j:j])
}

func (b buffer[T]) handle() *queue.Handle { return (*queue.Array[T])(b.array).Handle() }

// span returns the addresses of a slice's first byte and of the one after its last.
func (b buffer[T]) span() (start, end uintptr) {
	start = uintptr(unsafe.Pointer(unsafe.SliceData(b.elements)))
	return start, start + uintptr(len(b.elements)*sizeOf[T]())
}

func overlap[A, B any](a buffer[A], b buffer[B]) bool {
	if a.array != nil {
		return a.handle().Overlaps(b.handle())
	}
	aStart, aEnd := a.span()
	bStart, bEnd := b.span()
	return max(aStart, bStart) < min(aEnd, bEnd)
}

// startTogether reports whether two buffers have the same first element.
func startTogether[T any](a, b buffer[T]) bool {
	return a.len() > 0 && b.len() > 0 && overlap(a.slice(0, 1), b.slice(0, 1))
}

// reinterpret returns the same memory as elements of another type of the same size.
func reinterpret[To, From any](b buffer[From]) buffer[To] { return typed[To](b.operand()) }

// read copies the elements to dst, which has their length.
func (b buffer[T]) read(r run, dst []T) error {
	if r.onArrays() {
		return b.array.Read(r.ctx, dst)
	}
	copy(dst, b.elements)
	return nil
}

// view calls look with the elements on the host.
func (b buffer[T]) view(r run, look func([]T)) error {
	if !r.onArrays() {
		look(b.elements)
		return nil
	}
	elements := make([]T, b.len())
	err := b.read(r, elements)
	if err == nil {
		look(elements)
	}
	return err
}

// update calls change with the elements on the host, and keeps what it makes of them.
func (b buffer[T]) update(r run, change func([]T)) error {
	if !r.onArrays() {
		change(b.elements)
		return nil
	}
	return b.array.Update(r.ctx, func(elements []T) error {
		change(elements)
		return nil
	})
}

// at returns one element.
func (b buffer[T]) at(r run, i int) (T, error) {
	if !r.onArrays() {
		return b.elements[i], nil
	}
	var element [1]T
	err := b.slice(i, i+1).read(r, element[:])
	return element[0], err
}

func (b buffer[T]) copyFrom(r run, src buffer[T]) error {
	if r.onArrays() {
		return r.await(volley.Copy(r.queue, b.array, src.array))
	}
	copy(b.elements, src.elements)
	return nil
}

func (b buffer[T]) clear(r run) error {
	if r.onArrays() {
		return r.await(volley.Fill(r.queue, b.array, *new(T)))
	}
	clear(b.elements)
	return nil
}
