package cpu

import (
	"sync"
	"sync/atomic"
	"time"
	"unsafe"

	"github.com/volley-hpc/volley/internal/hint"
)

// spinFor is how long a thread polls before it sleeps: about what waking it takes.
const spinFor = 100 * time.Microsecond

// A workerPool holds the goroutines that help every job. They start when first
// needed and never end. The same seat goes to the same worker when it is free, so
// that a repeated launch finds its data in the same caches.
type workerPool struct {
	growing sync.Mutex
	workers atomic.Pointer[[]*worker]

	// A run of jobs, each too short to repay waking a worker: when the latest
	// should end, and their work so far.
	_               [cacheLine]byte
	runEnd, runWork atomic.Int64
}

var pool workerPool

// first returns so many workers.
func (p *workerPool) first(count int) []*worker {
	if workers := p.workers.Load(); workers != nil && len(*workers) >= count {
		return (*workers)[:count]
	}
	p.growing.Lock()
	defer p.growing.Unlock()
	var workers []*worker
	if old := p.workers.Load(); old != nil {
		workers = *old
	}
	for len(workers) < count {
		w := &worker{wake: make(chan struct{}, 1)}
		workers = append(workers, w)
		go w.serve()
	}
	p.workers.Store(&workers)
	return workers[:count]
}

// shouldWake reports whether a job that starts at t, or the run of jobs that it
// belongs to, is long enough to wake sleeping workers for.
func (p *workerPool) shouldWake(work nanos, t time.Duration) bool {
	const worthWaking = int64(spinFor / 2)
	if work >= nanos(worthWaking) {
		return true
	}
	if end := p.runEnd.Swap(int64(t) + int64(work)); int64(t)-end > int64(spinFor/2) {
		p.runWork.Store(0)
	}
	return p.runWork.Load() >= 2*worthWaking || p.runWork.Add(int64(work)) >= 2*worthWaking
}

// offer gives the seats that have no worker to those of the first few that are
// free. It reports whether it woke any.
func (p *workerPool) offer(seats []*seat, few int, wake bool) (woke bool) {
	workers := p.first(few)
	for _, w := range workers[:min(len(workers), len(seats))] {
		hint.Write(uintptr(unsafe.Pointer(&w.mailbox)), 1)
	}
	for _, s := range seats {
		if s.worker == nil && s.state.Load() != untaken {
			s.state.Store(untaken)
		}
		for ; s.worker == nil && len(workers) > 0; workers = workers[1:] {
			w := workers[0]
			if !wake && w.asleep.Load() || !w.mailbox.CompareAndSwap(nil, s) {
				continue
			}
			s.worker = w
			if w.asleep.Load() && w.asleep.CompareAndSwap(true, false) {
				w.wake <- struct{}{}
				woke = true
			}
		}
	}
	return woke
}

type worker struct {
	// mailbox is nil, a seat on offer, or occupied.
	mailbox atomic.Pointer[seat]
	// Whoever clears asleep, if not the worker itself, sends on wake.
	asleep atomic.Bool
	wake   chan struct{}
	_      [cacheLine]byte
}

var occupied = new(seat)

// withdraw takes an offer back, and reports false if the worker has accepted it.
func (w *worker) withdraw(s *seat) bool {
	return w.mailbox.Load() == s && w.mailbox.CompareAndSwap(s, nil)
}

func (w *worker) serve() {
	yielded := now()
	var args uintptr // a repeated launch has them where they were
	for {
		var s *seat
		if !spinUntil(func() bool {
			if s = w.mailbox.Load(); s == nil {
				return false
			}
			// Each line comes from the caller's core, so they are all asked for at once.
			s.prefetch()
			hint.Read(args, 2*cacheLine)
			return w.mailbox.CompareAndSwap(s, occupied)
		}) {
			w.sleep()
			yielded = now()
			continue
		}
		args = uintptr(s.job.launch.Args)
		s.help()
		w.mailbox.Store(nil)
		s.leave()
		if now()-yielded >= yieldEvery {
			yielded = yield()
		}
	}
}

func (w *worker) sleep() {
	w.asleep.Store(true)
	if w.mailbox.Load() == nil || !w.asleep.CompareAndSwap(true, false) {
		<-w.wake
	}
}

// spinUntil polls for a short while, and reports whether ready came true. The
// number of polls is bounded too, for clocks that are coarse or faked.
func spinUntil(ready func() bool) bool {
	const pollsPerReading, mostPolls = 32, 1 << 18
	var deadline time.Duration
	for polls := 1; polls < mostPolls; polls++ {
		if ready() {
			return true
		}
		hint.Relax()
		if polls%pollsPerReading != 0 {
			continue
		}
		if t := now(); deadline == 0 {
			deadline = t + spinFor
		} else if t > deadline {
			break
		}
	}
	return false
}
