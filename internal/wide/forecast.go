package wide

import "github.com/volley-hpc/volley/internal/weather"

// An Outlook forecasts the links among a set of nodes.
type Outlook struct {
	prior    Costs
	measured map[[2]int]*linkSeries
}

type linkSeries struct{ latency, perByte weather.Series }

// NewOutlook starts from estimates, each of which holds until its link is observed.
func NewOutlook(prior Costs) *Outlook {
	return &Outlook{prior, map[[2]int]*linkSeries{}}
}

// Observe records a measurement of a link. A field that is zero was not measured.
func (o *Outlook) Observe(e Edge) {
	series := o.measured[[2]int{e.From, e.To}]
	if series == nil {
		series = new(linkSeries)
		series.latency.Add(o.prior[e.From][e.To].Latency)
		series.perByte.Add(o.prior[e.From][e.To].PerByte)
		o.measured[[2]int{e.From, e.To}] = series
	}
	if e.Latency > 0 {
		series.latency.Add(e.Latency)
	}
	if e.PerByte > 0 {
		series.perByte.Add(e.PerByte)
	}
}

// Link returns the forecast from u to v.
func (o *Outlook) Link(u, v int) Link {
	series := o.measured[[2]int{u, v}]
	if series == nil {
		return o.prior[u][v]
	}
	return Link{series.latency.Forecast().Value, series.perByte.Forecast().Value}
}

// Costs returns the forecast of every link.
func (o *Outlook) Costs() Costs { return NewCosts(len(o.prior), o.Link) }

// ChunkFor returns the chunk size for a message on a real network: small enough to
// fill a chain of sites quickly, and large enough that signals cost next to nothing.
func ChunkFor(c Costs, root, bytes int) int {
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
