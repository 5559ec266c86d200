// Package sites finds which hosts share a site, and what the links between sites
// cost: from probes, or from a topology file.
package sites

import (
	"cmp"
	"math"
	"slices"
)

const (
	// Most is the number of sites that a job can have.
	Most = 64
	// NearTrip is the round trip, in seconds, from which two hosts are in different sites.
	NearTrip = 2.5e-3
	// WideRate is the bandwidth, in bytes per second, below which they are too, unless
	// none of their neighbours has a faster link either.
	WideRate = 400e6 / 8

	// Bandwidth probes must take turns. So bandwidth alone sorts at most
	// mostRuns runs of hosts, into at most mostNarrow sites.
	mostRuns, mostNarrow = 32, 8
)

// A Probe asks host From to measure its link to host To.
type Probe struct {
	From, To int
	Aim      Aim
}

// An Aim is how much a probe should learn of a link that turns out to be near.
type Aim int

// The aims.
const (
	TripOnly Aim = iota
	Glance       // try briefly to prove it wide
	Verdict      // try hard to prove it wide or narrow; no other probe is in the way
)

// A Reading answers a Probe.
type Reading struct {
	Trip  float64 // the least round trip, in seconds
	Width Width   // Wide, unless it was probed
}

// A Width is how a link compares with WideRate.
type Width int

// The widths.
const (
	Wide Width = iota
	Narrow
	Unsure // the machines were too busy to tell
)

func (r Reading) near() bool { return r.Trip < NearTrip }
func (r Reading) wide() bool { return r.near() && r.Width == Wide }

// A Prober carries out one round of probes.
type Prober func([]Probe) ([]Reading, error)

// Find returns the site of each host, numbered in the order of their first hosts.
// Every rank runs it, with a Prober that gives all of them the same readings.
//
// Each host first probes the one before it, which settles a job in one site at once,
// and joins neighbours into runs. The runs then probe a few landmarks, more in each
// round, until each has found its site. So hosts are parted only after two probes agree,
// and the probes number at most a constant times hosts times sites.
func Find(hosts int, probe Prober) ([]int, error) {
	all := make([]int, hosts)
	for host := range all {
		all[host] = host
	}
	f := finder{prober: probe, chained: map[Probe]Reading{}}
	groups, err := f.byLatency(all)
	if err == nil {
		groups, err = f.byBandwidth(groups)
	}
	if err != nil {
		return nil, err
	}
	slices.SortFunc(groups, func(a, b []int) int { return cmp.Compare(a[0], b[0]) })
	site := make([]int, hosts)
	for i, group := range groups {
		for _, host := range group {
			site[host] = i
		}
	}
	return site, nil
}

// A finder works on groups of hosts, each in rising order.
type finder struct {
	prober  Prober
	chained map[Probe]Reading
}

func (f *finder) byLatency(hosts []int) ([][]int, error) {
	if err := f.chain([][]int{hosts}); err != nil {
		return nil, err
	}
	return f.merge(f.runs(hosts, Reading.near), TripOnly)
}

func (f *finder) byBandwidth(groups [][]int) ([][]int, error) {
	if err := f.chain(groups); err != nil {
		return nil, err
	}
	var sites [][]int
	for i, group := range groups {
		parts, err := f.merge(f.runs(group, Reading.wide), Verdict)
		if err != nil {
			return nil, err
		}
		if parts == nil || len(sites)+len(parts)+len(groups[i+1:]) > Most {
			parts = [][]int{group}
		}
		sites = append(sites, parts...)
	}
	return sites, nil
}

// chain has each host probe the one before it in its group, unless it already has.
func (f *finder) chain(groups [][]int) error {
	var probes []Probe
	for _, group := range groups {
		for i := 1; i < len(group); i++ {
			p := Probe{group[i], group[i-1], Glance}
			if _, done := f.chained[p]; !done {
				probes = append(probes, p)
			}
		}
	}
	readings, err := f.probe(probes)
	for i, r := range readings {
		f.chained[probes[i]] = r
	}
	return err
}

func (f *finder) probe(probes []Probe) ([]Reading, error) {
	if len(probes) == 0 {
		return nil, nil
	}
	return f.prober(probes)
}

// runs cuts a group wherever a host is not together with the one before it.
func (f *finder) runs(group []int, together func(Reading) bool) [][]int {
	var runs [][]int
	for i, host := range group {
		if i == 0 || !together(f.chained[Probe{host, group[i-1], Glance}]) {
			runs = append(runs, nil)
		}
		runs[len(runs)-1] = append(runs[len(runs)-1], host)
	}
	return runs
}

// A stray is a run that has no site yet.
type stray struct {
	hosts   []int
	closest int // the site with the least trip so far
	trip    float64
	unsure  bool // of some site
}

// merge gathers runs into sites. Those left when there are Most sites join the closest.
// It returns nil if bandwidth gives no clear sites.
func (f *finder) merge(runs [][]int, aim Aim) ([][]int, error) {
	var strays []stray
	for _, run := range runs {
		strays = append(strays, stray{hosts: run, trip: math.Inf(1)})
	}
	var sites [][]int
	for batch := 4; len(strays) > 0 && len(sites) < Most; batch *= 2 {
		landmarks := min(batch, len(strays), Most-len(sites))
		if aim == Verdict {
			if landmarks = 1; hopeless(sites, strays) {
				return nil, nil
			}
		}
		for i := range landmarks {
			j := i * len(strays) / landmarks
			strays[i], strays[j] = strays[j], strays[i]
		}
		var probes []Probe
		for i, s := range strays {
			for _, landmark := range strays[:min(i, landmarks)] {
				probes = append(probes, Probe{landmark.hosts[0], s.hosts[0], aim})
			}
		}
		readings, err := f.probe(probes)
		if err != nil {
			return nil, err
		}
		if sites, strays = settle(sites, strays, landmarks, readings); sites == nil {
			return nil, nil
		}
	}
	if aim == Verdict && hopeless(sites, nil) {
		return nil, nil
	}
	for _, s := range strays {
		sites[s.closest] = append(sites[s.closest], s.hosts...)
	}
	for _, site := range sites {
		slices.Sort(site)
	}
	return sites, nil
}

// hopeless reports whether bandwidth has too many runs to sort, or two landmarks have
// found no wide link and no run has one, which is the mark of one site with a slow network.
func hopeless(sites [][]int, strays []stray) bool {
	wide := slices.ContainsFunc(sites, func(site []int) bool { return len(site) > 1 }) ||
		slices.ContainsFunc(strays, func(s stray) bool { return len(s.hosts) > 1 })
	return len(strays) > mostRuns || len(sites)+min(len(strays), 1) > mostNarrow || len(sites) >= 2 && !wide
}

// settle puts each stray with the first landmark that it is close to. The first strays are
// the landmarks, and each founds a site unless it belongs with an earlier one.
// It returns no sites if one would be founded in doubt.
func settle(sites [][]int, strays []stray, landmarks int, readings []Reading) ([][]int, []stray) {
	var left []stray
	var siteOf []int // of each landmark
	for i, s := range strays {
		own := readings[:min(i, landmarks)]
		readings = readings[len(own):]
		s.unsure = s.unsure || slices.ContainsFunc(own, func(r Reading) bool { return r.Width == Unsure })
		site := len(sites)
		switch found := slices.IndexFunc(own, Reading.wide); {
		case found >= 0:
			site = siteOf[found]
		case i >= landmarks:
			left = append(left, s.nearer(own, siteOf))
			continue
		case s.unsure:
			return nil, nil
		default:
			sites = append(sites, nil)
		}
		sites[site] = append(sites[site], s.hosts...)
		siteOf = append(siteOf, site)
	}
	return sites, left
}

// nearer returns the stray after some more readings, each of a landmark in the given site.
func (s stray) nearer(readings []Reading, siteOf []int) stray {
	for landmark, r := range readings {
		if r.Trip < s.trip {
			s.closest, s.trip = siteOf[landmark], r.Trip
		}
	}
	return s
}
