package volley

import (
	"context"
	"fmt"
	"unsafe"

	"github.com/volley-hpc/volley/internal/place"
	"github.com/volley-hpc/volley/internal/queue"
)

// An Array holds elements that stay on whichever devices use them. Kernels take it,
// through their launcher's Enqueue, in place of a slice. T may hold only numbers and bools.
//
// An array is safe for use by many goroutines and queues at once. A nil array has no
// elements. One that could not be made, for a negative length or bad slice bounds,
// has none either, and every use of it fails with the reason.
type Array[T any] queue.Array[T]

// ErrClosed is wrapped by the error of a command that uses a closed array.
var ErrClosed = queue.ErrClosed

// NewArray returns an array of n zeros. It takes memory only where it is used.
func NewArray[T any](n int) *Array[T] { return (*Array[T])(queue.NewArray[T](n)) }

// ArrayOf returns an array that holds a copy of the elements.
func ArrayOf[T any](elements []T) *Array[T] { return (*Array[T])(queue.ArrayOf(elements)) }

func (a *Array[T]) inner() *queue.Handle { return (*queue.Array[T])(a).Handle() }

// Len returns the number of elements.
func (a *Array[T]) Len() int { return a.inner().Len() }

// Slice returns elements i up to j as an array that shares them. A kernel sees it
// as a slice whose capacity is its length.
func (a *Array[T]) Slice(i, j int) *Array[T] { return (*Array[T])((*queue.Array[T])(a).Slice(i, j)) }

// Read waits for the commands that write the array, and copies it to dst, which must be of its length.
func (a *Array[T]) Read(ctx context.Context, dst []T) error {
	return a.transfer(ctx, "Read", place.Reads, dst, place.View.Read)
}

// Write waits for the commands that use the array, and copies src to it, which must be of its length.
// If ctx ends during the wait, the array stays as it was.
func (a *Array[T]) Write(ctx context.Context, src []T) error {
	return a.transfer(ctx, "Write", place.Overwrites, src, place.View.Write)
}

func (a *Array[T]) transfer(ctx context.Context, name string, access place.Access, elements []T, move func(place.View, context.Context, []byte) error) error {
	h := a.inner()
	if len(elements) != h.Len() && h.Err() == nil {
		return fmt.Errorf("volley: %s: the slice has %d elements, but the array has %d; use Slice for a part", name, len(elements), h.Len())
	}
	if err := h.Hold(ctx, access, func(v place.View) error { return move(v, ctx, queue.Bytes(elements)) }); err != nil {
		return fmt.Errorf("volley: %s: %w", name, err)
	}
	return nil
}

// View is Read without a copy: it calls look with the array's own memory on the host,
// and returns its error. Commands that write the array wait until look returns.
// It must neither change the elements nor keep the slice.
func (a *Array[T]) View(ctx context.Context, look func(elements []T) error) error {
	return a.lend(ctx, "View", place.Reads, look)
}

// Update is View for a function that may change the elements. All commands that use
// the array wait until it returns.
func (a *Array[T]) Update(ctx context.Context, change func(elements []T) error) error {
	return a.lend(ctx, "Update", place.Updates, change)
}

func (a *Array[T]) lend(ctx context.Context, name string, access place.Access, use func([]T) error) (outcome error) {
	err := a.inner().Hold(ctx, access, func(v place.View) error {
		host, err := v.OnHost(ctx, access)
		switch {
		case err != nil:
		case len(host) == 0:
			outcome = use(make([]T, a.Len()))
		default:
			outcome = use(unsafe.Slice((*T)(unsafe.Pointer(&host[0])), a.Len()))
		}
		return err
	})
	if err != nil {
		return fmt.Errorf("volley: %s: %w", name, err)
	}
	return outcome
}

// Close frees the array's memory on every device, once the commands already given are
// done. It does not wait for them. Later uses of the array and of its slices fail.
// Closing a slice ends only the use of that slice. The error is always nil.
//
// An array that is never closed is freed by the garbage collector.
func (a *Array[T]) Close() error {
	a.inner().Close()
	return nil
}
