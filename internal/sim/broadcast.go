package sim

import (
	"math"
	"slices"

	"github.com/volley-hpc/volley/internal/wide"
)

// A Result is how a collective went.
type Result struct {
	Finish []float64 // when each rank or node was done; +Inf if never
	Bytes  float64   // sent by all
	World  *World
}

// Time returns when the last was done.
func (r Result) Time() float64 { return slices.Max(r.Finish) }

func (w *World) result(finish []float64) Result {
	r := Result{Finish: finish, World: w}
	w.Traffic(func(_, _ int, bytes float64) { r.Bytes += math.Round(bytes) })
	return r
}

// Broadcast plays a plan, whose nodes are the given ranks of the network; nil
// stands for all ranks in order. Every node knows when the root starts.
func Broadcast(network Network, ranks []int, plan *wide.Plan, policy wide.Policy) Result {
	w := NewWorld(network)
	finish := slices.Repeat([]float64{math.Inf(1)}, plan.Nodes())
	relays := make([]*relay, plan.Nodes())
	for i := range relays {
		relays[i] = &relay{
			Node: wide.NewNode(plan, i, policy), world: w, plan: plan, all: relays, self: i, rank: i,
			finish: &finish[i], transfers: map[[2]int]*Transfer{}, alarm: event{index: -1},
		}
		if ranks != nil {
			relays[i].rank = ranks[i]
		}
	}
	for _, r := range relays {
		r.alarm.do = func() { r.Tick(w.now); r.act() }
		r.Start(0)
		for chunk := 0; r.self == plan.Root && chunk < plan.Chunks(); chunk++ {
			r.Arrive(0, wide.None, chunk)
		}
		r.act()
	}
	w.Run()
	return w.result(finish)
}

// A relay drives one node of a plan.
type relay struct {
	*wide.Node
	world      *World
	plan       *wide.Plan
	all        []*relay
	self, rank int
	finish     *float64
	transfers  map[[2]int]*Transfer // by child and chunk
	alarm      event
}

// act carries out what the node has decided.
func (r *relay) act() {
	w := r.world
	for _, a := range r.Actions() {
		peer := r.all[a.Peer]
		switch a.Verb {
		case wide.Send:
			r.transfers[[2]int{a.Peer, a.Chunk}] = w.Send(r.rank, peer.rank, r.plan.Size(a.Chunk),
				func() { r.Sent(a.Peer); r.act() },
				func() { peer.Arrive(w.now, r.self, a.Chunk); peer.act() })
		case wide.Withdraw:
			if t := r.transfers[[2]int{a.Peer, a.Chunk}]; r.plan.Whole() || !t.Started() {
				w.Abort(t)
			}
		default:
			w.Signal(r.rank, peer.rank, func() { peer.Hear(w.now, r.self, a.Verb, a.Chunk); peer.act() })
		}
	}
	if r.Complete() {
		*r.finish = min(*r.finish, w.now)
	}
	if when := r.Alarm(); !math.IsInf(when, 1) && (r.alarm.index < 0 || when < r.alarm.when) {
		w.schedule(&r.alarm, when)
	}
}
