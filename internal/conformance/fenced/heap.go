//go:build !linux && !darwin

package fenced

import "errors"

// Enforced reports whether pages can be made unreadable and read-only.
const Enforced = false

func newRegion(size, _ int) (*Region, error) {
	bytes := make([]byte, size)
	return &Region{bytes, bytes}, nil
}

// Freeze makes the pages of r.Bytes[from:to] read-only.
func (r *Region) Freeze(from, to int) error { return errors.ErrUnsupported }

// Free leaves the region to the garbage collector.
func (r *Region) Free() { *r = Region{} }
