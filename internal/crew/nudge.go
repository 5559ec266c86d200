package crew

import (
	"slices"
	"sync"
	"time"

	"github.com/volley-hpc/volley/internal/fabric"
)

// A nudger keeps messages moving while a rank computes, since they move only when
// someone waits for them.
type nudger struct {
	mu         sync.Mutex
	timer      *time.Timer
	armed      time.Duration // the timer's period, or 0
	computing  bool
	travelling []*fabric.Request
	pending    []*fabric.Request
}

const (
	haloPeriod   = 250 * time.Microsecond
	reportPeriod = 20 * time.Millisecond
)

func (m *member) startNudging(travelling []*fabric.Request) {
	if m.link == nil {
		return
	}
	n := &m.nudger
	n.mu.Lock()
	defer n.mu.Unlock()
	n.computing, n.travelling = true, travelling
	m.arm()
}

func (m *member) stopNudging() {
	n := &m.nudger
	n.mu.Lock()
	defer n.mu.Unlock()
	n.computing, n.travelling = false, nil
}

// arm sets the timer, unless it is due soon enough. Through shared memory, moving a halo
// is work for the same cores, so there is nothing to gain by starting it early.
func (m *member) arm() {
	n, period := &m.nudger, reportPeriod
	if slices.ContainsFunc(n.travelling, func(r *fabric.Request) bool { return !r.Done() && !m.link.SharesMemory(r.Peer) }) {
		period = haloPeriod
	}
	switch {
	case n.timer == nil:
		n.timer, n.armed = time.AfterFunc(period, m.nudge), period
	case n.armed == 0 || period < n.armed:
		n.timer.Reset(period)
		n.armed = period
	}
}

func (m *member) nudge() {
	n := &m.nudger
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.armed = 0; !n.computing {
		return
	}
	m.link.poll(slices.DeleteFunc(slices.Concat(n.travelling, n.pending), (*fabric.Request).Done))
	// The member's own goroutine meets any error again.
	if n.pending, _ = m.relay.advance(n.pending[:0]); len(n.pending)+len(n.travelling) > 0 {
		m.arm()
	}
}
