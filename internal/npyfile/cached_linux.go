package npyfile

import (
	"math/bits"
	"os"
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"
)

// readCached reads the start of a long dst, as far as the system has it in memory, and returns the count.
//
// That is mere copying, so the scheduler is not told. It would take the call for a blocked one, hand the
// processor to another thread, and keep its monitor awake, which costs a rank with one core several percent.
func readCached(f *os.File, dst []byte, offset int64) (done int) {
	const least, most = 64 << 10, 2 << 20
	for bits.UintSize == 64 && len(dst)-done >= least {
		piece := unix.Iovec{Base: &dst[done]}
		piece.SetLen(min(len(dst)-done, most))
		n, _, errno := unix.RawSyscall6(unix.SYS_PREADV2, f.Fd(), uintptr(unsafe.Pointer(&piece)), 1, uintptr(offset)+uintptr(done), 0, unix.RWF_NOWAIT)
		if errno != 0 || n == 0 { // an ordinary read waits, or meets the error
			break
		}
		done += int(n)
		runtime.Gosched()
	}
	return done
}
