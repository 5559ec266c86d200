package fabric

import (
	"math"
	"sync/atomic"
	"unsafe"
)

// An AtomicOp is an indivisible update of an aligned word.
type AtomicOp uint8

// The atomic operations.
const (
	Load AtomicOp = iota
	Swap
	Add
	AddFloat
	And
	Or
	Xor
	CompareAndSwap
)

// An Atomic is an operation on the word of Width bytes, 4 or 8, at Offset.
type Atomic struct {
	Op             AtomicOp
	Width, Offset  int
	Value, Compare uint64
}

func (a Atomic) valid() bool {
	return a.Op <= CompareAndSwap && (a.Width == 4 || a.Width == 8) && a.Offset%a.Width == 0
}

// apply returns the word's earlier value.
func (a Atomic) apply(memory []byte) uint64 {
	orderForRaceDetector()
	defer orderForRaceDetector()
	address := unsafe.Pointer(&memory[a.Offset])
	if a.Width == 4 {
		return uint64(update(a, (*atomic.Uint32)(address)))
	}
	return update(a, (*atomic.Uint64)(address))
}

type atomicWord[T uint32 | uint64] interface {
	Load() T
	Add(T) T
	Swap(T) T
	CompareAndSwap(old, new T) bool
}

func update[T uint32 | uint64](a Atomic, w atomicWord[T]) T {
	value := T(a.Value)
	switch a.Op {
	case Load:
		return w.Load()
	case Swap:
		return w.Swap(value)
	case Add:
		return w.Add(value) - value
	}
	for {
		old := w.Load()
		if a.Op == CompareAndSwap && old != T(a.Compare) || w.CompareAndSwap(old, T(a.combine(uint64(old)))) {
			return old
		}
	}
}

func (a Atomic) combine(old uint64) uint64 {
	switch {
	case a.Op == And:
		return old & a.Value
	case a.Op == Or:
		return old | a.Value
	case a.Op == Xor:
		return old ^ a.Value
	case a.Op == AddFloat && a.Width == 4:
		return uint64(math.Float32bits(math.Float32frombits(uint32(old)) + math.Float32frombits(uint32(a.Value))))
	case a.Op == AddFloat:
		return math.Float64bits(math.Float64frombits(old) + math.Float64frombits(a.Value))
	}
	return a.Value
}
