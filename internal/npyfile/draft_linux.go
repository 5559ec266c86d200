package npyfile

import (
	"fmt"
	"os"

	"golang.org/x/sys/unix"
)

// createNameless returns nil if the file system cannot make such a file, or if /proc is missing.
func createNameless(folder string) (f *os.File, name string) {
	f, err := os.OpenFile(folder, os.O_RDWR|unix.O_TMPFILE, 0o666)
	if err != nil {
		return nil, ""
	}
	self, _ := os.Readlink("/proc/self") // its number as this /proc knows it
	name = fmt.Sprintf("/proc/%s/fd/%d", self, f.Fd())
	if _, err := os.Stat(name); err != nil {
		_ = f.Close() // it is empty
		return nil, ""
	}
	return f, name
}

func link(nameless, name string) error {
	if err := unix.Linkat(unix.AT_FDCWD, nameless, unix.AT_FDCWD, name, unix.AT_SYMLINK_FOLLOW); err != nil {
		return &os.PathError{Op: "link", Path: name, Err: err}
	}
	return nil
}
