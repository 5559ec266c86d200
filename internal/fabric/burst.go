package fabric

import "unsafe"

// MaxBurst is the longest message of a burst.
const MaxBurst = minFragment

// A Burst is a run of short messages of one call, through shared memory. It holds the endpoint's lock throughout
// and uses no requests, which saves most of the cost. Its frames are ordinary ones, so the peer need not use a burst.
// Where a method reports false it has done nothing, and the caller ends the burst and goes on with requests.
type Burst struct {
	Channel   Channel
	Signature Signature

	e        *Endpoint
	patience int   // polls left
	reading  *link // of the last Recv
}

// Begin starts a burst, unless the team or the job may have failed.
func (b *Burst) Begin(e *Endpoint) bool {
	const spins, turns = 8000, 32 // some microseconds of polling, or turns of the scheduler
	e.mu.Lock()
	if e.troubled.Load() && e.errLocked(b.Channel.Team) != nil {
		e.mu.Unlock()
		return false
	}
	switch b.e = e; {
	case e.inProcess || e.pollers > 0:
		b.patience = 0
	case e.crowded:
		b.patience = turns
	default:
		b.patience = spins
	}
	return true
}

// End ends a burst that has begun.
func (b *Burst) End() { b.e.mu.Unlock() }

// Send sends a message, if that can be done at once.
func (b *Burst) Send(peer int, data []byte) bool {
	p := &b.e.peers[peer]
	l := p.link
	if l == nil || l.near == nil || l.owes() || l.debt+len(data) > creditLimit {
		return false
	}
	if !l.near.wire.writeWhole(&b.Channel, &b.Signature, data) {
		return false
	}
	l.debt += len(data) + messageCost
	p.sent += int64(len(data))
	return true
}

// Recv waits a little for a message of just that size, and returns it where it lies. It is aligned for any type, and valid until Release.
func (b *Burst) Recv(peer, size int) ([]byte, bool) {
	l := b.e.peers[peer].link
	if l == nil || l.near == nil || l.in.left != 0 || len(l.early.lists) > 0 && l.early.lists[b.Channel].head != nil {
		return nil, false
	}
	w := l.near.wire
	s, lap := w.in.next(), w.in.lap()
	flag := s.flag.Load()
	for ; flag>>56 != lap; flag = s.flag.Load() {
		if b.patience--; b.patience < 0 {
			return nil, false
		}
		if b.e.crowded {
			yieldCPU()
		}
	}
	orderForRaceDetector()
	if flag != wholeFlag(lap, size) || s.channel != b.Channel || !sameWords(&s.words, &b.Signature) {
		return nil, false
	}
	if w.view = s.inline[:min(size, inlineSize)]; size > inlineSize {
		w.view = w.in.bulk[w.in.offset():][:size]
	}
	b.reading = l
	return w.view, true
}

func sameWords(a, b *Signature) bool { return a[0] == b[0] && a[1] == b[1] && a[2] == b[2] }

// Release follows each Recv that succeeds.
func (b *Burst) Release() {
	l := b.reading
	w := l.near.wire
	l.pay(len(w.view))
	if len(w.view) <= inlineSize && w.in.slot%(ringSlots/8) != 0 {
		w.view = nil
		w.in.advance(0) // the writer can do without a few slots, and hears of them later
	} else {
		w.release()
	}
	if len(l.replies) > 0 {
		l.settle()
	}
}

// wholeFlag returns the flag of a message that is a single fragment.
func wholeFlag(lap uint64, size int) uint64 {
	return lap<<56 | uint64(kindWhole)<<48 | uint64(size)<<24 | uint64(size)
}

// writeWhole writes a message as a single fragment, if there is room for that.
func (w *ringWire) writeWhole(c *Channel, words *Signature, data []byte) bool {
	n := len(data)
	if n > inlineSize && n > len(w.out.bulk)-w.out.offset() || !w.hasRoom(n) {
		return false
	}
	s := w.out.next()
	if n > inlineSize {
		copy(w.out.bulk[w.out.offset():], data)
	} else {
		copy(s.inline[:], data)
	}
	s.channel.Team, s.channel.Tag = c.Team, c.Tag
	s.words[0], s.words[1], s.words[2] = words[0], words[1], words[2]
	orderForRaceDetector()
	s.flag.Store(wholeFlag(w.out.lap(), n))
	w.out.advance(n)
	w.rouse(wantsFrames)
	// If the next message is like this one, it will find its lines here.
	own((*byte)(unsafe.Pointer(w.out.next())), min(headerSize+n, cacheLine))
	if n > inlineSize {
		own(&w.out.bulk[w.out.offset()], n)
	}
	return true
}
