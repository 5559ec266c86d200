package cpu

import (
	"os"
	"runtime"
	"testing"
	"time"
	"unsafe"

	"github.com/volley-hpc/volley/driver"
	"github.com/volley-hpc/volley/internal/abi"
)

// The tests use more threads than most machines have cores, to vary the schedule.
const mostThreads = 7

func TestMain(m *testing.M) {
	runtime.GOMAXPROCS(mostThreads)
	os.Exit(m.Run())
}

// hangGuard is far longer than anything that a test waits for.
const hangGuard = time.Minute

// block is the argument block of every fake kernel.
type block struct{ counts []uint32 }

type blocks struct{}

func (blocks) Clone(p unsafe.Pointer) unsafe.Pointer { return unsafe.Pointer(new(*(*block)(p))) }
func (blocks) Release(unsafe.Pointer)                {}

// costly makes a small range worth sharing.
var costly = abi.Traits{GangX: 1, GangY: 1, Cost: 1e9}

// fake returns a launch of a kernel whose vector entry is a Go function.
func fake(size [3]int, traits abi.Traits, run driver.EntryFunc) *driver.Launch {
	k := &driver.Kernel{Blocks: blocks{}, Sites: []driver.Site{{File: "k.go", Line: 7, Format: "bad %d", Operands: 1}}}
	k.Entries[driver.AVX2] = &driver.Entry{Run: run, Traits: traits}
	return &driver.Launch{Kernel: k, Size: size, Args: unsafe.Pointer(new(block))}
}

func on(threads int) Device { return Device{ISA: driver.AVX2, MaxThreads: threads} }

// eachItem makes an entry that visits items until one returns a status other than Done.
func eachItem(visit func(task *abi.Task, args *block, x, y int) abi.Status) driver.EntryFunc {
	return func(task *abi.Task, args unsafe.Pointer) abi.Status {
		for y := task.Y0; y < task.Y1; y++ {
			for x := task.X0; x < task.X1; x++ {
				if status := visit(task, (*block)(args), x, y); status != abi.Done {
					task.FaultX, task.FaultY = x, y
					return status
				}
			}
		}
		return abi.Done
	}
}

func rank(task *abi.Task, x, y int) int {
	return x - task.Origin[0] + task.Size[0]*(y-task.Origin[1]+task.Size[1]*(task.Z-task.Origin[2]))
}

// pauseUntil is a loop in an item, which pauses as assembly does.
func pauseUntil(t *testing.T, task *abi.Task, ready func() bool) abi.Status {
	for start := time.Now(); !ready(); {
		if Pause(task) {
			return abi.Stopped
		}
		if time.Since(start) > hangGuard {
			t.Error("an item waited in vain")
			break
		}
	}
	return abi.Done
}

func never() bool { return false }
