package topology

import "io/fs"

// MemoryLimit returns the container's tightest limit on memory, or 0, and the control
// group that has it. Processes in one group share it.
func MemoryLimit() (bytes uint64, group string) { return memoryLimit(root) }

func memoryLimit(system fs.FS) (bytes uint64, group string) {
	for _, dir := range groups(system, "memory") {
		for _, file := range []string{"/memory.max", "/memory.limit_in_bytes"} {
			if limit := number(readText(system, dir+file)); limit > 0 && (bytes == 0 || limit <= bytes) {
				bytes, group = limit, dir
			}
		}
	}
	return bytes, group
}
