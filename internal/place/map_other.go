//go:build !(linux || darwin || freebsd)

package place

import "errors"

// canMap is false where every store is in the Go heap.
const canMap = false

func reserve(int) ([]byte, error) { return nil, errors.ErrUnsupported }
func commit([]byte) error         { return errors.ErrUnsupported }
func decommit([]byte) error       { return errors.ErrUnsupported }
func unmap([]byte)                {}
