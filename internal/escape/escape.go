// Package escape corrects the compiler's escape analysis, which must assume the
// worst of a call through a function value or an interface.
package escape

import "unsafe"

// Hide returns p without letting what it points to escape. The result is a real
// pointer, which follows a moving stack. It must not be stored in the heap or
// outlive the caller's frame.
//
// Checking the conversion would call the runtime, and so could move the stack.
//
//go:nocheckptr
func Hide[T any](p *T) *T {
	// Only the address of p passes through an integer, and it is used at once. If p
	// itself did, the compiler could keep the integer across a move of the stack.
	address := uintptr(unsafe.Pointer(&p))
	return **(***T)(unsafe.Pointer(&address))
}

// Never is false, but the compiler does not know it. Code that it guards counts
// for escape analysis without running.
var Never bool

// Sink is a place in the heap. It stays nil.
var Sink any

// Contents forces whatever *p points to onto the heap, but not *p itself.
func Contents[T any](p *T) {
	if Never {
		Sink = *p
	}
}
