package fabric

import (
	"fmt"
	"slices"
	"sync/atomic"
	"time"
)

// A link is the data lane to one peer. The endpoint's lock guards it.
type link struct {
	e      *Endpoint
	peer   int
	wire   wire    // nil until the lane is open
	near   *direct // nil unless the peer shares memory
	active bool    // whether it is in e.active

	outbox  queue   // sends with a frame to write
	replies []frame // the link's own frames, which go first
	out     outgoing
	offers  map[uint64]*Request // sends that were offered
	lastID  uint64
	debt    int // the cost of the whole messages that the peer may not have received

	posted    queue
	in        incoming
	early     arrivals
	matched   map[uint64]*Request // receives that wait for pieces or copy
	unpaid    int                 // the cost of the received messages that the peer has not heard of
	inquiring bool
	finished  bool // whether the peer has sent its last message
}

// A frame is a header with a payload that the link owns.
type frame struct {
	header
	payload []byte
}

const (
	// A sender offers its messages while the receiver may hold this much of them unreceived.
	creditLimit = 16 << 20
	// messageCost is added to the length of each, so that empty ones count too.
	messageCost = 128
	// A pass writes or reads about this much before it turns to the other, or to another link.
	turnSize = 64 << 10
)

func (e *Endpoint) linkTo(peer int) *link {
	p := &e.peers[peer]
	if p.link == nil {
		p.link = &link{e: e, peer: peer, offers: map[uint64]*Request{}, matched: map[uint64]*Request{}}
		e.links = append(e.links, p.link)
		if e.finishing {
			p.link.finish()
		}
		e.want(peer, dataLane)
	}
	return p.link
}

// admit readies a request and returns its link, or ends it and returns nil.
func (e *Endpoint) admit(r *Request, s stage) *link {
	r.Err, r.Received, r.moved, r.carry = nil, 0, 0, r.carry[:0]
	switch {
	case r.Peer < 0 || r.Peer >= len(e.peers):
		r.Err = fmt.Errorf("there is no rank %d in a job of %d", r.Peer, len(e.peers))
	case e.troubled.Load():
		r.Err = e.errLocked(r.Channel.Team)
	}
	if r.Err != nil {
		return nil
	}
	r.link, r.stage = e.linkTo(r.Peer), s
	r.starts++
	atomic.StoreUint32(&r.busy, 1)
	return r.link
}

// owes reports whether the link has something to write.
func (l *link) owes() bool { return l.out.open || len(l.replies) > 0 || l.outbox.head != nil }

// expects reports whether anything here waits for the peer's frames.
func (l *link) expects() bool {
	return l.posted.head != nil || l.in.request != nil || len(l.offers) > 0 || len(l.matched) > 0 ||
		l.e.finishing && !l.finished
}

// touch puts the link among those that are polled, if it has work.
func (l *link) touch() {
	if !l.active && (l.owes() || l.expects()) {
		l.active = true
		l.e.active = append(l.e.active, l)
	}
}

// poll moves what it can without blocking, and reports whether it moved anything.
// It reads only what is expected, unless it drains: a message that is read too early is copied twice.
func (l *link) poll(drain bool) bool {
	if l.wire == nil {
		return false
	}
	moved := l.transmit()
	moved = l.receive(drain) || moved
	if l.near != nil {
		moved = l.copyChunk() || moved
	}
	if len(l.replies) > 0 {
		moved = l.transmit() || moved
	}
	return moved
}

func (l *link) reply(k kind, word uint64) {
	l.replies = append(l.replies, frame{header: header{kind: k, words: Signature{word}}})
}

// Cancel ends a request now, unless it is done. A receive that had no message yet leaves it
// for the next receive; otherwise the rest is dropped, and the send succeeds. A send of
// which a part has gone may still arrive, or else its receive ends with ErrAbandoned.
func (e *Endpoint) Cancel(r *Request) {
	if r.Done() {
		return
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	if l := r.link; r.stage != done {
		l.abort(r, ErrCanceled)
		l.settle()
	}
}

// settle sends the frames that the link owes, or has them sent in the background,
// since no request may be left to wait for them.
func (l *link) settle() {
	if l.wire != nil {
		l.transmit()
	}
	if l.touch(); l.owes() {
		l.e.sweepSoon()
	}
}

// abort ends a request at whatever stage it has reached.
func (l *link) abort(r *Request, err error) {
	switch r.stage {
	case queued:
		l.outbox.remove(r)
	case writing:
		l.out.detach(r)
	case offered, streaming:
		l.withdraw(r)
	case posted:
		l.posted.remove(r)
	case reading:
		l.in.request = nil
	case accepted, copying:
		l.dropMatched(r)
		l.reply(kindTaken, r.offer.id)
	}
	r.end(err)
}

// abortIf ends the requests that are chosen.
func (l *link) abortIf(chosen func(*Request) bool, err error) {
	for _, r := range l.pending() {
		if r.stage != done && chosen(r) {
			l.abort(r, err)
		}
	}
}

// pending lists the link's requests, some of them twice.
func (l *link) pending() []*Request {
	var all []*Request
	for _, r := range [...]*Request{l.out.request, l.in.request} {
		if r != nil {
			all = append(all, r)
		}
	}
	for _, q := range [...]queue{l.outbox, l.posted} {
		for r := q.head; r != nil; r = r.next {
			all = append(all, r)
		}
	}
	for _, byID := range [...]map[uint64]*Request{l.offers, l.matched} {
		for _, r := range byID {
			all = append(all, r)
		}
	}
	return all
}

// missed notes that a request waits for a peer that has finished.
func (l *link) missed() {
	if !l.e.finishing && !l.inquiring {
		l.inquiring = true
		go l.inquire()
	}
}

// inquiryTime is the least that a finished peer is waited for, which lets a caller cancel a wait that it no longer needs.
const inquiryTime = 100 * time.Millisecond

// inquire fails the job in a finished peer's name, unless that finds that it made a different call, and revokes the team.
func (l *link) inquire() {
	e := l.e
	e.mu.Lock()
	defer e.mu.Unlock()
	for waiting := l.pending(); len(waiting) > 0 && e.announced == nil; waiting = l.pending() {
		r := waiting[0]
		starts := r.starts
		s := e.serviceLocked(l.peer)
		s.post(header{kind: kindStall, channel: r.Channel, words: r.Signature}, nil)
		e.mu.Unlock()
		time.Sleep(inquiryTime)
		s.ping()
		e.mu.Lock()
		if slices.Contains(l.pending(), r) && r.starts == starts && (r.stage == posted || r.stage == offered) {
			go e.fail(&RankError{l.peer, fmt.Sprintf("has finished, but rank %d still waits for it", e.rank)})
			return
		}
	}
	l.inquiring = false
}

// malformed fails the job: bytes that it needs are lost.
func (l *link) malformed(what string) {
	go l.e.fail(&RankError{l.peer, "broke the protocol: " + what})
}
