// Package memory gives the hand-written programs slices in the same kind of memory that
// arrays have, so that a comparison is not one of page sizes.
package memory

import (
	"context"
	"unsafe"

	"github.com/volley-hpc/volley/internal/place"
	"github.com/volley-hpc/volley/internal/region"
)

var stores []*place.Store // which must outlive their slices

// Make is the built-in make, for memory that is never freed.
func Make[T float32 | float64](n int) []T {
	size := int64(n) * int64(unsafe.Sizeof(T(0)))
	s := place.NewStore(size+1, place.Layout{})
	stores = append(stores, s)
	_, _ = s.Host(context.Background(), region.Set{{End: 1}}, nil) // a sparse start keeps it out of the heap; an error recurs
	bytes, err := s.Host(context.Background(), nil, region.Set{{End: size + 1}})
	if err != nil {
		panic(err)
	}
	return unsafe.Slice((*T)(unsafe.Pointer(&bytes[0])), n)
}
