package algo

import (
	"context"
	"unsafe"

	"github.com/volley-hpc/volley"
)

// An operand is a buffer without its element type. A step takes it for its kernel's, which has the same size.
//
// It has at most four words, so that Go keeps it in registers.
type operand struct {
	first, array unsafe.Pointer
	length, size int
}

func (b buffer[T]) operand() operand {
	return operand{unsafe.Pointer(unsafe.SliceData(b.elements)), unsafe.Pointer(b.array), len(b.elements), sizeOf[T]()}
}

func typed[T any](o operand) buffer[T] {
	if o.size != sizeOf[T]() {
		panic("algo: a kernel was given elements of the wrong size")
	}
	return buffer[T]{unsafe.Slice((*T)(o.first), o.length), (*volley.Array[T])(o.array)}
}

// A step launches a kernel, and waits for it. The kernel takes a plan, which holds its
// scalars, and then two slices. The second may be the destination of a reduction along X.
type step[Plan any] interface {
	launch(r run, over volley.Range, plan Plan, a, b operand) error
}

// A step3 is a step with three slices.
type step3[Plan any] interface {
	launch(r run, over volley.Range, plan Plan, a, b, c operand) error
}

// These hold the instances of a generic kernel, by kind.
type (
	steps[Plan any]  [kinds]step[Plan]
	steps3[Plan any] [kinds]step3[Plan]
)

// none is the plan of a kernel that has no scalars.
type none struct{}

type launcher[Plan, A, B any] interface {
	Run(context.Context, volley.Range, Plan, []A, []B) error
	Enqueue(*volley.Queue, volley.Range, Plan, *volley.Array[A], *volley.Array[B]) volley.Event
}

type launcher3[Plan, A, B, C any] interface {
	Run(context.Context, volley.Range, Plan, []A, []B, []C) error
	Enqueue(*volley.Queue, volley.Range, Plan, *volley.Array[A], *volley.Array[B], *volley.Array[C]) volley.Event
}

func stepOf[L launcher[Plan, A, B], Plan, A, B any](kernel L) step[Plan] {
	return adapter[L, Plan, A, B]{kernel}
}

type adapter[L launcher[Plan, A, B], Plan, A, B any] struct{ kernel L }

func (s adapter[L, Plan, A, B]) launch(r run, over volley.Range, plan Plan, first, second operand) error {
	a, b := typed[A](first), typed[B](second)
	if r.onArrays() {
		return r.await(s.kernel.Enqueue(r.queue, over, plan, a.array, b.array))
	}
	return s.kernel.Run(r.ctx, over.On(r.device), plan, a.elements, b.elements)
}

func step3Of[L launcher3[Plan, A, B, C], Plan, A, B, C any](kernel L) step3[Plan] {
	return adapter3[L, Plan, A, B, C]{kernel}
}

type adapter3[L launcher3[Plan, A, B, C], Plan, A, B, C any] struct{ kernel L }

func (s adapter3[L, Plan, A, B, C]) launch(r run, over volley.Range, plan Plan, first, second, third operand) error {
	a, b, c := typed[A](first), typed[B](second), typed[C](third)
	if r.onArrays() {
		return r.await(s.kernel.Enqueue(r.queue, over, plan, a.array, b.array, c.array))
	}
	return s.kernel.Run(r.ctx, over.On(r.device), plan, a.elements, b.elements, c.elements)
}

// total runs a step that reduces along X over one row of items.
func total[Total, Plan, T any](r run, reduce step[Plan], plan Plan, x buffer[T], items int) (Total, error) {
	result := newScratch[Total](r, 1)
	defer result.free()
	if err := reduce.launch(r, volley.Over(items), plan, x.operand(), result.operand()); err != nil {
		return *new(Total), err
	}
	return result.at(r, 0)
}

// blockTotals runs a step that reduces along X over each block of x. The last may be short.
func blockTotals[Total, Plan, T any](r run, reduce step[Plan], plan Plan, totals buffer[Total], x buffer[T], block int) error {
	whole, rest := x.len()/block, x.len()%block
	if whole > 0 {
		if err := reduce.launch(r, volley.Over(block, whole), plan, x.operand(), totals.operand()); err != nil {
			return err
		}
	}
	if rest == 0 {
		return nil
	}
	return reduce.launch(r, volley.Over(rest), plan, x.slice(whole*block, x.len()).operand(), totals.slice(whole, whole+1).operand())
}

// inRows is the index of an item's element, where each row of the range has a block of them.
func inRows(it volley.Item) int { return it.Y*it.Size().X + it.X }

// blocksOf returns how many blocks of a size hold n elements.
func blocksOf(n, size int) int { return n/size + min(n%size, 1) }

// blockOf returns one of them.
func blockOf[T any](x []T, block, size int) []T { return x[block*size:][:min(size, len(x)-block*size)] }

// asGo stands in for a launch of at most two axes, on slices whose elements no kernel is compiled for.
func (r run) asGo(over volley.Range, kernel func(volley.Item)) error {
	const itemsBetweenLooks = 64
	for y := range over.Size().Y {
		for x := range over.Size().X {
			if x%itemsBetweenLooks == 0 && r.ctx.Err() != nil {
				return r.ctx.Err()
			}
			kernel(over.Item(x, y))
		}
	}
	return nil
}
