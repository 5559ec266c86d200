package topology

import (
	"testing"
	"testing/fstest"
)

func TestTheTightestMemoryLimitCounts(t *testing.T) {
	bytes, group := memoryLimit(fstest.MapFS{
		"proc/self/cgroup":                       {Data: []byte("0::/job/step/task\n")},
		"sys/fs/cgroup/job/memory.max":           {Data: []byte("9000\n")},
		"sys/fs/cgroup/job/step/memory.max":      {Data: []byte("4000\n")},
		"sys/fs/cgroup/job/step/task/memory.max": {Data: []byte("max\n")},
	})
	if bytes != 4000 || group != "sys/fs/cgroup/job/step" {
		t.Errorf("got %d in %s", bytes, group)
	}
}

func TestCachesAreSharedOut(t *testing.T) {
	const cache = "sys/devices/system/cpu/cpu0/cache/index"
	if got := cachePerCore(fstest.MapFS{
		cache + "2/size": {Data: []byte("1024K\n")}, cache + "2/shared_cpu_map": {Data: []byte("00000000,00000001\n")},
		cache + "3/size": {Data: []byte("32768K\n")}, cache + "3/shared_cpu_map": {Data: []byte("0000000f,0000000f\n")},
	}); got != 4<<20 {
		t.Errorf("got %d bytes", got)
	}
}
