//go:build linux || darwin || freebsd || netbsd || openbsd

package trace

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// taken locks a file, unless another process has.
func taken(f *os.File) bool {
	return errors.Is(unix.Flock(int(f.Fd()), unix.LOCK_EX|unix.LOCK_NB), unix.EWOULDBLOCK)
}
