package sim

import (
	"math"
	"math/rand/v2"

	"github.com/volley-hpc/volley/internal/wide"
)

// A Network says how messages travel between ranks.
type Network interface {
	Ranks() int
	Route(from, to int) Route
}

// A Route is the way from one rank to another.
type Route struct {
	Latency float64
	Through []Resource
	Yield   float64 // bytes moved for each unit of a resource
}

// A Resource is something that transfers share, max-min fairly.
type Resource struct {
	ID       int     // small, and not negative
	Capacity float64 // units per second
}

// A Mesh gives each pair of nodes a link of its own. A node with k transfers under
// way gives each a k-th of its time.
type Mesh wide.Costs

func (m Mesh) Ranks() int { return len(m) }

func (m Mesh) Route(from, to int) Route {
	link := m[from][to]
	return Route{link.Latency, []Resource{{from, 1}}, 1 / link.PerByte}
}

// RandomMesh draws, for each pair and both its directions, a latency from 0.1 to
// 10 ms and a bandwidth from 1 to 100 MB/s, log-uniformly.
func RandomMesh(nodes int, random *rand.Rand) wide.Costs {
	return symmetric(nodes, func(_, _ int) wide.Link {
		return wide.Link{Latency: 1e-4 * math.Pow(100, random.Float64()), PerByte: 1e-6 / math.Pow(100, random.Float64())}
	})
}

// Misjudge returns estimates whose relative error is normal with deviation sigma.
// No estimate is under a tenth of the truth.
func Misjudge(truth wide.Costs, sigma float64, random *rand.Rand) wide.Costs {
	return scaled(truth, func() float64 { return max(0.1, 1+sigma*random.NormFloat64()) })
}

// Stall returns the costs after a fraction of the pairs has become slower by a factor.
func Stall(before wide.Costs, fraction, factor float64, random *rand.Rand) wide.Costs {
	return scaled(before, func() float64 {
		if random.Float64() < fraction {
			return factor
		}
		return 1
	})
}

func scaled(c wide.Costs, factor func() float64) wide.Costs {
	return symmetric(len(c), func(u, v int) wide.Link {
		f := factor()
		return wide.Link{Latency: f * c[u][v].Latency, PerByte: f * c[u][v].PerByte}
	})
}

func symmetric(n int, link func(u, v int) wide.Link) wide.Costs {
	c := wide.NewCosts(n, func(_, _ int) wide.Link { return wide.Link{} })
	for u := range c {
		for v := range u {
			c[u][v] = link(u, v)
			c[v][u] = c[u][v]
		}
	}
	return c
}

// A Grid is sites of hosts of ranks. A host's ranks share its cable, and a site's
// hosts share its uplink, separately in each direction.
type Grid struct {
	Host, Site []int // of each rank, numbered from 0 without gaps

	Memory  wide.Link  // between the ranks of a host
	Cable   wide.Link  // between the hosts of a site
	Between wide.Costs // between sites; all that goes one way between two shares the link
	Uplinks []float64  // bytes per second, by site; nil for no limit

	// PerMessage is what the hosts add to each message between them: the system calls, encryption and waking the receiver.
	PerMessage float64
}

// NewGrid returns ranks in block order, on hosts with 10 Gbit/s cables. Each site's
// uplink is as fast as the link between two sites.
func NewGrid(sites, hostsPerSite, ranksPerHost int, wan wide.Link) *Grid {
	g := &Grid{
		Memory:  wide.Link{Latency: 0.5e-6, PerByte: 1 / 8e9},
		Cable:   wide.Link{Latency: 50e-6, PerByte: 8 / 10e9},
		Between: wide.NewCosts(sites, func(_, _ int) wide.Link { return wan }),
	}
	for range sites {
		g.Uplinks = append(g.Uplinks, 1/wan.PerByte)
	}
	for rank := range sites * hostsPerSite * ranksPerHost {
		g.Host = append(g.Host, rank/ranksPerHost)
		g.Site = append(g.Site, rank/ranksPerHost/hostsPerSite)
	}
	return g
}

// Calibrate sets PerMessage from the measured time of one short message between two hosts of a site.
func (g *Grid) Calibrate(hop float64) { g.PerMessage = max(hop-g.Cable.Latency, 0) }

// Shuffle places the ranks at random.
func (g *Grid) Shuffle(random *rand.Rand) {
	random.Shuffle(len(g.Host), func(i, j int) {
		g.Host[i], g.Host[j] = g.Host[j], g.Host[i]
		g.Site[i], g.Site[j] = g.Site[j], g.Site[i]
	})
}

func (g *Grid) Ranks() int { return len(g.Host) }

// The kinds of resource in a Grid.
const (
	core = iota
	cableOut
	cableIn
	uplinkOut
	uplinkIn
	sitePair
	kinds
)

func (g *Grid) Route(from, to int) Route {
	if g.Host[from] == g.Host[to] {
		return Route{g.Memory.Latency, []Resource{{from*kinds + core, 1 / g.Memory.PerByte}}, 1}
	}
	through := append(make([]Resource, 0, 5),
		Resource{g.Host[from]*kinds + cableOut, 1 / g.Cable.PerByte},
		Resource{g.Host[to]*kinds + cableIn, 1 / g.Cable.PerByte})
	u, v := g.Site[from], g.Site[to]
	if u == v {
		return Route{g.PerMessage + g.Cable.Latency, through, 1}
	}
	through = append(through, Resource{(u*len(g.Between)+v)*kinds + sitePair, 1 / g.Between[u][v].PerByte})
	if g.Uplinks != nil {
		through = append(through, Resource{u*kinds + uplinkOut, g.Uplinks[u]}, Resource{v*kinds + uplinkIn, g.Uplinks[v]})
	}
	return Route{g.PerMessage + g.Between[u][v].Latency, through, 1}
}
