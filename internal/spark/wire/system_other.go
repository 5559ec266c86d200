//go:build !unix

package wire

import (
	"errors"
	"os"
)

// Inherited returns a connection that fails: the source starts workers only on Unix.
func Inherited() *Conn { return NewConn((*os.File)(nil), (*os.File)(nil)) }

func mapFile(*os.File, int) ([]byte, error) { return nil, errors.ErrUnsupported }

func (r *Region) unmap() error { return nil }
