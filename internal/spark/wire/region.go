package wire

import (
	"errors"
	"fmt"
	"os"
)

// A Region is a file that is mapped as far as it is needed.
type Region struct {
	file   *os.File
	mapped []byte
}

// NewRegion maps a file, and will close it.
func NewRegion(file *os.File) *Region { return &Region{file: file} }

// Take opens a file and unlinks it, so that it goes when its users do, however they end.
func Take(path string) (*Region, error) {
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return nil, err
	}
	return NewRegion(file), os.Remove(path)
}

// Bytes returns the first size bytes. Slices that it returned before are no longer valid.
func (r *Region) Bytes(size int) ([]byte, error) {
	if size > len(r.mapped) {
		if err := r.grow(size + size/4); err != nil {
			return nil, fmt.Errorf("mapping %d bytes of %s: %w", size, r.file.Name(), err)
		}
	}
	return r.mapped[:size], nil
}

func (r *Region) grow(size int) error {
	info, err := r.file.Stat()
	if err == nil && info.Size() < int64(size) {
		err = r.file.Truncate(int64(size))
	}
	if err == nil {
		err = r.unmap()
	}
	if err == nil {
		r.mapped, err = mapFile(r.file, size)
	}
	return err
}

// Close releases a region, which may be nil.
func (r *Region) Close() error {
	if r == nil {
		return nil
	}
	return errors.Join(r.unmap(), r.file.Close())
}
