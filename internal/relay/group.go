package relay

import (
	"context"
	"math/bits"
	"slices"
	"time"

	"github.com/volley-hpc/volley/internal/fabric"
	"github.com/volley-hpc/volley/internal/wide"
)

const (
	// partSize is the most that one plan carries. A longer broadcast is several messages.
	partSize = 16 << 20

	// A root waits while it is this far ahead of the slowest site.
	mostBacklog  = 64 << 20
	mostMessages = 256
)

// A Group is the gateways of one team. All of them must make the same broadcasts in
// the same order, each from one goroutine at a time.
type Group struct {
	engine *Engine
	team   uint64
	ranks  []int
	sites  []int
	watch  Watch
	timer  *time.Timer
	next   uint64 // the number of the next message

	owed    []*debt // oldest first
	backlog int     // their bytes

	plans map[int]*wide.Plan // by size
	epoch int                // of the forecasts behind them
}

// A Watch runs while a call has long been waiting for a rank. It returns when its context
// ends, or with an error when the wait is in vain.
type Watch func(ctx context.Context, rank int, call fabric.Signature) error

// Group returns a team's gateways, given by their ranks in the job. This rank is among them.
func (e *Engine) Group(team uint64, ranks []int, watch Watch) *Group {
	g := &Group{engine: e, team: team, ranks: ranks, watch: watch, timer: time.NewTimer(0), plans: map[int]*wide.Plan{}}
	for _, rank := range ranks {
		g.sites = append(g.sites, e.siteOf[rank])
	}
	return g
}

// plan returns the plan for a message from this rank. Plans are kept until the forecasts move.
func (g *Group) plan(bytes int) *wide.Plan {
	const mostPlans = 64
	e := g.engine
	e.expire(e.now())
	if g.epoch != e.epoch || len(g.plans) > mostPlans {
		g.epoch = e.epoch
		clear(g.plans)
	}
	if g.plans[bytes] == nil {
		g.plans[bytes] = e.published.Among(g.sites).Plan(slices.Index(g.ranks, e.rank), bytes)
	}
	return g.plans[bytes]
}

// A debt is a message of this rank's that some site has yet to use.
type debt struct {
	group   *Group
	bytes   int
	missing int    // how many sites do not hold it
	unused  uint64 // a bit for each site whose program has not taken it
}

func (g *Group) lend(s *session) {
	d := &debt{g, len(s.data), len(g.ranks) - 1, (1<<len(g.ranks) - 1) &^ (1 << s.self)}
	g.engine.owed[s.key], g.owed = d, append(g.owed, d)
	g.backlog += d.bytes
}

// laggard returns a rank that has not used the oldest message.
func (g *Group) laggard() int { return g.ranks[bits.TrailingZeros64(g.owed[0].unused)] }

// repay takes a peer's word that it holds a message, or has used it.
func (e *Engine) repay(peer int, h header) error {
	d := e.owed[h.key]
	if d == nil || !slices.Contains(d.group.ranks, peer) {
		return errMalformed
	}
	if g := d.group; h.kind == kindHeld {
		d.missing--
	} else if d.unused &^= 1 << slices.Index(g.ranks, peer); d.unused == 0 {
		g.backlog -= d.bytes
		g.owed = slices.DeleteFunc(g.owed, func(other *debt) bool { return other == d })
		delete(e.owed, h.key)
	}
	e.announce()
	return nil
}
