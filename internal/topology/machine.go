// Package topology finds the CPUs and memory that a process may use, and divides a host's among its ranks.
package topology

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"runtime"
	"slices"
	"strconv"
	"strings"
)

// A CPU is a hardware thread.
type CPU struct {
	ID     int
	Core   int // the lowest ID on its core
	Region int // its NUMA node
}

// A Machine is a host as one process may use it.
type Machine struct {
	CPUs   []CPU // those in its affinity mask
	Online int   // how many the host has
	Quota  Quota
}

var root = os.DirFS("/")

// Detect returns this process's machine. Where the system does not tell, that is one region.
func Detect() Machine {
	m, err := Read(root)
	if err != nil {
		m = Machine{Online: runtime.NumCPU()}
		for id := range m.Online {
			m.CPUs = append(m.CPUs, CPU{ID: id, Core: id})
		}
	}
	return m
}

const systemDevices = "sys/devices/system/"

// Read finds a process's machine in Linux's /proc and /sys. Only its affinity mask need be there.
func Read(system fs.FS) (Machine, error) {
	allowed, err := ParseList(field(system, "proc/self/status", "Cpus_allowed_list:"))
	if err != nil || len(allowed) == 0 {
		return Machine{}, fmt.Errorf("/proc/self/status has no list of allowed CPUs")
	}
	online := readList(system, systemDevices+"cpu/online")
	if len(online) == 0 {
		online = allowed
	}
	m := Machine{Online: len(online), Quota: readQuota(system)}
	regions := readRegions(system)
	for _, id := range allowed {
		if _, ok := slices.BinarySearch(online, id); !ok {
			continue
		}
		siblings := readList(system, fmt.Sprintf("%scpu/cpu%d/topology/thread_siblings_list", systemDevices, id))
		m.CPUs = append(m.CPUs, CPU{id, slices.Min(append(siblings, id)), regions[id]})
	}
	if len(m.CPUs) == 0 {
		return Machine{}, fmt.Errorf("none of the allowed CPUs is online")
	}
	return m, nil
}

// readRegions maps each CPU to its node.
func readRegions(system fs.FS) map[int]int {
	regions := map[int]int{}
	lists, _ := fs.Glob(system, systemDevices+"node/node*/cpulist") // the pattern is valid
	for _, list := range lists {
		node, err := strconv.Atoi(strings.TrimPrefix(path.Base(path.Dir(list)), "node"))
		if err != nil {
			continue
		}
		for _, id := range readList(system, list) {
			regions[id] = node
		}
	}
	return regions
}

// readText returns nothing for a file that cannot be read: every one is optional.
func readText(system fs.FS, name string) string {
	b, _ := fs.ReadFile(system, name)
	return strings.TrimSpace(string(b))
}

func readList(system fs.FS, name string) []int {
	list, _ := ParseList(readText(system, name))
	return list
}

// field returns the word after a line's first.
func field(system fs.FS, name, first string) string {
	for line := range strings.Lines(readText(system, name)) {
		if words := strings.Fields(line); len(words) > 1 && words[0] == first {
			return words[1]
		}
	}
	return ""
}

// maxCPUs is well above the most that Linux supports.
const maxCPUs = 1 << 16

// ParseList reads a rising list such as "0-3,8".
func ParseList(text string) ([]int, error) {
	var ids []int
	for item := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == ',' }) {
		from, to, isRange := strings.Cut(item, "-")
		if !isRange {
			to = from
		}
		first, err1 := strconv.Atoi(from)
		last, err2 := strconv.Atoi(to)
		if err1 != nil || err2 != nil || first > last || last >= maxCPUs || len(ids) > 0 && first <= ids[len(ids)-1] {
			return nil, fmt.Errorf("%q is not a list of CPUs", text)
		}
		for id := first; id <= last; id++ {
			ids = append(ids, id)
		}
	}
	return ids, nil
}
