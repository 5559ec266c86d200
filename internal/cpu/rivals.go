package cpu

import (
	"math"

	"github.com/volley-hpc/volley/driver"
	"github.com/volley-hpc/volley/internal/abi"
	"github.com/volley-hpc/volley/internal/contest"
)

// ForcedBody, unless negative, picks the body of every entry that has rivals. Tests set it to reach each.
var ForcedBody = -1

// contestFor returns the contest among a launch's bodies, or nil if there is none.
func contestFor(l *driver.Launch, entry *driver.Entry) *contest.Contest {
	if entry.Contests == nil || ForcedBody >= 0 {
		return nil
	}
	width, height, depth := grid(l)
	return entry.Contests.Of(int(min(float64(width)*float64(height*depth), math.MaxInt32)))
}

// leadingBody returns the body that a launch starts with.
func leadingBody(l *driver.Launch, entry *driver.Entry) int {
	if c := contestFor(l, entry); c != nil {
		return c.Leader()
	}
	return max(ForcedBody, 0) % (1 + entry.Rivals)
}

// openContest returns the contest that a launch should take samples for, or nil. A short one would time only overheads.
func openContest(l *driver.Launch, entry *driver.Entry, work nanos) *contest.Contest {
	if c := contestFor(l, entry); c != nil && work >= workPerThread && c.IsOpen(now()) {
		return c
	}
	return nil
}

// compete is [seat.run] for a job with an open contest. The caller takes the samples, and other threads follow the leader.
func (s *seat) compete(c *contest.Contest, i int) (items float64) {
	task := &s.runner.task
	if task.Body = c.Leader(); s.index > 0 || !c.IsOpen(now()) {
		return s.run(i)
	}
	task.Body = c.Next()
	start := now()
	if items = s.run(i); s.runner.err == nil {
		end := now()
		c.Record(contest.Sample{Body: task.Body, Items: items, Took: end - start}, end)
	}
	return items
}

// gangWidth returns how wide a tile must be for the bodies that may run it. It leaves a tile for each thread.
func gangWidth(l *driver.Launch, entry *driver.Entry, threads int) int {
	if entry.RivalX == 0 {
		return entry.GangX
	}
	if c := contestFor(l, entry); leadingBody(l, entry) == 0 && (c == nil || !c.IsOpen(now())) {
		return entry.GangX
	}
	width, height, depth := grid(l)
	share := ceilDiv(width, ceilDiv(threads, min(height*depth, threads)))
	return max(entry.GangX, min(entry.RivalX, abi.FloorPowerOfTwo(share)))
}
