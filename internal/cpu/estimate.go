package cpu

import (
	"math"
	"math/rand/v2"
	"time"

	"github.com/volley-hpc/volley/driver"
)

// nanos is an amount of work, as one thread's time. A range's can exceed any integer.
type nanos float64

const (
	// workPerThread is the least that repays handing it to a spinning worker.
	workPerThread nanos = 1200
	// One in sampleEvery launches of at least sampleFrom is timed even though it
	// looks too short to share, in case the estimate is low.
	sampleFrom  nanos  = 150
	sampleEvery uint32 = 64
)

// estimate prefers what was measured to what the compiler guessed.
func estimate(l *driver.Launch, entry *driver.Entry) nanos {
	picos := entry.Measured.Load()
	if picos == 0 {
		picos = int64(entry.Cost)
	}
	width, height, depth := grid(l)
	return nanos(width) * nanos(height*depth) * nanos(picos) * 1e-3
}

// Estimate guesses one thread's time for a launch, in nanoseconds. It is sure unless
// the items hold loops, which may run for any time.
func (d Device) Estimate(l *driver.Launch) (work float64, sure bool) {
	entry := l.Kernel.Entries[d.ISAFor(l.Kernel)]
	return float64(estimate(l, entry)), !entry.Loops
}

// mayNeedHelp reports whether a launch should be a job. A single task could not be
// shared once it had begun, so any launch with loops is, unless it is one gang, and short or not to be cut.
func mayNeedHelp(l *driver.Launch, entry *driver.Entry, work nanos) bool {
	switch {
	case isOneGang(l, entry):
		return mayCut(entry) && (work >= workPerThread || entry.Measured.Load() == 0)
	case entry.Loops || work >= 2*workPerThread:
		return true
	}
	return work >= sampleFrom && sampled()
}

func isOneGang(l *driver.Launch, entry *driver.Entry) bool {
	width, height, depth := grid(l)
	return width <= entry.GangX && height <= entry.GangY && depth == 1
}

// worthTiming is false for most of the jobs that exist only in case a loop runs long.
func worthTiming(entry *driver.Entry, work nanos) bool {
	return !entry.Loops || work >= workPerThread || entry.Measured.Load() == 0 || sampled()
}

func sampled() bool { return rand.Uint32()%sampleEvery == 0 }

// usefulThreads weighs each thread's part of the work against the time that the
// caller spends on inviting them one by one.
func usefulThreads(work nanos, threads int) int {
	const invitation nanos = 100
	if work < 2*workPerThread {
		return 1
	}
	return int(min(float64(threads), float64(work/workPerThread), math.Sqrt(float64(work/invitation))))
}

// tileCount balances the price of a task against the idle time at a job's end.
// Items with loops may be uneven, or far slower than they look.
func tileCount(entry *driver.Entry, work nanos, threads int) int {
	const mostForSurprises = 16
	useful := usefulThreads(work, threads)
	switch {
	case !entry.Loops:
		return useful * int(min(max(work/nanos(useful)/10_000, 1), 64))
	case entry.Measured.Load() == 0:
		return threads * 256
	}
	return max(useful*int(min(work/nanos(useful)/3_000, 256)), 2*useful, min(2*threads, mostForSurprises))
}

// record refines the entry's cost. Small changes are not worth a write that every
// launching thread would have to fetch.
func (j *job) record(busy time.Duration, items float64) {
	if busy == 0 || items == 0 || j.plan.atomic {
		return
	}
	picos := max(int64(float64(busy)*1e3/items), 1)
	if old := j.entry.Measured.Load(); picos < old-old/4 || picos > old+old/4 {
		j.entry.Measured.Store(picos)
	}
}
