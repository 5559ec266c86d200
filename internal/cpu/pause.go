package cpu

import (
	"math/rand/v2"
	"runtime"
	"runtime/metrics"
	"sync"
	"time"

	"github.com/volley-hpc/volley/internal/abi"
)

// yieldEvery is how long a kernel keeps its thread from timers and other goroutines.
const yieldEvery = 400 * time.Microsecond

var epoch = time.Now()

// now reads the monotonic clock.
func now() time.Duration { return time.Since(epoch) }

// yield lets other goroutines and timers run, and returns the time. A single turn
// would starve those that yield often themselves, as runtime.GC does after each
// span that it sweeps. Turns take a global lock, so the threads share their number.
func yield() time.Duration {
	const turnsInAll = 48
	start := now()
	turns := turnsInAll / runtime.GOMAXPROCS(0)
	if turns == turnsInAll && !othersAreRunnable() {
		turns = 1
	}
	for ; ; turns-- {
		runtime.Gosched()
		if t := now(); turns <= 1 || t-start > yieldEvery {
			return t
		}
	}
}

// runnable is shared because a sample escapes, and launches must not allocate.
var runnable = struct {
	sync.Mutex
	samples []metrics.Sample
}{samples: []metrics.Sample{{Name: "/sched/goroutines/runnable:goroutines"}}}

func othersAreRunnable() bool {
	runnable.Lock()
	defer runnable.Unlock()
	metrics.Read(runnable.samples)
	return runnable.samples[0].Value.Uint64() > 0
}

// Pause is called by a running entry, and reports whether it must stop. Its
// prologue is where the runtime preempts a kernel.
//
//go:noinline
func Pause(task *abi.Task) (stop bool) {
	if task.Control != nil {
		return (*runner)(task.Control).pause()
	}
	// A direct call of an entry has nowhere to keep the time, so it yields by chance.
	const pausesPerYield = 16
	if rand.Uint32()%pausesPerYield == 0 {
		yield()
	}
	return false
}

func (r *runner) pause() (stop bool) {
	t := now()
	if r.yielded == 0 {
		r.yielded = t
		r.noteLongGang()
	} else if t-r.yielded >= yieldEvery {
		t = yield()
		r.yielded = t
	}
	return r.cancelled() || r.seat != nil && r.seat.pause(t)
}

func (r *runner) cancelled() bool {
	err := r.ctx.Err()
	if err != nil {
		r.err = err
	}
	return err != nil
}

// Fail gives the reason why an entry written in Go is about to return abi.Stopped.
func Fail(task *abi.Task, err error) { (*runner)(task.Control).err = err }

// A Pacer pauses an entry written in Go. It notices cancellation before every
// item, and reads the clock less and less often.
type Pacer struct {
	runner      *runner
	cancellable bool
	left, next  int // items until a pause, and from that to the one after
}

// NewPacer returns a pacer for one task.
func NewPacer(task *abi.Task) Pacer {
	r := (*runner)(task.Control)
	p := Pacer{runner: r, cancellable: r.ctx.Done() != nil, left: mostItemsPerPause, next: mostItemsPerPause}
	if r.entry.Loops {
		p.left, p.next = 1, 1
	}
	return p
}

const mostItemsPerPause = 1024

// Stop is called before each item, and reports whether the entry must stop.
func (p *Pacer) Stop() bool {
	p.left--
	return (p.left <= 0 || p.cancellable) && p.check()
}

func (p *Pacer) check() bool {
	if p.left > 0 {
		return p.runner.cancelled()
	}
	p.left, p.next = p.next, min(2*p.next, mostItemsPerPause)
	return p.runner.pause()
}
