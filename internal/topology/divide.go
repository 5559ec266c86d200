package topology

import (
	"cmp"
	"fmt"
	"math"
	"slices"
)

// A Share is one rank's part of its host.
type Share struct {
	CPUs    []int // to bind it to; nil to leave it as it is
	Region  int   // that holds all of its CPUs, or -1
	Threads int   // that it should keep busy
}

// Divide shares a host among its ranks, each of which stays within the machine that it sees.
// With bind, ranks that see the same CPUs get cores of their own, or regions if there are
// too few. The host is crowded if some rank gets less than one CPU.
func Divide(ranks []Machine, bind bool) (shares []Share, crowded bool) {
	given := make([][]CPU, len(ranks))
	alike := map[string][]int{}
	sharers := map[string]int{} // of each quota
	for i, m := range ranks {
		given[i] = m.CPUs
		mask := fmt.Sprint(m.CPUs)
		alike[mask] = append(alike[mask], i)
		sharers[m.Quota.Group]++
	}
	if bind {
		for _, group := range alike {
			for k, cpus := range split(ranks[group[0]].CPUs, len(group)) {
				given[group[k]] = cpus
			}
		}
	}

	users := map[int]int{}
	for _, cpus := range given {
		for _, cpu := range cpus {
			users[cpu.ID]++
		}
	}
	for i, m := range ranks {
		worth := 1e-9 // against rounding
		for _, cpu := range given[i] {
			worth += 1 / float64(users[cpu.ID])
		}
		if m.Quota.CPUs > 0 {
			worth = min(worth, math.Ceil(m.Quota.CPUs)/float64(sharers[m.Quota.Group]))
		}
		crowded = crowded || worth < 1
		shares = append(shares, newShare(m, given[i], max(1, int(worth))))
	}
	return shares, crowded
}

func newShare(m Machine, cpus []CPU, threads int) Share {
	s := Share{Region: -1, Threads: threads}
	if len(regionsOf(cpus)) == 1 {
		s.Region = cpus[0].Region
	}
	if len(cpus) < len(m.CPUs) {
		for _, cpu := range cpus {
			s.CPUs = append(s.CPUs, cpu.ID)
		}
		slices.Sort(s.CPUs)
	}
	return s
}

// split divides CPUs among n ranks. A rank has whole regions or lies within one, and neighbours lie together.
func split(cpus []CPU, n int) [][]CPU {
	regions := regionsOf(cpus)
	if n <= len(regions) {
		return deal(regions, n)
	}
	// Each rank goes to the region where it then gets most.
	counts := make([]int, len(regions))
	for i := range counts {
		counts[i] = 1
	}
	for range n - len(regions) {
		best := 0
		for i := range regions {
			if len(regions[i])*(counts[best]+1) > len(regions[best])*(counts[i]+1) {
				best = i
			}
		}
		counts[best]++
	}
	var parts [][]CPU
	for i, region := range regions {
		parts = append(parts, splitRegion(region, counts[i])...)
	}
	return parts
}

func splitRegion(cpus []CPU, n int) [][]CPU {
	if cores := runs(cpus, func(c CPU) int { return c.Core }); n <= len(cores) {
		return deal(cores, n)
	}
	if n <= len(cpus) {
		return deal(runs(cpus, func(c CPU) int { return c.ID }), n)
	}
	return slices.Repeat([][]CPU{cpus}, n)
}

// deal joins at least n units into n parts.
func deal(units [][]CPU, n int) [][]CPU {
	parts := make([][]CPU, n)
	for k := range parts {
		parts[k] = slices.Concat(units[k*len(units)/n : (k+1)*len(units)/n]...)
	}
	return parts
}

func regionsOf(cpus []CPU) [][]CPU {
	sorted := slices.SortedFunc(slices.Values(cpus), func(a, b CPU) int {
		return cmp.Or(a.Region-b.Region, a.Core-b.Core, a.ID-b.ID)
	})
	return runs(sorted, func(c CPU) int { return c.Region })
}

// runs cuts a list wherever the key changes.
func runs(cpus []CPU, key func(CPU) int) (all [][]CPU) {
	start := 0
	for i := range cpus {
		if i+1 == len(cpus) || key(cpus[i+1]) != key(cpus[i]) {
			all, start = append(all, cpus[start:i+1]), i+1
		}
	}
	return all
}
