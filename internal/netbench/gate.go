package netbench

import (
	"context"
	_ "unsafe" // for linkname

	"github.com/volley-hpc/volley/pgas"
)

// A gate starts a call on all ranks at once.
type gate interface {
	// pass returns the time from which this rank's call counts, and not before it.
	pass(ctx context.Context) (start int64, err error)
	// agree returns one verdict on all ranks, given each one's own, which it drew from its start times.
	agree(ctx context.Context, more bool) (bool, error)
	// hop returns, on rank 0, the nanoseconds that a cache line takes between its CPU and rank 1's, or 0 if they share no memory.
	hop(ctx context.Context) (int64, error)
	close()
}

// A barrierGate is for ranks that share no clock. Its times include the skew of the barrier.
type barrierGate struct {
	team    *pgas.Team
	verdict [1]bool
}

func (g *barrierGate) pass(ctx context.Context) (int64, error) {
	err := g.team.Barrier(ctx)
	return now(), err
}

func (g *barrierGate) agree(ctx context.Context, more bool) (bool, error) {
	g.verdict[0] = more
	err := pgas.Broadcast(ctx, g.team, g.verdict[:], 0)
	return g.verdict[0], err
}

func (*barrierGate) hop(context.Context) (int64, error) { return 0, nil }

func (*barrierGate) close() {}

// now returns the host's monotonic clock, in nanoseconds. The readings of package time count from the start of the process.
//
//go:linkname now runtime.nanotime
func now() int64
