//go:build !linux

package npyfile

import (
	"errors"
	"os"
)

func createNameless(string) (f *os.File, name string) { return nil, "" }

func link(_, _ string) error { return errors.ErrUnsupported }
