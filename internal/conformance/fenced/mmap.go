//go:build linux || darwin

package fenced

import (
	"errors"
	"fmt"

	"golang.org/x/sys/unix"
)

// Enforced reports whether pages can be made unreadable and read-only.
const Enforced = true

func newRegion(size, page int) (*Region, error) {
	mapping, err := unix.Mmap(-1, 0, size+2*page, unix.PROT_NONE, unix.MAP_ANON|unix.MAP_PRIVATE|unix.MAP_NORESERVE)
	if err != nil {
		return nil, fmt.Errorf("mapping %d bytes: %w", size, err)
	}
	bytes := mapping[page : page+size : page+size]
	if err := unix.Mprotect(bytes, unix.PROT_READ|unix.PROT_WRITE); err != nil {
		return nil, errors.Join(fmt.Errorf("opening %d bytes: %w", size, err), unix.Munmap(mapping))
	}
	return &Region{bytes, mapping}, nil
}

// Freeze makes the pages of r.Bytes[from:to] read-only.
func (r *Region) Freeze(from, to int) error { return unix.Mprotect(r.Bytes[from:to], unix.PROT_READ) }

// Free unmaps the region. It panics if called twice.
func (r *Region) Free() {
	if err := unix.Munmap(r.mapping); err != nil {
		panic(err)
	}
}
