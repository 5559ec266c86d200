package netbench

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"runtime"
	"slices"
	"sync/atomic"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/volley-hpc/volley/internal/fabric"
	"github.com/volley-hpc/volley/pgas"
)

// A clockGate is a page that the ranks of one host share. The last rank to arrive sets the start, a moment ahead.
type clockGate struct {
	job            context.Context // ends if a rank is lost, which will then never arrive
	page           []byte
	arrived, start *atomic.Int64
	ball           *atomic.Int64 // ranks 0 and 1 raise it in turns
	me, hits       int64
	ranks, rounds  int64
	previous       int64
	crowded        bool
}

// openGate returns a clock gate if all ranks can map one file in /dev/shm.
func openGate(ctx context.Context, team *pgas.Team) (gate, error) {
	const pageSize = 4096
	name := []byte(rand.Text())
	path := func() string { return fmt.Sprintf("/dev/shm/volleynet.%s", name) }
	if team.Rank() == 0 && os.WriteFile(path(), make([]byte, pageSize), 0o600) == nil {
		defer func() { _ = os.Remove(path()) }()
	}
	if err := pgas.Broadcast(ctx, team, name, 0); err != nil {
		return nil, err
	}
	type finding struct {
		cpus     unix.CPUSet
		unmapped bool
	}
	page, err := mapFile(path(), pageSize)
	found := []finding{{unmapped: err != nil}}
	_ = unix.SchedGetaffinity(0, &found[0].cpus) // without it the gate yields, which is only slower
	err = pgas.AllReduceFunc(ctx, team, found, found, func(a, b finding) finding {
		for i := range a.cpus {
			a.cpus[i] |= b.cpus[i]
		}
		return finding{a.cpus, a.unmapped || b.unmapped}
	})
	g := &clockGate{job: fabric.OfTeam(team).Context(), page: page, me: int64(team.Rank()), ranks: int64(team.Size()), crowded: team.Size() > found[0].cpus.Count()}
	if err != nil || found[0].unmapped {
		g.close()
		return &barrierGate{team: team}, err
	}
	word := func(at int) *atomic.Int64 { return (*atomic.Int64)(unsafe.Pointer(&page[at])) }
	g.arrived, g.start, g.ball = word(0), word(128), word(256)
	return g, nil
}

func mapFile(path string, size int) ([]byte, error) {
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	return unix.Mmap(int(file.Fd()), 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
}

func (g *clockGate) pass(ctx context.Context) (int64, error) {
	const lead = 2000 // ns
	entered := now()
	if g.rounds++; g.arrived.Add(1) == g.rounds*g.ranks {
		g.start.Store(now() + lead)
	}
	for g.start.Load() == g.previous {
		if err := g.pause(ctx, g.crowded, entered); err != nil {
			return 0, err
		}
	}
	g.previous = g.start.Load()
	for now() < g.previous {
		continue
	}
	return g.previous, nil
}

// pause follows a poll that found nothing.
func (g *clockGate) pause(ctx context.Context, yield bool, since int64) error {
	const patience = 200e6 // ns
	if yield {
		_, _, _ = unix.RawSyscall(unix.SYS_SCHED_YIELD, 0, 0, 0)
	}
	if now()-since < patience {
		return nil
	}
	runtime.Gosched()
	return cmp.Or(context.Cause(ctx), context.Cause(g.job))
}

func (g *clockGate) hop(ctx context.Context) (int64, error) {
	const batches, hops, spins = 9, 32, 4096
	start, err := g.pass(ctx)
	if err != nil || g.me > 1 || g.ranks < 2 {
		return 0, err
	}
	var times [batches]int64
	for b := range times {
		began := now()
		for end := g.hits + hops; g.hits < end; g.hits += 2 {
			for spin := 0; g.ball.Load() != g.hits+g.me; spin++ {
				if spin < spins {
					continue
				}
				if err := g.pause(ctx, true, start); err != nil {
					return 0, err
				}
			}
			g.ball.Store(g.hits + g.me + 1)
		}
		times[b] = (now() - began) / hops
	}
	slices.Sort(times[:])
	return times[batches/2], nil
}

func (*clockGate) agree(_ context.Context, more bool) (bool, error) { return more, nil }

func (g *clockGate) close() {
	if g.page != nil {
		_ = unix.Munmap(g.page)
	}
}

// adviseHugePages is advice: without huge pages the buffer works all the same.
func adviseHugePages(b []byte) { _ = unix.Madvise(b, unix.MADV_HUGEPAGE) }
