// Package vatomic has the atomic operations that sync/atomic lacks. They work in
// plain Go, and in kernels on the elements of slices and of local memory.
//
// As for sync/atomic, a 64-bit value must be 64-bit aligned on 32-bit machines.
package vatomic

import (
	"sync/atomic"
	"unsafe"
)

// Number is the integers and floats of 32 and 64 bits.
type Number interface {
	~int | ~int32 | ~int64 | ~uint | ~uint32 | ~uint64 | ~uintptr | ~float32 | ~float64
}

// Add adds delta to *addr and returns the new value.
func Add[T Number](addr *T, delta T) (sum T) {
	return update(addr, func(old T) T { return old + delta }) + delta
}

// Min stores min(*addr, v) and returns the old value. A NaN wins.
func Min[T Number](addr *T, v T) (old T) {
	return update(addr, func(old T) T { return min(old, v) })
}

// Max stores max(*addr, v) and returns the old value. A NaN wins.
func Max[T Number](addr *T, v T) (old T) {
	return update(addr, func(old T) T { return max(old, v) })
}

func update[T Number](addr *T, change func(T) T) (old T) {
	if unsafe.Sizeof(old) == 4 {
		return updateBits(addr, change, atomic.LoadUint32, atomic.CompareAndSwapUint32)
	}
	return updateBits(addr, change, atomic.LoadUint64, atomic.CompareAndSwapUint64)
}

// updateBits works on a T as the unsigned integer of its size, by which a NaN equals itself.
func updateBits[T Number, B uint32 | uint64](addr *T, change func(T) T, load func(*B) B, swap func(*B, B, B) bool) T {
	word := (*B)(unsafe.Pointer(addr))
	for {
		bits := load(word)
		old := *(*T)(unsafe.Pointer(&bits))
		changed := change(old)
		if swap(word, bits, *(*B)(unsafe.Pointer(&changed))) {
			return old
		}
	}
}
