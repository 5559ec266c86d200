package fabric

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"syscall"
	"time"
)

const (
	// There are this many heartbeats in a timeout, and a rank is lost when it has missed
	// fatalSilence. The rest of the time is for the news to spread.
	beatsPerTimeout = 10
	fatalSilence    = 7
	// A rank that is suspected is blamed after this long, unless the tree names another.
	suspicionGrace = time.Second
	// Last words get this long to leave.
	farewellTime = 250 * time.Millisecond
	// Calls under way get this long to end before bad news stops them.
	lingerTime = 100 * time.Millisecond
)

// health is what has gone wrong, guarded by the endpoint's lock.
type health struct {
	announced *RankError // the failure, from when the peers are told of it
	err       error      // the same once they have been, or ErrClosed
	revoked   map[uint64]*revocation
	teams     map[uint64]teamContext
}

type revocation struct {
	err     error // for this rank
	account *RevokedError
}

type teamContext struct {
	ctx    context.Context
	cancel context.CancelCauseFunc
}

// patience is how long a peer may take to answer.
func (e *Endpoint) patience() time.Duration { return e.timeout / beatsPerTimeout * (fatalSilence + 1) }

// monitor counts heartbeats and not time, so a job that is suspended as a whole blames nobody when it resumes.
func (e *Endpoint) monitor() {
	ticker := time.NewTicker(e.timeout / beatsPerTimeout)
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
		case <-e.ctx.Done():
			return
		}
		for i := range e.peers {
			s := e.peers[i].service.Load()
			if s == nil || !s.attached.Load() || isClosed(s.ended) {
				continue
			}
			s.post(header{kind: kindBeat}, nil)
			if s.silence++; s.heard.Swap(false) || s.handling.Load() {
				s.silence = 0
			} else if s.silence >= fatalSilence {
				e.fail(&RankError{s.peer, fmt.Sprintf("is frozen or cut off: rank %d has heard nothing from it for %v",
					e.rank, e.timeout/beatsPerTimeout*fatalSilence)})
			}
		}
	}
}

func isClosed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}

// lost handles the end of a service lane. A neighbour that left for another's sake would have said so first.
func (e *Endpoint) lost(s *service, cause error) {
	e.mu.Lock()
	parted := slices.Contains(e.heard[lastRound], s.peer)
	e.mu.Unlock()
	switch {
	case parted:
	case slices.Contains(e.neighbours, s.peer):
		e.fail(e.blame(s.peer, cause))
	default:
		s.finish()
		_ = e.Suspect(s.peer, cause)
	}
}

func (e *Endpoint) blame(peer int, cause error) *RankError {
	for _, death := range []error{io.EOF, io.ErrUnexpectedEOF, syscall.ECONNRESET, syscall.EPIPE} {
		if errors.Is(cause, death) {
			return &RankError{peer, "has died, or has exited without closing its team"}
		}
	}
	return &RankError{peer, fmt.Sprintf("has lost its connection with rank %d: %v", e.rank, cause)}
}

// Suspect reports a broken connection to a peer. Unless the real culprit is named within a moment,
// the job fails in the peer's name. It blocks until then, and returns the job's error.
func (e *Endpoint) Suspect(peer int, cause error) error {
	if !waitFor(e.ctx.Done(), time.Now().Add(min(suspicionGrace, e.timeout/beatsPerTimeout*2))) {
		e.mu.Lock()
		leaving := e.rounds > lastRound // the peer may rightly be gone
		e.mu.Unlock()
		if !leaving {
			e.fail(e.blame(peer, cause))
		}
	}
	<-e.ctx.Done()
	return context.Cause(e.ctx)
}

// waitFor reports whether a channel closes before a deadline.
func waitFor(c <-chan struct{}, deadline time.Time) bool {
	timer := time.NewTimer(time.Until(deadline))
	defer timer.Stop()
	select {
	case <-c:
		return true
	case <-timer.C:
		return false
	}
}

// fail ends the job. The peers hear first: this rank's program may exit as soon as it
// knows, and they would blame it.
func (e *Endpoint) fail(failure *RankError) {
	e.mu.Lock()
	if e.announced != nil || e.closed {
		e.mu.Unlock()
		return
	}
	e.announced = failure
	services := slices.Clone(e.services)
	for _, s := range services {
		s.announce(failure)
	}
	e.mu.Unlock()

	deadline := time.Now().Add(farewellTime)
	for _, s := range services {
		if s.attached.Load() {
			waitFor(s.flushed, deadline)
		}
	}
	if failure.Rank != e.rank {
		e.Linger()
	}
	e.stop(failure)
}

// Linger gives slower ranks a moment to end a call that the rank at fault had done its part in.
// The error then comes from the call that it belongs to, and not from the one before.
func (e *Endpoint) Linger() {
	waitFor(e.ctx.Done(), time.Now().Add(min(lingerTime, e.timeout/beatsPerTimeout)))
}

// announce repeats the revocations first, since one may be the failure's cause, and may
// still be on its way through the tree. The caller holds the endpoint's lock.
func (s *service) announce(failure *RankError) {
	for team, r := range s.e.revoked {
		news := r.frame(team)
		s.post(news.header, news.payload)
	}
	s.post(header{kind: kindFailure, words: Signature{uint64(failure.Rank)}}, text(failure.Reason))
	s.finish()
}

// stop ends every request, present and future, with an error.
func (e *Endpoint) stop(err error) {
	e.mu.Lock()
	if e.err == nil {
		e.err = err
	}
	e.troubled.Store(true)
	for _, l := range e.links {
		l.abortIf(func(*Request) bool { return true }, e.err)
	}
	e.cancel(e.err)
	e.rouseAll()
	e.mu.Unlock()
}

// Revoke fails the team's requests, present and future, on every rank, with a *RevokedError.
// Here they fail with the reason itself.
func (e *Endpoint) Revoke(team uint64, reason error) {
	account := &RevokedError{Rank: e.rank, Reason: reason.Error()}
	e.mu.Lock()
	defer e.mu.Unlock()
	e.revokeLocked(team, account, reason)
}

func (e *Endpoint) revokeLocked(team uint64, account *RevokedError, local error) {
	if e.revoked[team] != nil || e.announced != nil || e.err != nil {
		return
	}
	r := &revocation{local, account}
	if local == nil {
		r.err = account
	}
	if e.revoked == nil {
		e.revoked = map[uint64]*revocation{}
	}
	e.revoked[team] = r
	e.troubled.Store(true)
	news := r.frame(team)
	for _, peer := range e.neighbours {
		e.serviceLocked(peer).post(news.header, news.payload)
	}
	for _, l := range e.links {
		l.abortIf(func(q *Request) bool { return q.Channel.Team == team }, r.err)
		l.forget(team)
		l.touch()
	}
	if t, ok := e.teams[team]; ok {
		t.cancel(r.err)
	}
	e.sweepSoon()
	e.rouseAll()
}

// Spread gives the neighbours a moment to hear of all revocations. After it this rank
// may exit, and the others will still learn why their team broke.
func (e *Endpoint) Spread() {
	told := make(chan struct{})
	go func() {
		defer close(told)
		e.pingNeighbours()
	}()
	waitFor(told, time.Now().Add(farewellTime))
}

// pingNeighbours returns when they have handled all that was posted before, or the job has ended.
func (e *Endpoint) pingNeighbours() {
	var told sync.WaitGroup
	for _, peer := range e.neighbours {
		told.Go(e.serviceTo(peer).ping)
	}
	told.Wait()
}

// repeatRevocation tells a peer that waits in a revoked team, sooner than the tree may.
func (s *service) repeatRevocation(team uint64) {
	s.e.mu.Lock()
	defer s.e.mu.Unlock()
	if r := s.e.revoked[team]; r != nil {
		news := r.frame(team)
		s.post(news.header, news.payload)
	}
}

// forget drops the early messages of a team.
func (l *link) forget(team uint64) {
	l.early.dropIf(func(a *arrival) bool {
		if a.Channel.Team == team && a.offer.id == 0 {
			l.pay(a.Size)
		}
		return a.Channel.Team == team
	})
}

func (r *revocation) frame(team uint64) frame {
	h := header{kind: kindRevoke, channel: Channel{Team: team}, words: Signature{uint64(r.account.Rank)}}
	return frame{h, text(r.account.Reason)}
}

func parseRevocation(h *header, reason []byte) *RevokedError {
	return &RevokedError{int(h.words[0]), string(reason)}
}

// Err returns the error that revoked the team, or else the one that has ended the job, or nil.
func (e *Endpoint) Err(team uint64) error {
	if !e.troubled.Load() {
		return nil
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.errLocked(team)
}

func (e *Endpoint) errLocked(team uint64) error {
	switch {
	case e.revoked[team] != nil:
		return e.revoked[team].err
	case e.err == nil && e.finishing:
		return ErrClosed
	}
	return e.err
}

// Context ends when the job fails or the endpoint closes. Its cause is the *RankError or ErrClosed.
func (e *Endpoint) Context() context.Context { return e.ctx }

// TeamContext ends when the team is revoked, or with Context. Its cause is Err(team).
func (e *Endpoint) TeamContext(team uint64) context.Context {
	e.mu.Lock()
	defer e.mu.Unlock()
	t, ok := e.teams[team]
	if !ok {
		t.ctx, t.cancel = context.WithCancelCause(e.ctx)
		if r := e.revoked[team]; r != nil {
			t.cancel(r.err)
		}
		if e.teams == nil {
			e.teams = map[uint64]teamContext{}
		}
		e.teams[team] = t
	}
	return t.ctx
}
