package topology

import (
	"fmt"
	"maps"
	"os"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

// A layout is how a machine numbers its CPUs. The files of /sys are built from it.
type layout struct {
	cpus  int
	nodes []string
	core  func(cpu int) int
}

func ranges(format string, count int, bounds func(i int) []any) (lists []string) {
	for i := range count {
		lists = append(lists, fmt.Sprintf(format, bounds(i)...))
	}
	return lists
}

var (
	// The numbering of these four is that of real machines, as lscpu printed it for the tests of util-linux.
	twoEPYC7451  = layout{96, ranges("%d-%d,%d-%d", 8, func(i int) []any { return []any{6 * i, 6*i + 5, 48 + 6*i, 53 + 6*i} }), func(c int) int { return c % 48 }}
	milkVPioneer = layout{64, []string{"0-7,16-23", "8-15,24-31", "32-39,48-55", "40-47,56-63"}, func(c int) int { return c }}
	power7       = layout{64, []string{"0-63", ""}, func(c int) int { return c / 4 }}
	// Its odd CPUs are in no node.
	fourXeonX7550 = layout{64, []string{strings.Join(ranges("%d", 32, func(i int) []any { return []any{2 * i} }), ",")}, func(c int) int { return c % 32 }}

	// These two are constructed: a Xeon Phi with four nodes of cores and four of memory alone, and sockets whose CPUs alternate.
	xeonPhi = layout{256, append(ranges("%d-%d,%d-%d,%d-%d,%d-%d", 4, func(i int) []any {
		return []any{16 * i, 16*i + 15, 16*i + 64, 16*i + 79, 16*i + 128, 16*i + 143, 16*i + 192, 16*i + 207}
	}), "", "", "", ""), func(c int) int { return c % 64 }}
	alternating = layout{8, []string{"0,2,4,6", "1,3,5,7"}, func(c int) int { return c % 4 }}
)

func system(files map[string]string) fstest.MapFS {
	fs := fstest.MapFS{}
	for name, text := range files {
		fs[name] = &fstest.MapFile{Data: []byte(text + "\n")}
	}
	return fs
}

func (l layout) read(t *testing.T, allowed string, more map[string]string) Machine {
	files := map[string]string{
		"proc/self/status":           "Name:\tx\nCpus_allowed:\tff\nCpus_allowed_list:\t" + allowed,
		systemDevices + "cpu/online": fmt.Sprint("0-", l.cpus-1),
	}
	for node, list := range l.nodes {
		files[fmt.Sprintf("%snode/node%d/cpulist", systemDevices, node)] = list
	}
	siblings := map[int][]string{}
	for cpu := range l.cpus {
		siblings[l.core(cpu)] = append(siblings[l.core(cpu)], fmt.Sprint(cpu))
	}
	for cpu := range l.cpus {
		files[fmt.Sprintf("%scpu/cpu%d/topology/thread_siblings_list", systemDevices, cpu)] = strings.Join(siblings[l.core(cpu)], ",")
	}
	maps.Copy(files, more)
	m, err := Read(system(files))
	if err != nil {
		t.Fatal(err)
	}
	return m
}

// everything is wider than any machine here, as the mask of an unbound process may be.
const everything = "0-1023"

func list(text string) []int {
	ids, _ := ParseList(text)
	return ids
}

func TestSharesOfKnownMachines(t *testing.T) {
	for name, c := range map[string]struct {
		layout      layout
		allowed     string
		ranks, rank int
		want        Share
	}{
		"a rank for each socket":     {twoEPYC7451, everything, 2, 1, Share{list("24-47,72-95"), -1, 48}},
		"a rank for each region":     {twoEPYC7451, everything, 8, 3, Share{list("18-23,66-71"), 3, 12}},
		"a rank for each core":       {twoEPYC7451, everything, 48, 7, Share{list("7,55"), 1, 2}},
		"too many ranks":             {twoEPYC7451, everything, 192, 191, Share{list("42-47,90-95"), 7, 1}},
		"within the launcher's mask": {twoEPYC7451, "4-7", 2, 1, Share{list("6-7"), 1, 2}},
		"one rank":                   {twoEPYC7451, everything, 1, 0, Share{nil, -1, 96}},
		"regions in two pieces":      {milkVPioneer, everything, 4, 0, Share{list("0-7,16-23"), 0, 16}},
		"siblings side by side":      {power7, everything, 8, 1, Share{list("8-15"), 0, 8}},
		"CPUs in no node":            {fourXeonX7550, everything, 16, 0, Share{list("0-1,32-33"), 0, 4}},
		"nodes with no CPU":          {xeonPhi, everything, 8, 7, Share{list("56-63,120-127,184-191,248-255"), 3, 32}},
		"alternating sockets":        {alternating, everything, 2, 1, Share{list("1,3,5,7"), 1, 4}},
	} {
		shares, _ := Divide(slices.Repeat([]Machine{c.layout.read(t, c.allowed, nil)}, c.ranks), true)
		if !reflect.DeepEqual(shares[c.rank], c.want) {
			t.Errorf("%s: got %v, want %v", name, shares[c.rank], c.want)
		}
	}
}

func TestSharesOfARecordedMachine(t *testing.T) {
	recording, err := os.ReadFile("testdata/two-xeon-l5640.txt")
	if err != nil {
		t.Fatal(err)
	}
	files := map[string]string{"proc/self/status": "Cpus_allowed_list:\t0-23"}
	for line := range strings.Lines(string(recording)) {
		if name, text, _ := strings.Cut(strings.TrimSpace(line), ":"); !strings.HasPrefix(name, "#") {
			files[name] = text
		}
	}
	m, err := Read(system(files))
	if err != nil {
		t.Fatal(err)
	}
	for ranks, last := range map[int]Share{
		2:  {list("1,3,5,7,9,11,13,15,17,19,21,23"), 1, 12},
		4:  {list("7,9,11,19,21,23"), 1, 6},
		12: {list("11,23"), 1, 2},
	} {
		if shares, crowded := Divide(slices.Repeat([]Machine{m}, ranks), true); crowded || !reflect.DeepEqual(shares[ranks-1], last) {
			t.Errorf("%d ranks: the last gets %v, not %v; crowded %v", ranks, shares[ranks-1], last, crowded)
		}
	}
}

func TestEveryCPUIsGivenOnceUntilThereAreTooFew(t *testing.T) {
	for _, l := range []layout{twoEPYC7451, milkVPioneer, power7, fourXeonX7550, xeonPhi, alternating} {
		m := l.read(t, everything, nil)
		for _, n := range []int{2, 3, 5, 7, 8, l.cpus/4 + 1, l.cpus / 2, l.cpus - 1, l.cpus, l.cpus + 1} {
			shares, crowded := Divide(slices.Repeat([]Machine{m}, n), true)
			var given []int
			threads := 0
			for _, s := range shares {
				given, threads = append(given, s.CPUs...), threads+s.Threads
				if s.Region < 0 && n >= len(regionsOf(m.CPUs)) {
					t.Errorf("%d ranks on %d CPUs: one spans regions", n, l.cpus)
				}
			}
			if slices.Sort(given); crowded != (n > l.cpus) || threads != max(n, l.cpus) || !crowded && !slices.Equal(given, list(fmt.Sprint("0-", l.cpus-1))) {
				t.Errorf("%d ranks on %d CPUs: crowded %v, %d threads on %v", n, l.cpus, crowded, threads, given)
			}
		}
	}
}

func TestTheLaunchersBindingStands(t *testing.T) {
	var ranks []Machine
	for _, allowed := range []string{"0,48", "6-11", "6-11", "12-15", "14-17"} {
		ranks = append(ranks, twoEPYC7451.read(t, allowed, nil))
	}
	want := []Share{{nil, 0, 2}, {list("6-8"), 1, 3}, {list("9-11"), 1, 3}, {nil, 2, 3}, {nil, 2, 3}}
	if shares, crowded := Divide(ranks, true); !reflect.DeepEqual(shares, want) || crowded {
		t.Errorf("got %v, crowded %v", shares, crowded)
	}
	if shares, _ := Divide(ranks, false); !reflect.DeepEqual(shares[1], Share{nil, 1, 3}) {
		t.Errorf("unbound: got %v", shares[1])
	}
}

func TestRanksShareTheirContainersQuota(t *testing.T) {
	for name, files := range map[string]map[string]string{
		"version 2, on a parent": {
			"proc/self/cgroup": "0::/pod/main", "sys/fs/cgroup/pod/main/cpu.max": "max 100000", "sys/fs/cgroup/pod/cpu.max": "550000 100000",
		},
		"version 1, mounted at the container's group": {
			"proc/self/cgroup":                           "5:cpuset:/docker/abc\n4:cpu,cpuacct:/docker/abc",
			"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us": "300000", "sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us": "50000",
		},
	} {
		m := twoEPYC7451.read(t, everything, files)
		for n, want := range map[int]int{1: 6, 3: 2, 6: 1, 7: 1} {
			if shares, crowded := Divide(slices.Repeat([]Machine{m}, n), true); shares[0].Threads != want || crowded != (n > 6) {
				t.Errorf("%s, %d ranks: %d threads, crowded %v", name, n, shares[0].Threads, crowded)
			}
		}
	}
	unlimited := map[string]string{"proc/self/cgroup": "1:cpu:/", "sys/fs/cgroup/cpu/cpu.cfs_quota_us": "-1", "sys/fs/cgroup/cpu/cpu.cfs_period_us": "100000"}
	if m := power7.read(t, everything, unlimited); m.Quota != (Quota{}) {
		t.Errorf("no limit was read as %v", m.Quota)
	}
}

func TestFreeMemoryIsTheLeastOfHostAndContainer(t *testing.T) {
	files := map[string]string{"proc/meminfo": "MemTotal: 900 kB\nMemAvailable:   100 kB\nSwapFree: 20 kB", "proc/self/cgroup": "0::/job"}
	if free, known := freeMemory(system(files)); free != 120<<10 || !known {
		t.Errorf("the host has %d", free)
	}
	maps.Copy(files, map[string]string{
		"sys/fs/cgroup/job/memory.max": "5000", "sys/fs/cgroup/job/memory.current": "4000", "sys/fs/cgroup/job/memory.stat": "anon 3000\ninactive_file 700",
	})
	if free, _ := freeMemory(system(files)); free != 1700 {
		t.Errorf("the container has %d", free)
	}
	if _, known := freeMemory(system(nil)); known {
		t.Error("an empty system told its memory")
	}
}

func TestThisMachine(t *testing.T) {
	if m := Detect(); len(m.CPUs) != runtime.NumCPU() {
		t.Errorf("found %d CPUs, and Go %d", len(m.CPUs), runtime.NumCPU())
	}
}

func FuzzParseList(f *testing.F) {
	for _, text := range []string{"", "0-3,8", "3-1", "1,1", "-1", "0-99999999999", "0-65535,0-65535"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		ids, _ := ParseList(text)
		if !slices.IsSorted(ids) || len(slices.Compact(slices.Clone(ids))) != len(ids) || len(ids) > 0 && (ids[0] < 0 || ids[len(ids)-1] >= maxCPUs) {
			t.Errorf("%q gave %v", text, ids)
		}
	})
}
