//go:build linux || darwin || freebsd

package place

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

const canMap = true

// reserve returns address space that reads as zeros and counts against no limit on memory.
func reserve(size int) ([]byte, error) {
	start, err := unix.MmapPtr(-1, 0, nil, uintptr(size), unix.PROT_READ, unix.MAP_PRIVATE|unix.MAP_ANON)
	if err != nil {
		return nil, err
	}
	return unsafe.Slice((*byte)(start), size), nil
}

func commit(pages []byte) error {
	preferHugePages(pages)
	return unix.Mprotect(pages, unix.PROT_READ|unix.PROT_WRITE)
}

func decommit(pages []byte) error {
	_, err := unix.MmapPtr(-1, 0, unsafe.Pointer(&pages[0]), uintptr(len(pages)), unix.PROT_READ, unix.MAP_PRIVATE|unix.MAP_ANON|unix.MAP_FIXED)
	return err
}

func unmap(pages []byte) {
	_ = unix.MunmapPtr(unsafe.Pointer(&pages[0]), uintptr(len(pages))) // it fails only for what is not a mapping
}
