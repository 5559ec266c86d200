// Package relay carries broadcasts between sites, over real connections. One rank of
// each site, its gateway, drives a [wide.Node] for each message.
//
// The work is done in the background, on a copy of the message. So a gateway that feeds
// a slow site does not hold up its own, and a gateway whose program is busy does not hold up
// the sites beyond it. What may be outstanding is bounded at each root.
//
// The root's gateway plans from its own forecasts and sends the plan ahead of the data, down
// both trees. That is how all sites agree on it without a round of messages. Receivers
// time what arrives, and their reports feed the next plan.
package relay

import (
	"context"
	"net"
	"slices"
	"sync"
	"time"

	"github.com/volley-hpc/volley/internal/fabric"
	"github.com/volley-hpc/volley/internal/wide"
)

// A Network is what an engine needs of its job. Ranks are the job's.
type Network interface {
	// Dial opens a connection, whose far end the peer gives to its engine's Adopt.
	Dial(ctx context.Context, rank int) (net.Conn, error)
	// Lost reports a failed connection.
	Lost(rank int, cause error)
	// Timeout is how long a link may be silent.
	Timeout() time.Duration
}

// An Engine is one rank's relay, for all its teams.
type Engine struct {
	network Network
	rank    int
	siteOf  []int // of each rank
	born    time.Time
	ctx     context.Context
	stop    context.CancelFunc
	workers sync.WaitGroup

	mu       sync.Mutex
	links    map[int]*link
	conns    []net.Conn
	sessions map[key]*session
	serial   int        // of the newest session
	awaited  []*session // opened and incomplete, oldest first; only the first is on the clock
	bulky    int        // sessions whose messages are in chunks
	alarm    *time.Timer
	spare    [][]byte
	leaving  bool // a peer may now hang up
	inflow   int  // bytes of chunks received from all peers
	forecasts

	owed    map[key]*debt // what this rank has broadcast, until every site has used it
	changed chan struct{} // nil if nobody waits
}

// New returns an engine for a rank, given the site of every rank and estimates of the links between sites.
func New(network Network, rank int, siteOf []int, links wide.Costs) *Engine {
	e := &Engine{
		network: network, rank: rank, siteOf: siteOf, born: time.Now(),
		links: map[int]*link{}, sessions: map[key]*session{}, owed: map[key]*debt{},
		forecasts: newForecasts(links),
	}
	e.ctx, e.stop = context.WithCancel(context.Background())
	e.alarm = time.AfterFunc(time.Hour, e.ring)
	e.alarm.Stop()
	return e
}

func (e *Engine) now() float64 { return time.Since(e.born).Seconds() }

// Drain waits until every site holds all that this rank has broadcast. Once all ranks have
// drained, any of them may Close.
func (e *Engine) Drain(ctx context.Context) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	for e.undelivered() {
		if err := e.sleep(ctx, e.change()); err != nil {
			return err
		}
	}
	e.leaving = true
	return nil
}

func (e *Engine) undelivered() bool {
	for _, d := range e.owed {
		if d.missing > 0 {
			return true
		}
	}
	return false
}

// change returns a channel that closes when a debt shrinks or a message comes.
func (e *Engine) change() <-chan struct{} {
	if e.changed == nil {
		e.changed = make(chan struct{})
	}
	return e.changed
}

func (e *Engine) announce() {
	if e.changed != nil {
		close(e.changed)
		e.changed = nil
	}
}

// sleep gives up the lock until it is woken.
func (e *Engine) sleep(ctx context.Context, wake <-chan struct{}) error {
	e.mu.Unlock()
	defer e.mu.Lock()
	select {
	case <-wake:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-e.ctx.Done():
		return fabric.ErrClosed
	}
}

// Unreceived returns the broadcasts that came and that nothing has asked for, oldest first.
func (e *Engine) Unreceived() []fabric.Message {
	e.mu.Lock()
	defer e.mu.Unlock()
	var left []*session
	for _, s := range e.sessions {
		if !s.claimed {
			left = append(left, s)
		}
	}
	slices.SortFunc(left, func(a, b *session) int { return a.serial - b.serial })
	messages := make([]fabric.Message, len(left))
	for i, s := range left {
		messages[i] = s.message()
	}
	return messages
}

// Close hangs up, and returns when the engine's goroutines have ended.
func (e *Engine) Close() {
	e.mu.Lock()
	e.stop()
	e.leaving = true
	e.alarm.Stop()
	for _, conn := range e.conns {
		_ = conn.Close()
	}
	e.mu.Unlock()
	e.workers.Wait()
}

func (e *Engine) fail(rank int, cause error) {
	e.mu.Lock()
	expected := e.leaving
	e.mu.Unlock()
	if !expected {
		e.network.Lost(rank, cause)
	}
}

// mostSpare is the number of message buffers kept for reuse.
const mostSpare = 2

func (e *Engine) buffer(size int) []byte {
	for i, b := range e.spare {
		if size <= cap(b) && size >= cap(b)/2 {
			e.spare = slices.Delete(e.spare, i, i+1)
			return b[:size]
		}
	}
	return make([]byte, size)
}

func (e *Engine) recycle(b []byte) {
	if e.spare = append(e.spare, b); len(e.spare) > mostSpare {
		e.spare = slices.Delete(e.spare, 0, 1)
	}
}
