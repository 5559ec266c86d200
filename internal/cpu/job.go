package cpu

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"
	"unsafe"

	"github.com/volley-hpc/volley/driver"
	"github.com/volley-hpc/volley/internal/contest"
	"github.com/volley-hpc/volley/internal/hint"
)

// A job is a launch that workers may help with. The caller starts on its tiles
// alone; it is divided when it looks long or has turned out to be.
type job struct {
	// What every thread reads. None of it points into a stack.
	ctx      context.Context
	launch   driver.Launch
	entry    *driver.Entry
	contest  *contest.Contest // nil unless it is open
	tiling   tiling
	totals   unsafe.Pointer
	itemwise bool    // totals has one for each item
	shares   []*seat // the seats that were given tiles; nil until the job is divided
	// firstVictim is the first of shares that others may steal from.
	firstVictim int
	plan        accumulationPlan
	// failed is the first tile that has failed, and failedAt when one first did.
	failed, failedAt atomic.Int64

	// The caller's own.
	_          [cacheLine]byte
	seats      []*seat // the first is the caller's; they are kept from one launch to the next
	seated     int     // how many are in use
	threads    int
	started    time.Duration // 0 until a pause, for most jobs that look very short
	next       int           // until it is divided, the first tile not begun
	overdue    bool          // it should be divided once the caller's tile ends
	sinceYield time.Duration // the time of launches too short to yield
	scratch    scratch
	_          [cacheLine]byte
}

var spareJobs = sync.Pool{New: func() any { return new(job) }}

// runJob runs a launch of about so much work on up to so many threads.
func runJob(ctx context.Context, l *driver.Launch, entry *driver.Entry, work nanos, threads int) error {
	j := spareJobs.Get().(*job)
	useful := usefulThreads(work, threads)
	for _, s := range j.seats[:min(useful, len(j.seats))] {
		hint.Write(uintptr(unsafe.Pointer(&s.share)), 1)
	}
	j.open(ctx, l, entry, work, threads)
	if worthTiming(entry, work) {
		j.started = now()
	}
	var waking time.Duration
	if useful > 1 {
		j.divide(work, useful, false)
		if j.recruit(pool.shouldWake(work, j.started)) {
			waking = now() - j.started
		}
	}
	items := j.seats[0].work()
	var busy time.Duration
	if j.started != 0 {
		busy = now() - j.started - waking
	}
	for _, s := range j.seats[1:j.seated] {
		s.dismiss()
		s.collect()
	}

	err := j.firstError()
	if err == nil {
		j.record(busy, items)
		j.mergeCopies()
		switch {
		case j.itemwise:
			err = j.foldItems(ctx, l)
		case l.Kernel.Reduction != nil:
			err = j.foldTiles(ctx, l)
		}
	}
	due := j.close(busy)
	spareJobs.Put(j)
	if due {
		yield()
	}
	return err
}

func (j *job) open(ctx context.Context, l *driver.Launch, entry *driver.Entry, work nanos, threads int) {
	j.ctx, j.entry, j.threads, j.contest = ctx, entry, threads, openContest(l, entry, work)
	j.launch = driver.Launch{Kernel: l.Kernel, Origin: l.Origin, Size: l.Size, Args: l.Kernel.Blocks.Clone(l.Args), Part: l.Part}
	c := chooseCut(l, entry, work, threads)
	j.tiling, j.itemwise = newTiling(l, &entry.Traits, c, tileCount(entry, work, threads)), c.itemwise
	if reduction := l.Kernel.Reduction; reduction != nil {
		j.reserveTotals()
		if reduction.AlongX {
			j.launch.Results = l.Results
		}
	}
	if j.failed.Load() != noFailure {
		j.failed.Store(noFailure)
	}
	j.addSeats(1)
	j.shares, j.started, j.next = nil, 0, 0
	j.seats[0].sit()
}

// close lets go of the launch's memory, and reports whether the caller is due to yield.
func (j *job) close(busy time.Duration) (due bool) {
	for _, s := range j.seats[:j.seated] {
		s.vacate()
	}
	j.launch.Kernel.Blocks.Release(j.launch.Args)
	j.ctx, j.launch.Args, j.launch.Results, j.launch.Part = nil, nil, nil, nil
	j.seated, j.overdue = 0, false
	j.plan = accumulationPlan{copied: j.plan.copied[:0]}
	if j.sinceYield += busy; j.sinceYield < 2*yieldEvery {
		return false
	}
	j.sinceYield = 0
	return busy < yieldEvery
}

// addSeats brings the number in use up to count.
func (j *job) addSeats(count int) {
	for len(j.seats) < count {
		j.seats = append(j.seats, &seat{job: j, index: len(j.seats), left: make(chan struct{}, 1)})
	}
	j.seated = max(j.seated, count)
}

// divide deals the tiles that the caller has not begun among the threads, unless
// accumulations forbid it. During a task they cannot be made atomic, so such a job
// is marked overdue instead.
func (j *job) divide(work nanos, threads int, duringTask bool) {
	next, end := j.next, j.tiling.count()
	if next == end {
		j.threads = 1
		return
	}
	j.plan.choose(&j.launch, j.entry, work, j.threads)
	if j.overdue = j.plan.atomic && duringTask; j.overdue {
		return
	}
	j.threads = j.plan.threads
	j.seats[0].runner.task.Atomic = j.plan.atomic
	if j.plan.atomic {
		threads = j.threads
	}
	threads = min(threads, j.threads, end-next+1)
	j.addSeats(threads)
	j.shares = j.seats[:threads]
	if j.firstVictim = 0; !duringTask && end-next < 2*threads {
		j.firstVictim = 1
	}
	for i, s := range j.shares {
		s.share.set(next+(end-next)*i/threads, next+(end-next)*(i+1)/threads)
	}
}

// recruit offers the empty seats to workers, and reports whether it had to wake any.
func (j *job) recruit(wake bool) (woke bool) {
	return j.seated > 1 && pool.offer(j.seats[1:j.seated], j.threads-1, wake)
}

// lateAfter is how long the caller works before it calls for all the help there is.
const lateAfter = 40 * time.Microsecond

// seekHelp is called now and then by the caller, whatever the estimate was.
func (j *job) seekHelp(t time.Duration, duringTask bool) {
	if j.started == 0 {
		j.started = t
	}
	if t-j.started < lateAfter || j.threads == 1 || j.overdue && duringTask {
		return
	}
	if j.shares == nil {
		j.divide(nanos(t-j.started)*nanos(j.tiling.count())/nanos(j.next), j.threads, duringTask)
	}
	if slices.ContainsFunc(j.shares, (*seat).hasTiles) {
		j.addSeats(min(j.threads, j.tiling.count()))
		j.recruit(true)
	}
}
