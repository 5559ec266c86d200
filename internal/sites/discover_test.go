package sites

import (
	"errors"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/volley-hpc/volley/internal/wide"
)

// A model answers probes from a function, and counts them.
type model struct {
	read           func(from, to int) Reading
	probes, rounds int
}

func (m *model) find(t *testing.T, hosts int) []int {
	t.Helper()
	site, err := Find(hosts, func(probes []Probe) ([]Reading, error) {
		m.rounds++
		m.probes += len(probes)
		readings := make([]Reading, len(probes))
		for i, p := range probes {
			readings[i] = m.read(p.From, p.To)
			if p.Aim == TripOnly {
				readings[i].Width = Wide
			}
		}
		return readings, nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return site
}

var (
	lan    = Reading{Trip: 1e-4}
	wan    = Reading{Trip: 0.02}
	narrow = Reading{Trip: 1e-4, Width: Narrow}
)

func twoLevels(site []int, inside, between Reading) *model {
	return &model{read: func(from, to int) Reading {
		if site[from] == site[to] {
			return inside
		}
		return between
	}}
}

// placed returns the site of each host, with sites numbered by their first hosts.
func placed(placement string, hosts, sites int) []int {
	site := make([]int, hosts)
	for host := range site {
		if site[host] = host % sites; placement == "block" {
			site[host] = host * sites / hosts
		}
	}
	if placement == "random" {
		rand.New(rand.NewPCG(uint64(hosts), 1)).Shuffle(hosts, func(i, j int) { site[i], site[j] = site[j], site[i] })
	}
	var seen []int
	for host, s := range site {
		if !slices.Contains(seen, s) {
			seen = append(seen, s)
		}
		site[host] = slices.Index(seen, s)
	}
	return site
}

var placements = []string{"block", "round-robin", "random"}

func TestFindsSitesInAnyOrderWithFewProbes(t *testing.T) {
	for _, placement := range placements {
		for _, size := range [][2]int{{2, 2}, {9, 3}, {9, 9}, {100, 7}, {1000, 64}, {16384, 8}} {
			hosts, sites := size[0], size[1]
			want := placed(placement, hosts, sites)
			m := twoLevels(want, lan, wan)
			if got := m.find(t, hosts); !slices.Equal(got, want) {
				t.Errorf("%s, %d hosts in %d sites: found %v", placement, hosts, sites, got)
			}
			if m.probes > hosts*(2*sites+6) || m.rounds > 16 {
				t.Errorf("%s, %d hosts in %d sites: %d probes in %d rounds", placement, hosts, sites, m.probes, m.rounds)
			}
		}
	}
}

func TestOneSiteTakesOneRound(t *testing.T) {
	for _, hosts := range []int{1, 2, 5000} {
		m := twoLevels(make([]int, hosts), lan, wan)
		if got := m.find(t, hosts); slices.Max(got) != 0 || m.probes != hosts-1 || m.rounds != min(hosts-1, 1) {
			t.Errorf("%d hosts: %d sites after %d probes in %d rounds", hosts, slices.Max(got)+1, m.probes, m.rounds)
		}
	}
}

func TestBandwidth(t *testing.T) {
	for _, placement := range placements {
		sites := placed(placement, 9, 3)
		for name, c := range map[string]struct {
			inside, between Reading
			want            []int
		}{
			"parts near sites":            {lan, narrow, sites},
			"leaves a slow network whole": {narrow, narrow, make([]int, 9)},
			"leaves slow, distant sites":  {narrow, wan, sites},
		} {
			if got := twoLevels(sites, c.inside, c.between).find(t, 9); !slices.Equal(got, c.want) {
				t.Errorf("%s, %s: found %v, want %v", name, placement, got, c.want)
			}
		}
	}
}

func TestOneWrongReadingPartsNoSite(t *testing.T) {
	for _, wrong := range []Reading{wan, narrow} {
		for spoilt := range 8 {
			m := &model{}
			count := 0
			m.read = func(int, int) Reading {
				if count++; count == spoilt+1 {
					return wrong
				}
				return lan
			}
			if got := m.find(t, 9); slices.Max(got) != 0 {
				t.Errorf("with reading %d as %+v, found %v", spoilt, wrong, got)
			}
		}
	}
}

func TestDoubtGivesTheTrueSitesOrOne(t *testing.T) {
	random, outcomes := rand.New(rand.NewPCG(7, 7)), map[bool]int{}
	for i := range 300 {
		sites := placed(placements[i%3], 12, 3)
		truth, want := twoLevels(sites, lan, narrow), sites
		if i%2 == 0 {
			truth, want = twoLevels(sites, narrow, narrow), make([]int, 12)
		}
		got := (&model{read: func(from, to int) Reading {
			if random.IntN(5) == 0 {
				return Reading{Trip: lan.Trip, Width: Unsure}
			}
			return truth.read(from, to)
		}}).find(t, 12)
		if outcomes[slices.Max(got) == 0]++; slices.Max(got) != 0 && !slices.Equal(got, want) {
			t.Fatalf("found %v, want %v", got, want)
		}
	}
	if outcomes[false] == 0 {
		t.Error("the sites were never found")
	}
}

func TestHostsBeyondTheLastSiteJoinTheClosest(t *testing.T) {
	const hosts = 2000
	m := &model{read: func(from, to int) Reading { return Reading{Trip: 0.003 * float64(max(from-to, to-from))} }}
	got := m.find(t, hosts)
	if !slices.IsSorted(got) || got[hosts-1] != Most-1 || m.probes > 2*hosts*Most {
		t.Errorf("hosts in a line: %d probes found %v", m.probes, got)
	}
}

func TestAFailedProbeEndsTheSearch(t *testing.T) {
	failure := errors.New("cut")
	if _, err := Find(3, func([]Probe) ([]Reading, error) { return nil, failure }); !errors.Is(err, failure) {
		t.Errorf("got %v", err)
	}
}

func TestComplete(t *testing.T) {
	measured := wide.NewCosts(4, func(u, v int) wide.Link {
		if u > v {
			return wide.Link{}
		}
		return wide.Link{Latency: float64(u + v), PerByte: map[[2]int]float64{{0, 1}: 1, {1, 2}: 2, {2, 3}: 1, {0, 3}: 10}[[2]int{u, v}]}
	})
	got := Complete(measured)
	for ends, want := range map[[2]int]wide.Link{
		{1, 0}: {Latency: 1, PerByte: 1},  // as the other way
		{1, 2}: {Latency: 3, PerByte: 1},  // within doubt
		{3, 0}: {Latency: 3, PerByte: 10}, // beyond it
		{2, 0}: {Latency: 2, PerByte: 1},  // never measured
	} {
		if got[ends[0]][ends[1]] != want {
			t.Errorf("link %v is %+v, want %+v", ends, got[ends[0]][ends[1]], want)
		}
	}
}
