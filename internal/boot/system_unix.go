//go:build unix

package boot

import (
	"fmt"
	"io/fs"
	"os"
	"strconv"
	"syscall"
)

// inherit opens the descriptor that a variable names, and keeps it from this process's children.
func inherit(variable string, kind fs.FileMode) (*os.File, error) {
	fd, err := strconv.Atoi(getenv(variable))
	var stat syscall.Stat_t
	want := map[fs.FileMode]uint32{fs.ModeSocket: syscall.S_IFSOCK, fs.ModeNamedPipe: syscall.S_IFIFO}[kind]
	if err != nil || syscall.Fstat(fd, &stat) != nil || uint32(stat.Mode)&syscall.S_IFMT != want { //nolint:unconvert // Mode is narrower on macOS
		return nil, fmt.Errorf("%s is %q, but no such descriptor came from the launcher; a wrapper may have closed it", variable, getenv(variable))
	}
	syscall.CloseOnExec(fd)
	return os.NewFile(uintptr(fd), variable), nil
}

// openPrivate opens a plain file that belongs to this user, and is closed to all others.
func openPrivate(path string) (*os.File, error) {
	f, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NOFOLLOW|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	info, err := f.Stat()
	if err == nil && (!info.Mode().IsRegular() || info.Mode().Perm()&0o077 != 0 || int(info.Sys().(*syscall.Stat_t).Uid) != os.Getuid()) {
		err = fmt.Errorf("%s is not a private file of this user's", path)
	}
	if err != nil {
		_ = f.Close()
		return nil, err
	}
	return f, nil
}
