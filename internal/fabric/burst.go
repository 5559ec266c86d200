package fabric

import (
	"unsafe"

	"github.com/volley-hpc/volley/internal/hint"
)

// A burst is not cut into fragments, so its copies in and out do not overlap. That loses nothing up to
// MaxBurst, or up to MaxTradedBurst between two ranks that are both busy sending.
const MaxBurst, MaxTradedBurst = 8 << 10, 64 << 10

// fetchAhead is about as many bytes as a core can have on their way at once.
const fetchAhead = 2 << 10

// A Burst is a short message through shared memory, of a call that is made over and over. It uses no request, which saves
// most of the cost. Its frame is an ordinary one, so the peer need not use a burst.
// Where a method fails it has done nothing, and the caller goes on with a request.
//
// The methods take the bits that this call adds to the first word of the signature.
type Burst struct {
	e         *Endpoint
	peer      *peer
	size      int
	channel   Channel
	signature Signature
	patience  int // in polls
}

// NewBurst returns a burst of a message to or from a peer.
func (e *Endpoint) NewBurst(peer int, c Channel, s Signature, size int) Burst {
	const spins, turns = 8000, 32 // some microseconds of polling, or turns of the scheduler
	b := Burst{e, &e.peers[peer], size, c, s, spins}
	if e.inProcess {
		b.patience = 0
	} else if e.crowded {
		b.patience = turns
	}
	return b
}

// Send sends the message as a single fragment, if that can be done at once.
func (b *Burst) Send(bits uint64, data unsafe.Pointer) bool {
	e, n := b.e, b.size
	e.mu.Lock()
	l := b.peer.link
	if l == nil || l.near == nil || l.owes() || l.debt+n > creditLimit || e.troubled.Load() && e.errLocked(b.channel.Team) != nil {
		e.mu.Unlock()
		return false
	}
	w := l.near.wire
	if !w.out.isUnbroken(n) || !w.fits(n) && !w.hasRoom(n) || n >= minDirect && l.prefersDirect(&Request{Data: unsafe.Slice((*byte)(data), n)}) {
		e.mu.Unlock()
		return false
	}
	s := w.out.next()
	if n > minFragment {
		w.stage(unsafe.Slice((*byte)(data), n), n)
	} else {
		CopyShort(w.out.place(s, n), data, n)
	}
	s.channel.Team, s.channel.Tag = b.channel.Team, b.channel.Tag
	s.words[0], s.words[1], s.words[2] = b.signature[0]|bits, b.signature[1], b.signature[2]
	orderForRaceDetector()
	s.flag.Store(wholeFlag(w.out.lap(), n))
	w.out.advance(n)
	w.rouse(wantsFrames)
	l.debt += n + messageCost
	b.peer.sent += int64(n)
	// If the next message is like this one, it will find its lines here.
	hint.Write(uintptr(unsafe.Pointer(w.out.next())), min(headerSize+n, cacheLine))
	if n > inlineSize && n <= minFragment {
		hint.Write(addressOf(w.out.bulk[w.out.offset():]), n)
	}
	e.mu.Unlock()
	return true
}

// Linger precedes the Recv that starts a call. Where ranks move in step, a look at once would take the
// slot's line from a sender that is still copying, and so cost two more crossings.
func (b *Burst) Linger() {
	if b.size > inlineSize {
		hint.Relax()
	}
}

// Recv waits a little for the message, and returns where it lies, or else nil. It is aligned for any type.
// Unless Recv fails, it holds the endpoint's lock until Release.
func (b *Burst) Recv(bits uint64) unsafe.Pointer {
	e, n := b.e, b.size
	e.mu.Lock()
	l := b.peer.link
	if l == nil || l.near == nil || l.in.left != 0 || len(l.early.lists) > 0 && l.early.lists[b.channel].head != nil ||
		!l.near.wire.in.isUnbroken(n) || e.troubled.Load() && e.errLocked(b.channel.Team) != nil {
		e.mu.Unlock()
		return nil
	}
	in := &l.near.wire.in
	s, want := in.next(), wholeFlag(in.lap(), n)
	message, flag := in.place(s, n), s.flag.Load()
	for patience := b.patience; flag>>56 != want>>56 && patience > 0 && e.pollers == 0; patience-- {
		if e.crowded {
			yieldCPU()
		}
		flag = s.flag.Load()
	}
	orderForRaceDetector()
	if flag != want || (s.channel.Team^b.channel.Team)|uint64(s.channel.Tag^b.channel.Tag)|
		(s.words[0]^(b.signature[0]|bits))|(s.words[1]^b.signature[1])|(s.words[2]^b.signature[2]) != 0 {
		e.mu.Unlock()
		return nil
	}
	if n > inlineSize {
		hint.Read(uintptr(message), min(n, fetchAhead))
	}
	return message
}

// Release follows each Recv that succeeds.
func (b *Burst) Release() {
	l := b.peer.link
	w := l.near.wire
	l.pay(b.size)
	// The writer can do without a few slots, and hears of them later.
	if w.in.advance(b.size); b.size > inlineSize || w.in.slot%(ringSlots/8) == 0 {
		w.announceRoom()
	}
	if len(l.replies) > 0 {
		l.settle()
	}
	b.e.mu.Unlock()
}

// CopyShort copies n bytes. It spares a call for the commonest lengths.
func CopyShort(dst, src unsafe.Pointer, n int) {
	if n == 8 {
		*(*[8]byte)(dst) = *(*[8]byte)(src)
	} else if n > 0 {
		copy(unsafe.Slice((*byte)(dst), n), unsafe.Slice((*byte)(src), n))
	}
}

// isUnbroken reports whether a fragment at this position would end before the bulk area does.
func (r *ringEnd) isUnbroken(n int) bool { return n <= inlineSize || n <= len(r.bulk)-r.offset() }

// place returns where the fragment of the next slot lies.
func (r *ringEnd) place(s *slot, n int) unsafe.Pointer {
	if n > inlineSize {
		return unsafe.Pointer(&r.bulk[r.offset()])
	}
	return unsafe.Pointer(&s.inline)
}

// wholeFlag returns the flag of a message that is a single fragment.
func wholeFlag(lap uint64, size int) uint64 {
	return lap<<56 | uint64(kindWhole)<<48 | uint64(size)<<24 | uint64(size)
}
