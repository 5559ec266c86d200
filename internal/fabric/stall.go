package fabric

import (
	"fmt"
	"slices"
	"time"
)

const (
	firstProbe    = 250 * time.Millisecond
	probeInterval = time.Second
	// A wait is logged once it has lasted for the job's timeout, or for this long.
	firstLog = 30 * time.Second
)

// A stallClock times one long wait. It tells the peers that are waited for, and later the user.
type stallClock struct {
	began      time.Time
	probe, log time.Duration // when next
}

// waited returns the length of the wait, and whether it is time to log it.
func (s *stallClock) waited(e *Endpoint) (time.Duration, bool) {
	if s.began.IsZero() {
		*s = stallClock{time.Now(), firstProbe, min(e.timeout, firstLog)}
	}
	waited := time.Since(s.began)
	if waited < s.log {
		return waited, false
	}
	s.log = 2 * waited
	return waited, true
}

// check does what is due, and returns the time until more is. The caller holds the lock.
func (s *stallClock) check(e *Endpoint, requests []*Request) time.Duration {
	waited, logging := s.waited(e)
	probing := waited >= s.probe
	if probing {
		s.probe = waited + probeInterval
	}
	var peers []int
	var call *Request
	for _, r := range requests {
		if r == nil || r.stage == done || r.Idle {
			continue
		}
		if probing && r.Peer != e.rank {
			e.serviceLocked(r.Peer).post(header{kind: kindStall, channel: r.Channel, words: r.Signature}, nil)
		}
		if logging {
			peers, call = append(peers, r.Peer), r
		}
	}
	if call != nil {
		slices.Sort(peers)
		go e.logWait(waited, slices.Compact(peers), call.Channel, call.Signature)
	}
	return min(s.probe, s.log) - waited
}

func (e *Endpoint) logWait(waited time.Duration, peers []int, c Channel, s Signature) {
	call := ""
	if name := e.describe.Load(); name != nil {
		call = " in " + (*name)(c, s)
	}
	e.logWaiting(waited, RankList(peers)+call)
}

func (e *Endpoint) logWaiting(waited time.Duration, what string) {
	e.log(fmt.Sprintf("rank %d has waited %v for %s", e.rank, waited.Round(100*time.Millisecond), what))
}

// RankList names the first few of some ranks.
func RankList(ranks []int) string {
	const most = 8
	list := fmt.Sprint("rank ", ranks[0])
	for _, r := range ranks[1:min(len(ranks), most)] {
		list += fmt.Sprint(", rank ", r)
	}
	if len(ranks) > most {
		list += fmt.Sprintf(" and %d more", len(ranks)-most)
	}
	return list
}

// OnStall sets a function that hears, on a goroutine of the endpoint's, that a peer has long been
// waiting for this rank: after a quarter of a second, then each second. Comparing calls there finds
// mismatches in which no message arrives. It may call Revoke.
func (e *Endpoint) OnStall(hear func(from int, c Channel, s Signature)) { e.onStall.Store(&hear) }

// Describe sets how the log of a long wait names a call.
func (e *Endpoint) Describe(name func(Channel, Signature) string) { e.describe.Store(&name) }
