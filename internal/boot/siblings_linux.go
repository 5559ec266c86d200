package boot

import (
	"os"

	"golang.org/x/sys/unix"
)

// trustSiblings lets the launcher's other children copy to and from this process where Yama
// would forbid it, as on Ubuntu. Without that, long messages are copied twice.
func trustSiblings() {
	if parent := os.Getppid(); parent > 1 {
		_ = unix.Prctl(unix.PR_SET_PTRACER, uintptr(parent), 0, 0, 0) // it fails where there is no Yama
	}
}
