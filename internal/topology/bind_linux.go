package topology

import (
	"errors"
	"math/bits"
	"os"
	"slices"
	"strconv"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Bind confines every thread of the process to the share's CPUs. Linux puts a page in the region
// of the thread that first touches it, so that binds new memory too; what the process has already is moved.
func (s Share) Bind() error {
	if s.CPUs == nil {
		return nil
	}
	mask := bitMask(s.CPUs)
	// A thread that starts meanwhile may inherit the old mask, so go round until none is new.
	bound := map[int]bool{}
	for before := -1; len(bound) > before; {
		before = len(bound)
		threads, err := os.ReadDir("/proc/self/task")
		if err != nil {
			return err
		}
		for _, thread := range threads {
			id, err := strconv.Atoi(thread.Name())
			if err != nil || bound[id] {
				continue
			}
			bound[id] = true
			_, _, errno := unix.Syscall(unix.SYS_SCHED_SETAFFINITY, uintptr(id), uintptr(len(mask)*bits.UintSize/8), uintptr(unsafe.Pointer(&mask[0])))
			if errno != 0 && !errors.Is(errno, unix.ESRCH) {
				return os.NewSyscallError("sched_setaffinity", errno)
			}
		}
	}
	if s.Region >= 0 {
		migrate(s.Region)
	}
	return nil
}

func bitMask(ids []int) []uint {
	mask := make([]uint, slices.Max(ids)/bits.UintSize+1)
	for _, id := range ids {
		mask[id/bits.UintSize] |= 1 << (id % bits.UintSize)
	}
	return mask
}

// migrate moves the process's pages to a region, unless the launcher has set a policy or the system forbids it.
func migrate(region int) {
	nodes := readList(root, systemDevices+"node/has_memory")
	var policy int32
	_, _, errno := unix.Syscall6(unix.SYS_GET_MEMPOLICY, uintptr(unsafe.Pointer(&policy)), 0, 0, 0, 0, 0)
	if errno != 0 || policy != unix.MPOL_DEFAULT || len(nodes) < 2 || !slices.Contains(nodes, region) {
		return
	}
	from := bitMask(nodes)
	to := make([]uint, len(from))
	copy(to, bitMask([]int{region}))
	_, _, _ = unix.Syscall6(unix.SYS_MIGRATE_PAGES, 0, uintptr(len(from)*bits.UintSize+1), uintptr(unsafe.Pointer(&from[0])), uintptr(unsafe.Pointer(&to[0])), 0, 0)
}
