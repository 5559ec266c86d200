package wide

import (
	"maps"
	"math"
	"slices"

	"github.com/volley-hpc/volley/internal/weather"
)

// An Outlook forecasts the links among a set of nodes.
type Outlook struct {
	prior            Costs
	latency, perByte records
}

// records holds the history of one quantity, by the two ends of a link.
type records map[[2]int]*record

type record struct {
	weather.Series
	seen float64
}

// NewOutlook starts from estimates, each of which holds until its link is observed.
func NewOutlook(prior Costs) *Outlook { return &Outlook{prior, records{}, records{}} }

// Observe records a measurement of a link. A field that is zero was not measured.
func (o *Outlook) Observe(now float64, e Edge) {
	ends, prior := [2]int{e.From, e.To}, o.prior[e.From][e.To]
	o.latency.add(now, ends, prior.Latency, e.Latency)
	o.perByte.add(now, ends, prior.PerByte, e.PerByte)
}

func (r records) add(now float64, ends [2]int, prior, value float64) {
	if !(value > 0) {
		return
	}
	if r.forecast(ends, prior) > 3*max(value, prior) {
		// The link has recovered. Others at its ends may have too, and no tree uses them to find out.
		maps.DeleteFunc(r, func(other [2]int, _ *record) bool {
			return slices.Contains(ends[:], other[0]) || slices.Contains(ends[:], other[1])
		})
	}
	if r[ends] == nil {
		r[ends] = new(record)
		r[ends].Add(prior)
	}
	r[ends].Add(value)
	r[ends].seen = now
}

func (r records) forecast(ends [2]int, prior float64) float64 {
	if record := r[ends]; record != nil {
		return record.Forecast().Value
	}
	return prior
}

// Expire forgets what was last observed before a time, so that a link which the
// trees have been avoiding gets another chance.
func (o *Outlook) Expire(before float64) {
	for _, r := range [...]records{o.latency, o.perByte} {
		maps.DeleteFunc(r, func(_ [2]int, record *record) bool { return record.seen < before })
	}
}

// Link returns the forecast from u to v.
func (o *Outlook) Link(u, v int) Link {
	ends, prior := [2]int{u, v}, o.prior[u][v]
	return Link{o.latency.forecast(ends, prior.Latency), o.perByte.forecast(ends, prior.PerByte)}
}

// Among returns the costs among some of the nodes, renumbered in the order given.
func (c Costs) Among(nodes []int) Costs {
	return NewCosts(len(nodes), func(u, v int) Link { return c[nodes[u]][nodes[v]] })
}

// Costs returns the forecast of every link.
func (o *Outlook) Costs() Costs { return NewCosts(len(o.prior), o.Link) }

// Plan returns the plan for a broadcast on a real network. Links into a node that differ by no more
// than measurements do are taken as equal, so that noise does not put a slow site under a busy sender.
func (c Costs) Plan(root, bytes int) *Plan {
	const noise = 1.3
	fastestInto := slices.Repeat([]float64{math.Inf(1)}, len(c))
	for u := range c {
		for v, link := range c[u] {
			if u != v {
				fastestInto[v] = min(fastestInto[v], link.PerByte)
			}
		}
	}
	even := NewCosts(len(c), func(u, v int) Link {
		if c[u][v].PerByte < noise*fastestInto[v] {
			return Link{c[u][v].Latency, fastestInto[v]}
		}
		return c[u][v]
	})
	return TTCC(even, root, bytes, chunkFor(even, root, bytes))
}

// chunkFor returns the chunk size for a message: small enough to
// fill a chain of sites quickly, and large enough that signals cost next to nothing.
func chunkFor(c Costs, root, bytes int) int {
	const (
		smallest, largest = 32 << 10, 256 << 10
		chunkTime         = 0.002
	)
	chunk := smallest
	for v, link := range c[root] {
		for v != root && chunk < largest && link.Busy(2*chunk) <= chunkTime {
			chunk *= 2
		}
	}
	return max(chunk, bytes/MaxChunks+1)
}
