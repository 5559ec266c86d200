//go:build unix

package wire

import (
	"os"
	"syscall"
)

// The descriptors of the pipes.
const fromSource, toSource = 3, 4

// Inherited returns the connection that a worker is started with, and hides it from children.
func Inherited() *Conn {
	syscall.CloseOnExec(fromSource)
	syscall.CloseOnExec(toSource)
	return NewConn(os.NewFile(fromSource, "from Spark"), os.NewFile(toSource, "to Spark"))
}

func mapFile(file *os.File, size int) ([]byte, error) {
	return syscall.Mmap(int(file.Fd()), 0, size, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_SHARED)
}

func (r *Region) unmap() error {
	mapped := r.mapped
	if r.mapped = nil; mapped == nil {
		return nil
	}
	return syscall.Munmap(mapped)
}
