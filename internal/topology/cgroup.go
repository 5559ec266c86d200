package topology

import (
	"io/fs"
	"math"
	"path"
	"slices"
	"strconv"
	"strings"
)

// A Quota is a container's limit on CPU time.
type Quota struct {
	CPUs  float64 // 0 for no limit
	Group string  // the control group that has it; ranks in one group share it
}

// groups lists the directories of the control groups that may limit a controller, innermost first.
func groups(system fs.FS, controller string) []string {
	var dirs []string
	for line := range strings.Lines(readText(system, "proc/self/cgroup")) {
		parts := strings.SplitN(strings.TrimSpace(line), ":", 3)
		if len(parts) < 3 || parts[1] != "" && !slices.Contains(strings.Split(parts[1], ","), controller) {
			continue
		}
		// A container may have its own group mounted as the root, so that the inner ones are missing.
		for group := path.Clean("/" + parts[2]); ; group = path.Dir(group) {
			dirs = append(dirs, path.Join("sys/fs/cgroup", parts[1], group))
			if group == "/" {
				break
			}
		}
	}
	return dirs
}

// readQuota returns the tightest limit, under either version of control groups.
func readQuota(system fs.FS) (tightest Quota) {
	for _, dir := range groups(system, "cpu") {
		quotaText, periodText, v2 := strings.Cut(readText(system, dir+"/cpu.max"), " ")
		if !v2 {
			quotaText, periodText = readText(system, dir+"/cpu.cfs_quota_us"), readText(system, dir+"/cpu.cfs_period_us")
		}
		quota, period := number(quotaText), number(periodText)
		if quota == 0 || period == 0 {
			continue
		}
		if cpus := float64(quota) / float64(period); tightest.CPUs == 0 || cpus <= tightest.CPUs {
			tightest = Quota{cpus, dir}
		}
	}
	return tightest
}

// number returns 0 for "max", -1 and whatever else is no limit.
func number(text string) uint64 {
	n, _ := strconv.ParseUint(text, 10, 64)
	return n
}

// FreeMemory returns how many more bytes the host and the container can give this process.
func FreeMemory() (bytes uint64, known bool) { return freeMemory(root) }

func freeMemory(system fs.FS) (uint64, bool) {
	free := uint64(math.MaxUint64)
	if available := field(system, "proc/meminfo", "MemAvailable:"); available != "" {
		free = (number(available) + number(field(system, "proc/meminfo", "SwapFree:"))) << 10
	}
	for _, dir := range groups(system, "memory") {
		for _, v := range [...]struct{ limit, usage, prefix string }{
			{"/memory.max", "/memory.current", ""},
			{"/memory.limit_in_bytes", "/memory.usage_in_bytes", "total_"},
		} {
			if limit := number(readText(system, dir+v.limit)); limit > 0 {
				stat := dir + "/memory.stat"
				cache := number(field(system, stat, v.prefix+"active_file")) + number(field(system, stat, v.prefix+"inactive_file"))
				used := number(readText(system, dir+v.usage))
				free = min(free, limit-min(limit, used-min(used, cache)))
			}
		}
	}
	return free, free != math.MaxUint64
}
