package pgas

import (
	"context"
	"fmt"
	"reflect"
	"unsafe"

	"github.com/volley-hpc/volley/internal/fabric"
)

// The atomic methods act on one element of a rank, which is an integer or a float of 4 or 8 bytes.

// Load returns an element, read atomically.
func (s *Shared[T]) Load(ctx context.Context, rank, index int) (T, error) {
	var zero T
	return s.update(ctx, "Load", fabric.Load, rank, index, zero, zero)
}

// Swap atomically sets an element, and returns what it held.
func (s *Shared[T]) Swap(ctx context.Context, rank, index int, value T) (old T, err error) {
	return s.update(ctx, "Swap", fabric.Swap, rank, index, value, value)
}

// CompareAndSwap atomically sets an element to value if it has the bits of old, and reports whether it did.
func (s *Shared[T]) CompareAndSwap(ctx context.Context, rank, index int, old, value T) (swapped bool, err error) {
	found, err := s.update(ctx, "CompareAndSwap", fabric.CompareAndSwap, rank, index, value, old)
	return err == nil && toWord(found) == toWord(old), err
}

// FetchAdd atomically adds to an element, and returns what it held.
func (s *Shared[T]) FetchAdd(ctx context.Context, rank, index int, delta T) (old T, err error) {
	return s.update(ctx, "FetchAdd", fabric.Add, rank, index, delta, delta)
}

// FetchAnd atomically clears the bits of an integer that mask lacks, and returns what it held.
func (s *Shared[T]) FetchAnd(ctx context.Context, rank, index int, mask T) (old T, err error) {
	return s.update(ctx, "FetchAnd", fabric.And, rank, index, mask, mask)
}

// FetchOr atomically sets the bits of an integer that mask has, and returns what it held.
func (s *Shared[T]) FetchOr(ctx context.Context, rank, index int, mask T) (old T, err error) {
	return s.update(ctx, "FetchOr", fabric.Or, rank, index, mask, mask)
}

// FetchXor atomically flips the bits of an integer that mask has, and returns what it held.
func (s *Shared[T]) FetchXor(ctx context.Context, rank, index int, mask T) (old T, err error) {
	return s.update(ctx, "FetchXor", fabric.Xor, rank, index, mask, mask)
}

// Await waits until an atomic method or [Shared.PutSignal] has made one of this rank's elements ready, and returns its value.
func (s *Shared[T]) Await(ctx context.Context, index int, ready func(T) bool) (value T, err error) {
	if _, err := s.checkAtomic(ctx, fabric.Load, s.team.rank, index); err != nil {
		return value, s.team.explain("Await", err)
	}
	word, err := s.segment.Await(ctx, s.bytes(index), s.bytes(1), func(word uint64) bool { return ready(fromWord[T](word)) })
	return fromWord[T](word), s.team.explain("Await", err)
}

func (s *Shared[T]) update(ctx context.Context, call string, op fabric.AtomicOp, rank, index int, value, compare T) (old T, err error) {
	if op, err = s.checkAtomic(ctx, op, rank, index); err != nil {
		return old, s.team.explain(call, err)
	}
	word, err := s.segment.Atomic(ctx, s.team.members[rank],
		fabric.Atomic{Op: op, Width: s.bytes(1), Offset: s.bytes(index), Value: toWord(value), Compare: toWord(compare)})
	return fromWord[T](word), s.team.explain(call, err)
}

// checkAtomic returns the form of an operation for T, or what is wrong with it.
func (s *Shared[T]) checkAtomic(ctx context.Context, op fabric.AtomicOp, rank, index int) (fabric.AtomicOp, error) {
	elem := reflect.TypeFor[T]()
	kind := elem.Kind()
	isFloat := kind == reflect.Float32 || kind == reflect.Float64
	switch {
	case kind > reflect.Float64 || s.bytes(1) < 4:
		return op, fmt.Errorf("%v is not an integer or a float of 4 or 8 bytes", elem)
	case isFloat && (op == fabric.And || op == fabric.Or || op == fabric.Xor):
		return op, fmt.Errorf("%v is not an integer", elem)
	case isFloat && op == fabric.Add:
		op = fabric.AddFloat
	}
	return op, s.check(ctx, rank, index, 1)
}

// toWord and fromWord are for types of 4 or 8 bytes.

func toWord[T any](x T) uint64 {
	if unsafe.Sizeof(x) == 4 {
		return uint64(*(*uint32)(unsafe.Pointer(&x)))
	}
	return *(*uint64)(unsafe.Pointer(&x))
}

func fromWord[T any](word uint64) (x T) {
	if unsafe.Sizeof(x) == 4 {
		*(*uint32)(unsafe.Pointer(&x)) = uint32(word)
	} else {
		*(*uint64)(unsafe.Pointer(&x)) = word
	}
	return x
}
