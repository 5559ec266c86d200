// Package fenced gives tests memory between unreadable pages, where an access
// outside a slice ends the process. On systems without mmap the pages are missing.
package fenced

import (
	"os"
	"unsafe"
)

// A Region is whole pages of zeros, which take memory only where they are used.
type Region struct {
	Bytes   []byte
	mapping []byte
}

// New returns a region of at least size bytes.
func New(size int) (*Region, error) {
	page := os.Getpagesize()
	return newRegion(max(1, (size+page-1)/page)*page, page)
}

// Slice returns n elements at the start or at the end of r. T holds no pointers.
func Slice[T any](r *Region, n int, atEnd bool) []T {
	var element T
	size := n * int(unsafe.Sizeof(element))
	bytes := r.Bytes[:size]
	if atEnd {
		bytes = r.Bytes[len(r.Bytes)-size:]
	}
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(bytes))), n)
}
