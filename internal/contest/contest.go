// Package contest finds which of a kernel's bodies is fastest on this machine and this data.
//
// The bodies give the same results, so launches may mix them. Now and then the leader and
// a challenger take turns at neighbouring tiles, and each pair of times is a vote.
package contest

import (
	"math"
	"math/bits"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// A vote is the logarithm of the ratio of two times, between -1 and 1. That of long tiles, which are less noisy, counts more.
	longTile, longWeight = 100 * time.Microsecond, 2
	// A challenge ends at this score or after so many votes, and the challenger needs this mean to lead.
	decisiveScore, mostVotes, leastMean = 3, 12, 0.06
	// Between rounds a contest rests for a multiple of the time that the last took, which doubles while the leader stays.
	leastRest, mostRest = 50, 1600
)

// Contests holds one for each size of launch, since the caches favour different bodies.
type Contests [8]Contest

// New returns the contests among so many bodies, led by the first.
func New(bodies int) *Contests {
	all := new(Contests)
	for i := range all {
		all[i].bodies, all[i].challenger, all[i].rest = bodies, 1, leastRest
	}
	return all
}

// Of returns the contest for launches of so many items.
func (all *Contests) Of(items int) *Contest {
	const bitsPerClass = 3
	return &all[min(bits.Len(uint(items))/bitsPerClass, len(all)-1)]
}

// A Contest is safe for concurrent use. Its times are from any one clock.
type Contest struct {
	leader  atomic.Int64
	reopens atomic.Int64

	mutex              sync.Mutex
	bodies, challenger int
	turns              int
	waiting            Sample // for the other of its pair
	score              float64
	votes              int
	spent              time.Duration // in this round
	rest               int
}

// A Sample is the time that a body took for some items.
type Sample struct {
	Body  int
	Items float64
	Took  time.Duration
}

// Leader returns the best body so far.
func (c *Contest) Leader() int { return int(c.leader.Load()) }

// IsOpen reports whether the contest wants samples.
func (c *Contest) IsOpen(now time.Duration) bool { return int64(now) >= c.reopens.Load() }

// Next returns the body to time. The order within pairs alternates.
func (c *Contest) Next() int {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.turns++; c.turns&2 == 0 {
		return c.Leader()
	}
	return c.challenger
}

// Record takes a sample that has just ended.
func (c *Contest) Record(s Sample, now time.Duration) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if s.Took <= 0 || !c.IsOpen(now) || s.Body != c.challenger && s.Body != c.Leader() {
		return
	}
	c.spent += s.Took
	leading, challenging := c.waiting, s
	if c.waiting.Took == 0 || c.waiting.Body == s.Body {
		c.waiting = s
		return
	}
	if c.waiting = (Sample{}); s.Body != c.challenger {
		leading, challenging = challenging, leading
	}
	c.score, c.votes = c.score+vote(leading, challenging), c.votes+1
	if math.Abs(c.score) >= decisiveScore || c.votes == mostVotes {
		c.settle(now)
	}
}

func vote(leading, challenging Sample) float64 {
	gain := math.Log2(float64(leading.Took) / leading.Items / (float64(challenging.Took) / challenging.Items))
	if gain = min(max(gain, -1), 1); min(leading.Took, challenging.Took) >= longTile {
		return gain * longWeight
	}
	return gain
}

// settle ends a challenge. Bodies challenge in the order of their numbers, and the round ends with the last.
func (c *Contest) settle(now time.Duration) {
	if c.score >= leastMean*float64(c.votes) {
		c.leader.Store(int64(c.challenger))
		c.rest = leastRest
	}
	c.score, c.votes, c.turns = 0, 0, 0
	for {
		if c.challenger++; c.challenger == c.bodies {
			c.reopens.Store(int64(now + c.spent*time.Duration(c.rest)))
			c.challenger, c.spent, c.rest = 0, 0, min(2*c.rest, mostRest)
		}
		if c.challenger != c.Leader() {
			return
		}
	}
}
