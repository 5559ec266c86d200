package crew

import (
	"fmt"
	"hash/fnv"
	"math"
	"os"
	"time"

	"golang.org/x/sys/unix"

	"github.com/volley-hpc/volley/internal/topology"
)

func processorTime() (time.Duration, bool) {
	var t unix.Timespec
	err := unix.ClockGettime(unix.CLOCK_PROCESS_CPUTIME_ID, &t)
	return time.Duration(t.Nano()), err == nil
}

// forArrays leaves some of a limit to the heap and to messages.
func forArrays(bytes int64) int64 { return max(bytes-min(bytes/8, 1<<30), 1) }

func systemLimits() (l limits) {
	var info unix.Sysinfo_t
	if unix.Sysinfo(&info) == nil {
		l.host = forArrays(int64(uint64(info.Totalram)+uint64(info.Totalswap)) * int64(info.Unit)) //nolint:unconvert // they have 32 bits on some systems
	}
	var data unix.Rlimit
	if unix.Getrlimit(unix.RLIMIT_DATA, &data) == nil && data.Cur < math.MaxInt64 {
		l.process = forArrays(int64(data.Cur) - dataSize())
	}
	if bytes, folder := topology.MemoryLimit(); bytes > 0 && bytes < math.MaxInt64 {
		id := fnv.New64a()
		id.Write([]byte(folder))
		l.container, l.containerID = forArrays(int64(bytes)), id.Sum64()|1
	}
	return l
}

// dataSize returns the memory that already counts against RLIMIT_DATA.
func dataSize() (bytes int64) {
	var ignored int64
	text, _ := os.ReadFile("/proc/self/statm")
	_, _ = fmt.Sscan(string(text), &ignored, &ignored, &ignored, &ignored, &ignored, &bytes) // without /proc it stays 0
	return bytes * int64(os.Getpagesize())
}
