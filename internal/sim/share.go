package sim

import (
	"math"
	"slices"
)

// A channel carries the transfers from one rank to another. Only the first moves.
type channel struct {
	latency, yield float64
	through        []*resource
	queue          []*Transfer
	sent           float64
}

type resource struct {
	capacity float64
	users    []*Transfer

	// While rates are being set:
	pass    int
	spare   float64
	waiting int // users that have no rate yet
}

// A Transfer is a message on its way.
type Transfer struct {
	channel   *channel
	remaining float64 // bytes, at the time since
	since     float64
	rate      float64
	end       event
	pass      int // that last gave it a rate
}

// Started reports whether the transfer is now moving.
func (t *Transfer) Started() bool { return len(t.channel.queue) > 0 && t.channel.queue[0] == t }

func (w *World) channel(from, to int) *channel {
	c := w.channels[[2]int{from, to}]
	if c != nil {
		return c
	}
	route := w.network.Route(from, to)
	c = &channel{latency: route.Latency, yield: route.Yield}
	for _, r := range route.Through {
		if lack := r.ID + 1 - len(w.resources); lack > 0 {
			w.resources = append(w.resources, make([]*resource, lack)...)
		}
		if w.resources[r.ID] == nil {
			w.resources[r.ID] = &resource{capacity: r.Capacity}
		}
		c.through = append(c.through, w.resources[r.ID])
	}
	w.channels[[2]int{from, to}] = c
	return c
}

func (w *World) begin(t *Transfer) {
	t.since = w.now
	for _, r := range t.channel.through {
		r.users = append(r.users, t)
	}
	w.changed = append(w.changed, t.channel.through...)
}

// remove takes a transfer out of its channel, and lets the next one begin.
func (w *World) remove(t *Transfer) {
	c, started := t.channel, t.Started()
	if !started {
		c.queue = without(c.queue, t)
		return
	}
	c.queue = c.queue[1:]
	w.advance(t)
	for _, r := range c.through {
		r.users = without(r.users, t)
	}
	w.changed = append(w.changed, c.through...)
	if len(c.queue) > 0 {
		w.begin(c.queue[0])
	}
}

func without(transfers []*Transfer, t *Transfer) []*Transfer {
	i := slices.Index(transfers, t)
	return slices.Delete(transfers, i, i+1)
}

// advance accounts for the bytes that a transfer has moved at its present rate.
func (w *World) advance(t *Transfer) {
	moved := min(t.remaining, t.rate*(w.now-t.since))
	t.remaining -= moved
	t.channel.sent += moved
	t.since = w.now
}

// share sets rates by progressive filling: the users of the tightest resource split
// it equally, and what they leave of their other resources goes to the rest.
func (w *World) share() {
	w.pass++
	for open := w.affected(); len(open) > 0; {
		least := math.Inf(1)
		for _, r := range open {
			least = min(least, r.spare/float64(r.waiting))
		}
		for _, r := range open {
			if r.waiting > 0 && r.spare/float64(r.waiting) <= least*(1+1e-9) {
				w.saturate(r, least)
			}
		}
		open = slices.DeleteFunc(open, func(r *resource) bool { return r.waiting == 0 })
	}
}

// affected returns the resources in use that a change can reach through transfers.
func (w *World) affected() []*resource {
	var found []*resource
	visit := func(resources []*resource) {
		for _, r := range resources {
			if r.pass != w.pass && len(r.users) > 0 {
				r.pass, r.spare, r.waiting = w.pass, r.capacity, len(r.users)
				found = append(found, r)
			}
		}
	}
	visit(w.changed)
	w.changed = w.changed[:0]
	for i := 0; i < len(found); i++ {
		for _, t := range found[i].users {
			visit(t.channel.through)
		}
	}
	return found
}

func (w *World) saturate(r *resource, share float64) {
	for _, t := range r.users {
		if t.pass == w.pass {
			continue
		}
		t.pass = w.pass
		for _, other := range t.channel.through {
			other.spare -= share
			other.waiting--
		}
		if rate := share * t.channel.yield; rate != t.rate {
			w.advance(t)
			t.rate = rate
			w.schedule(&t.end, w.now+t.remaining/rate)
		}
	}
}
