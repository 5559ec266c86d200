//go:build unix && !linux

package local

import "syscall"

// Here a rank learns of its parent's death only from the pipe.
func dieWithParent(*syscall.SysProcAttr) {}
