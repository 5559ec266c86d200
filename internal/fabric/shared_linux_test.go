package fabric

import (
	"bytes"
	"os"
	"testing"
)

func countMappings(t *testing.T) int {
	maps, err := os.ReadFile("/proc/self/maps")
	must(t, err)
	return bytes.Count(maps, []byte("\n"))
}

func TestRetiredMemoryDoesNotUseUpMappings(t *testing.T) {
	const rounds = 40
	for _, size := range []int{100, hugePage, hugePage + 100} {
		before := countMappings(t)
		for range rounds {
			memory, file, err := newShared(size)
			must(t, err)
			view, err := mapShared(file, size)
			must(t, err)
			unmap(view)
			closeFiles(file)
			must(t, retire(memory))
		}
		if grown := countMappings(t) - before; grown > rounds/2 {
			t.Errorf("%d allocations of %d bytes left %d mappings", rounds, size, grown)
		}
	}
}
