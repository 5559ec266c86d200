package relay

import (
	"bytes"
	"context"
	"errors"
	"math/rand/v2"
	"net"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/volley-hpc/volley/internal/fabric"
	"github.com/volley-hpc/volley/internal/wide"
)

// The tests run in a synctest bubble, so their times are exact and owe nothing to the machine.

var usual = wide.Link{Latency: 0.01, PerByte: 8e-8}

// A grid is one engine for each site, with uplinks that each direction's traffic shares.
type grid struct {
	t       *testing.T
	ctx     context.Context
	fail    context.CancelCauseFunc
	engines []*Engine
	groups  []*Group
	out, in []uplink
	latency [][]atomic.Int64 // beyond the usual
}

type uplink struct {
	mu       sync.Mutex
	free     time.Time
	slowdown float64
	carried  int
}

// carry returns when some bytes have crossed.
func (u *uplink) carry(bytes int) {
	u.mu.Lock()
	if now := time.Now(); u.free.Before(now) {
		u.free = now
	}
	u.free = u.free.Add(time.Duration(usual.Busy(bytes) * max(u.slowdown, 1) * 1e9))
	u.carried += bytes
	wait := time.Until(u.free)
	u.mu.Unlock()
	time.Sleep(wait)
}

func (g *grid) slow(site int, factor float64) {
	for _, u := range []*uplink{&g.out[site], &g.in[site]} {
		u.mu.Lock()
		u.slowdown = factor
		u.mu.Unlock()
	}
}

func (g *grid) sent(site int) int {
	g.out[site].mu.Lock()
	defer g.out[site].mu.Unlock()
	return g.out[site].carried
}

// pump moves packets one way, with at most a window of them on the way.
func (g *grid) pump(from, to int, src, dst net.Conn) {
	type packet struct {
		data []byte
		due  time.Time
	}
	const size, window = 4096, 48
	flying := make(chan packet, window)
	go func() {
		for p := range flying {
			time.Sleep(time.Until(p.due))
			g.in[to].carry(len(p.data))
			_, _ = dst.Write(p.data)
		}
		_ = dst.Close()
	}()
	defer close(flying)
	for {
		data := make([]byte, size)
		n, err := src.Read(data)
		if err != nil {
			return
		}
		g.out[from].carry(n)
		flying <- packet{data[:n], time.Now().Add(time.Duration(usual.Latency*1e9) + time.Duration(g.latency[from][to].Load()))}
	}
}

type port struct {
	*grid
	rank int
}

func (p port) Timeout() time.Duration { return 30 * time.Second }

func (p port) Lost(rank int, cause error) {
	p.fail(&fabric.RankError{Rank: rank, Reason: cause.Error()})
}

func (p port) Dial(_ context.Context, rank int) (net.Conn, error) {
	near, nearWire := net.Pipe()
	far, farWire := net.Pipe()
	go p.pump(p.rank, rank, nearWire, farWire)
	go p.pump(rank, p.rank, farWire, nearWire)
	p.engines[rank].Adopt(p.rank, far)
	return near, nil
}

func watch(ctx context.Context, _ int, _ fabric.Signature) error {
	<-ctx.Done()
	return context.Cause(ctx)
}

func onGrid(t *testing.T, sites int, test func(g *grid)) {
	synctest.Test(t, func(t *testing.T) {
		g := &grid{t: t, out: make([]uplink, sites), in: make([]uplink, sites)}
		g.ctx, g.fail = context.WithCancelCause(t.Context())
		ranks := make([]int, sites)
		for rank := range ranks {
			ranks[rank] = rank
		}
		for rank := range ranks {
			e := New(port{g, rank}, rank, ranks, wide.NewCosts(sites, func(_, _ int) wide.Link { return usual }))
			g.engines, g.groups = append(g.engines, e), append(g.groups, e.Group(7, ranks, watch))
			g.latency = append(g.latency, make([]atomic.Int64, sites))
		}
		defer time.Sleep(24 * time.Hour) // the pumps run dry
		for _, e := range g.engines {
			defer e.Close()
		}
		test(g)
	})
}

func message(size int) []byte {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{byte(size)}).Read(data)
	return data
}

// broadcast makes some calls in a row, checks what arrives, and returns when each site was done.
func (g *grid) broadcast(root, size, calls int) []float64 {
	g.t.Helper()
	const segment = 100_003
	want, start, times := message(size), time.Now(), make([]float64, len(g.groups))
	var all sync.WaitGroup
	for site, group := range g.groups {
		all.Go(func() {
			for call := range calls {
				stream := group.Stream(root, fabric.Signature{uint64(call)}, size)
				data, move := make([]byte, size), stream.Read
				if site == root {
					data, move = want, stream.Write
				}
				for at := 0; at == 0 || at < size; at += segment {
					if err := move(g.ctx, data[at:min(at+segment, size)]); err != nil {
						g.t.Errorf("site %d: %v", site, err)
						return
					}
				}
				if !bytes.Equal(data, want) {
					g.t.Errorf("site %d got the wrong %d bytes", site, size)
				}
			}
			times[site] = time.Since(start).Seconds()
		})
	}
	all.Wait()
	time.Sleep(time.Second)
	return times
}

func TestEverySizeAndRootLeavesNothingBehind(t *testing.T) {
	for _, sites := range []int{2, 3, 5} {
		onGrid(t, sites, func(g *grid) {
			for i, size := range []int{0, 1, 32 << 10, 32<<10 + 1, 1<<20 - 1} {
				g.broadcast(i%sites, size, 3)
			}
			g.broadcast(1, 8, 2*mostMessages)
			if sites == 2 {
				g.broadcast(0, partSize+1, 1)
			}
			for site, e := range g.engines {
				e.mu.Lock()
				if len(e.sessions)+len(e.owed)+len(e.awaited)+e.bulky+g.groups[site].backlog != 0 {
					t.Errorf("site %d of %d keeps %d sessions and %d debts", site, sites, len(e.sessions), len(e.owed))
				}
				e.mu.Unlock()
			}
		})
	}
}

const long = 4 << 20

func TestCallsInARowCrossEachUplinkOnce(t *testing.T) {
	onGrid(t, 3, func(g *grid) {
		const calls = 3
		if times := g.broadcast(0, long, calls); max(times[1], times[2]) > 1.2*calls*usual.Busy(long) {
			t.Errorf("took %v", times)
		}
		for site := range 3 {
			if copies := float64(g.sent(site)) / calls / long; copies > 1.01 {
				t.Errorf("site %d sent %.2f copies", site, copies)
			}
		}
	})
}

func TestASlowSiteDelaysNoOther(t *testing.T) {
	for _, c := range []struct{ sites, slow int }{{3, 1}, {3, 2}, {5, 2}} {
		onGrid(t, c.sites, func(g *grid) {
			others := func() float64 {
				times := g.broadcast(0, long, 1)
				t.Logf("%+v: %.3f", c, times)
				times[c.slow] = 0
				return slices.Max(times)
			}
			before := others()
			g.slow(c.slow, 10)
			if first := others(); first > 2*before {
				t.Errorf("%+v: the first call took %.3f s, and %.3f s before", c, first, before)
			}
			others()
			if third := others(); third > 1.05*before {
				t.Errorf("%+v: the third call took %.3f s, and %.3f s before", c, third, before)
			}
			g.slow(c.slow, 1)
			others()
			if healed := slices.Max(g.broadcast(0, long, 1)); healed > 1.05*before {
				t.Errorf("%+v: once healed, all took %.3f s, and %.3f s before", c, healed, before)
			}
		})
	}
}

func TestAShortMessageGoesRoundALateLink(t *testing.T) {
	onGrid(t, 3, func(g *grid) {
		g.broadcast(0, 8, 1)
		g.latency[0][2].Store(int64(500 * time.Millisecond))
		if first := g.broadcast(0, 8, 1)[2]; first > 0.15 {
			t.Errorf("the second tree took %.3f s", first)
		}
		g.broadcast(0, 8, 1)
		for range 2 * pingsPerSample {
			g.broadcast(0, 8, 1)
		}
		if later := g.broadcast(0, 8, 1)[2]; later > 2.1*usual.Latency {
			t.Errorf("after re-planning it took %.3f s", later)
		}
	})
}

func TestABusyGatewayStillRelays(t *testing.T) {
	onGrid(t, 3, func(g *grid) {
		out, in := g.groups[0].Stream(0, fabric.Signature{1}, long), g.groups[2].Stream(0, fabric.Signature{1}, long)
		if err := errors.Join(out.Write(g.ctx, message(long)), in.Read(g.ctx, make([]byte, long)), g.engines[0].Drain(g.ctx)); err != nil {
			t.Fatal(err)
		}
		if g.sent(1) < long {
			t.Errorf("site 1 passed on %d bytes", g.sent(1))
		}
		if left := g.engines[1].Unreceived(); len(left) != 1 || left[0].Signature != (fabric.Signature{1}) || left[0].Size != long {
			t.Errorf("unreceived: %+v", left)
		}
	})
}

func TestARootRunsOnlySoFarAhead(t *testing.T) {
	onGrid(t, 2, func(g *grid) {
		ctx, cancel := context.WithTimeout(g.ctx, time.Hour)
		defer cancel()
		for calls := 0; ; calls++ {
			stream := g.groups[0].Stream(0, fabric.Signature{}, 1)
			if err := stream.Write(ctx, []byte{1}); err != nil || calls > mostMessages {
				if calls != mostMessages || !errors.Is(err, context.DeadlineExceeded) {
					t.Errorf("after %d calls: %v", calls, err)
				}
				return
			}
		}
	})
}

func TestAMismatchDeliversNothing(t *testing.T) {
	onGrid(t, 2, func(g *grid) {
		out, in := g.groups[0].Stream(0, fabric.Signature{1}, 1), g.groups[1].Stream(0, fabric.Signature{2}, 1)
		got := []byte{0}
		err := errors.Join(out.Write(g.ctx, []byte{9}), in.Read(g.ctx, got))
		if m, ok := errors.AsType[*fabric.MismatchError](err); !ok || m.Signature[0] != 1 || m.Want[0] != 2 || got[0] != 0 {
			t.Errorf("got %v, %v", got, err)
		}
	})
}

func TestACutLinkIsAnErrorWithinTheTimeout(t *testing.T) {
	onGrid(t, 2, func(g *grid) {
		g.latency[0][1].Store(int64(time.Hour))
		stream, start := g.groups[0].Stream(0, fabric.Signature{}, long), time.Now()
		err := errors.Join(stream.Write(g.ctx, message(long)), g.engines[0].Drain(g.ctx))
		if lost, ok := errors.AsType[*fabric.RankError](err); !ok || lost.Rank != 1 || time.Since(start) > 31*time.Second {
			t.Errorf("after %v: %v", time.Since(start), err)
		}
	})
}

// A stray frame may fail its link, but must not crash the engine.
func FuzzFrames(f *testing.F) {
	ranks := []int{0, 1, 2}
	costs := wide.NewCosts(3, func(_, _ int) wide.Link { return usual })
	var l link
	l.post(header{kind: kindOpen}, opening{ranks: ranks, plan: wide.TTCC(costs, 0, 3, 2)}.append(nil))
	l.post(header{kind: kindChunk}, []byte{1, 2})
	l.post(header{kind: kind(wide.Have), chunk: 1}, nil)
	l.post(header{kind: kindChunk, chunk: 1}, []byte{3})
	l.post(header{kind: kindSample}, appendEdge(nil, wide.Edge{From: 1, To: 2, Link: usual}))
	l.post(header{kind: kindPing}, nil)
	f.Add(l.control)
	f.Fuzz(func(t *testing.T, frames []byte) {
		e := New(nowhere{}, 1, ranks, costs)
		defer e.Close()
		if err := e.read(e.newLink(0), bytes.NewReader(frames)); err == nil {
			t.Error("the end of the connection went unnoticed")
		}
	})
}

type nowhere struct{}

func (nowhere) Dial(context.Context, int) (net.Conn, error) { return nil, net.ErrClosed }
func (nowhere) Lost(int, error)                             {}
func (nowhere) Timeout() time.Duration                      { return time.Second }
