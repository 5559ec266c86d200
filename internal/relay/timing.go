package relay

import (
	"math"

	"github.com/volley-hpc/volley/internal/wide"
)

// forecasts is what a rank believes about the links between the job's sites.
type forecasts struct {
	outlook   *wide.Outlook
	published wide.Costs // what plans are made from; it follows the outlook in steps
	epoch     int        // counts those steps
	swept     float64    // when old measurements were last dropped
}

// shelfLife is how long, in seconds, a measurement keeps a link out of the trees.
const shelfLife = 120

func newForecasts(links wide.Costs) forecasts {
	outlook := wide.NewOutlook(links)
	return forecasts{outlook: outlook, published: outlook.Costs()}
}

// observe records a sample. One from a site to itself is of the site's way in, from everywhere.
func (f *forecasts) observe(now float64, sample wide.Edge) {
	for from := range f.published {
		if from != sample.To && (from == sample.From || sample.From == sample.To) {
			f.outlook.Observe(now, wide.Edge{From: from, To: sample.To, Link: sample.Link})
		}
	}
	f.publish()
}

func (f *forecasts) expire(now float64) {
	if now > f.swept+shelfLife/4 {
		f.swept = now
		f.outlook.Expire(now - shelfLife)
		f.publish()
	}
}

func (f *forecasts) publish() {
	for u, row := range f.published {
		for v, old := range row {
			if link := f.outlook.Link(u, v); differ(link, old, 1.1) {
				row[v] = link
				f.epoch++
			}
		}
	}
}

// differ reports whether a field that a has measured is off from b's by more than a factor.
func differ(a, b wide.Link, factor float64) bool {
	off := func(x, y float64) bool { return x > 0 && (x > factor*y || y > factor*x) }
	return off(a.Latency, b.Latency) || off(a.PerByte, b.PerByte)
}

// Forecasts returns the links between the job's sites, as this rank now expects them.
func (e *Engine) Forecasts() wide.Costs {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.outlook.Costs()
}

// report records a measurement, and sends it to the root that asked for the transfer, if any.
// A surprise goes to every peer, since any of them may be the next root.
func (e *Engine) report(sample wide.Edge, root int) {
	surprise := sample.From == sample.To || differ(sample.Link, e.published[sample.From][sample.To], 1.5)
	e.observe(e.now(), sample)
	for peer, l := range e.links {
		if surprise || peer == root {
			l.post(header{kind: kindSample}, appendEdge(nil, sample))
		}
	}
}

func (e *Engine) hearSample(body []byte) error {
	d := decoder{rest: body}
	sample := d.edge(len(e.published))
	err := d.end()
	if err == nil {
		e.observe(e.now(), sample)
	}
	return err
}

// A meter times a stretch of the chunks that come over one link.
type meter struct {
	serial       int // of the session that the stretch began in
	start, last  float64
	busy         float64 // between the headers and the ends of chunks
	bytes        int
	inflowBefore int
}

// A stretch is reported when it is long, or when its message ends and it is not too short to trust.
const (
	longStretch   = 0.25
	shortStretch  = 0.02
	stretchChunks = 4
)

// time accounts for a chunk whose header came at began, and which has just ended.
func (e *Engine) time(s *session, l *link, tree, bytes int, began float64) {
	e.inflow += bytes
	now, m := e.now(), &l.meter
	fresh := meter{serial: s.serial, start: now, last: now, inflowBefore: e.inflow}
	switch {
	case s.plan.Whole():
		return
	case m.serial == 0 || m.serial != s.serial && began > m.last+shortStretch:
		*m = fresh
		return
	}
	m.busy, m.bytes, m.last = m.busy+now-began, m.bytes+bytes, now
	span := now - m.start
	if span < longStretch && !s.node.Complete() {
		return
	}
	if span >= longStretch || span >= shortStretch && m.bytes >= stretchChunks*s.plan.Chunk {
		e.judge(s, l, tree)
	}
	*m = fresh
}

// judge reports what a stretch shows of its link, if anything.
func (e *Engine) judge(s *session, l *link, tree int) {
	m, planned := &l.meter, s.plan.Inbound(s.self)[tree].PerByte
	span := m.last - m.start
	seen, together := span/float64(m.bytes), span/float64(e.inflow-m.inflowBefore)
	sample := wide.Edge{From: e.siteOf[l.peer], To: e.siteOf[e.rank], Link: wide.Link{PerByte: seen}}
	switch {
	case seen <= planned:
	case m.busy < 0.7*span:
		return // the sender was itself kept waiting, or was not asked
	case together > 2*planned && together < 0.75*seen:
		// Two parents at once are slow, so the fault is in what they share.
		sample.From, sample.PerByte = sample.To, together
	default:
		sample.PerByte = max(planned, seen-s.plan.Rivalry(s.self, tree))
	}
	e.report(sample, s.origin)
}

// A pinger times round trips alongside short broadcasts, and reports the least of every few.
type pinger struct {
	sent  float64 // or 0 if no ping is out
	count int
	least float64
}

const pingsPerSample = 4

// ping starts a round trip, unless long messages would be timed with it.
func (e *Engine) ping(l *link) {
	if l.pinger.sent == 0 && l.conn != nil && e.bulky == 0 {
		l.pinger.sent = e.now()
		l.post(header{kind: kindPing}, nil)
	}
}

func (e *Engine) hearPong(l *link) {
	p := &l.pinger
	if p.count == 0 {
		p.least = math.Inf(1)
	}
	p.least, p.sent = min(p.least, e.now()-p.sent), 0
	if p.count = (p.count + 1) % pingsPerSample; p.count == 0 {
		e.report(wide.Edge{From: e.siteOf[e.rank], To: e.siteOf[l.peer], Link: wide.Link{Latency: p.least / 2}}, e.rank)
	}
}
