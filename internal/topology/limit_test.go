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
