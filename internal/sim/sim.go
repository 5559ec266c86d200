// Package sim times collectives on modelled networks, by discrete events. It runs
// the tables and the two-tree decisions that real jobs run.
//
// Transfers are fluid: those that meet on a resource share it max-min fairly, and
// each arrives one latency after its last byte has left. Between two ranks they go
// one at a time, in order. Nothing is lost, and TCP's slow start is not modelled.
//
// Times are in seconds and sizes in bytes.
package sim

import (
	"container/heap"
	"slices"
)

// A World is a network with a clock. Set things going with At and Send, then Run.
type World struct {
	network Network
	now     float64
	agenda  agenda
	serial  int

	channels  map[[2]int]*channel
	resources []*resource
	changed   []*resource // whose transfers have come or gone since rates were set
	pass      int         // of rate setting
}

// NewWorld returns an idle network at time zero.
func NewWorld(network Network) *World {
	return &World{network: network, channels: map[[2]int]*channel{}}
}

// Now returns the simulated time.
func (w *World) Now() float64 { return w.now }

// At calls do at a time, or now if that has passed.
func (w *World) At(when float64, do func()) { w.schedule(&event{do: do, index: -1}, when) }

// Signal calls heard after the latency from one rank to another.
func (w *World) Signal(from, to int, heard func()) {
	w.At(w.now+w.channel(from, to).latency, heard)
}

// Send queues a transfer. It calls left, if not nil, when the last byte has been sent.
func (w *World) Send(from, to, bytes int, left, arrived func()) *Transfer {
	t := &Transfer{channel: w.channel(from, to), remaining: float64(bytes)}
	t.end = event{index: -1, do: func() {
		w.remove(t)
		w.At(w.now+t.channel.latency, arrived)
		if left != nil {
			left()
		}
	}}
	t.channel.queue = append(t.channel.queue, t)
	if len(t.channel.queue) == 1 {
		w.begin(t)
	}
	return t
}

// Abort drops a transfer that has not yet left, and reports whether it did.
func (w *World) Abort(t *Transfer) bool {
	if !slices.Contains(t.channel.queue, t) {
		return false
	}
	if t.end.index >= 0 {
		heap.Remove(&w.agenda, t.end.index)
	}
	w.remove(t)
	return true
}

// Run plays events until none is left.
func (w *World) Run() {
	for w.share(); len(w.agenda) > 0; w.share() {
		// Events that differ only by rounding happen together, and rates are set once for all.
		horizon := w.agenda[0].when * (1 + 1e-9)
		for len(w.agenda) > 0 && w.agenda[0].when <= horizon {
			e := heap.Pop(&w.agenda).(*event)
			w.now = e.when
			e.do()
		}
	}
}

// Traffic calls visit with the bytes that have been sent, for each pair of ranks.
func (w *World) Traffic(visit func(from, to int, bytes float64)) {
	for pair, c := range w.channels {
		visit(pair[0], pair[1], c.sent)
	}
}

func (w *World) schedule(e *event, when float64) {
	w.serial++
	e.when, e.serial = max(when, w.now), w.serial
	if e.index < 0 {
		heap.Push(&w.agenda, e)
	} else {
		heap.Fix(&w.agenda, e.index)
	}
}

type event struct {
	when   float64
	serial int // orders simultaneous events
	index  int // in the agenda, or -1
	do     func()
}

// An agenda is a heap of events, the earliest first.
type agenda []*event

func (a agenda) Len() int { return len(a) }

func (a agenda) Less(i, j int) bool {
	return a[i].when < a[j].when || a[i].when == a[j].when && a[i].serial < a[j].serial
}

func (a agenda) Swap(i, j int) {
	a[i], a[j] = a[j], a[i]
	a[i].index, a[j].index = i, j
}

func (a *agenda) Push(x any) {
	e := x.(*event)
	e.index = len(*a)
	*a = append(*a, e)
}

func (a *agenda) Pop() any {
	e := (*a)[len(*a)-1]
	*a = (*a)[:len(*a)-1]
	e.index = -1
	return e
}
