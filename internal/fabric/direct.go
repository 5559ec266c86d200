package fabric

import (
	"errors"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/volley-hpc/volley/internal/pages"
)

const (
	// minDirect is the shortest message that is copied once, straight between the ranks' buffers.
	minDirect = 16 << 10
	// Outside a segment that takes the system's help. It pays from minPinned up, from
	// minDistant where the ring is slow, and from minCrowded where the ring's two copies cannot overlap.
	minCrowded, minDistant, minPinned = 32 << 10, 128 << 10, 256 << 10
	// directChunk is the most that one end claims of a message that both copy.
	directChunk = 512 << 10
	// bounceSize is the most that the system copies for a Sink at once.
	bounceSize = 256 << 10
	// helperPatience bounds the wait for a chunk that the sender has claimed. One that
	// takes longer is not being copied: the sender is stopped or dead.
	helperPatience = time.Second
)

// Experiment turns off techniques within a host, to show what they are worth. A benchmark sets it before it joins.
var Experiment struct {
	NoHelping   bool // the receiver alone makes a direct copy
	NoFragments bool // a message goes through a ring in parts as large as that allows
}

// A board lets both ends copy one message: the receiver claims chunks from the
// front, and the sender, if it has nothing better to do, from the back.
type board struct {
	claims atomic.Uint64 // a claim
	helped atomic.Uint64 // a claim whose back is the first chunk that the sender has finished
	// withdrawn counts the offers that the sender has taken back. It rises before their memory
	// is reused, so a receiver that has heard of them all has copied nothing stale.
	withdrawn atomic.Uint64
	// target is where the sender is about to write. The kernel reads it from here,
	// so a receiver that gives up can disarm a sender that was stopped at that moment.
	target remoteRange
	_      [cacheLine]byte
}

// A remoteRange is a struct iovec.
type remoteRange struct{ address, length atomic.Uintptr }

// A claim says that the chunks from front up to back of the offer with that id are free.
type claim struct {
	id          uint16
	front, back int
}

const claimMask = 1<<24 - 1

func (c claim) pack() uint64 { return uint64(c.id)<<48 | uint64(c.front)<<24 | uint64(c.back) }

func unpack(w uint64) claim {
	return claim{uint16(w >> 48), int(w >> 24 & claimMask), int(w & claimMask)}
}

// chunkSize halves a message, so that a short one has work for both ends too.
// A chunk to merge fits in the bounce buffer.
func chunkSize(size int, merging bool) int {
	half := (size/2 + bulkAlign) &^ (bulkAlign - 1)
	if merging {
		return min(half, bounceSize)
	}
	return min(half, directChunk)
}

// A direct is what a link knows of a peer on the same host.
type direct struct {
	wire *ringWire
	pid  int // 0 once the system has refused to copy between the processes
	// proven says that it has allowed it.
	proven bool

	copies      queue // receives; the first is under way
	shared      bool  // whether the first is on the board
	merging     bool  // whether the sender has been asked to merge its chunks, and not just to copy them
	invitation  [offerSize]byte
	withdrawals uint64

	helping *Request // the send that the peer has put on the board
	target  location
	operand operand
}

// prefersDirect reports whether one copy and a round trip should beat two copies that overlap.
func (l *link) prefersDirect(r *Request) bool {
	d := l.near
	switch {
	case l.locate(r.Data).offset != 0:
		return true
	case d.pid == 0 || len(r.Data) < minCrowded:
		return false
	case d.wire.stager.distant > 0 && len(r.Data) >= minDistant:
		d.wire.stager.distant--
		return true
	case l.e.crowded:
		return (r.Unit == 0 || len(r.Data) >= minPinned/2) && l.e.pages.huge(r.Data)
	case r.Unit > 0 && r.OneWay: // the receiver merges from the ring while the sender fills it
		return false
	}
	return len(r.Data) >= minPinned && l.e.pages.huge(r.Data)
}

func (l *link) locate(b []byte) location {
	if l.near == nil {
		return location{}
	}
	return l.e.segments.locate(b)
}

// startCopy reports whether the receive can read the sender's memory, and queues it if so.
func (l *link) startCopy(r *Request) bool {
	if !l.e.segments.visit(l.peer, r.offer.at, r.Received, func([]byte) {}) && !l.canRead(r.offer.at) {
		return false
	}
	r.stage = copying
	l.near.copies.push(r)
	return true
}

func (l *link) canRead(at location) bool {
	d := l.near
	if !d.proven && d.pid != 0 {
		err := readProcess(d.pid, uintptr(at.address), make([]byte, 1))
		if d.proven = err == nil; err != nil && !errors.Is(err, syscall.EFAULT) {
			d.pid = 0
		}
	}
	return d.proven
}

// copyChunk takes one step of a direct copy, and reports whether there was one to take.
func (l *link) copyChunk() bool {
	d := l.near
	r := d.copies.head
	switch {
	case r == nil:
		return d.helping != nil && l.help(d.helping)
	case r.moved == 0 && !d.shared && l.wantsHelp(r):
		l.share(r)
		return true
	case d.shared:
		return l.pullShared(r)
	case r.moved < r.Received:
		return l.pull(r, r.moved, min(4*directChunk, r.Received-r.moved))
	}
	return l.endCopy(r)
}

// wantsHelp reports whether the sender is likely to be idle, and can copy a part of the message to its place.
func (l *link) wantsHelp(r *Request) bool {
	return (r.Sink == nil || r.Spare && r.Received >= minPinned || l.canShareMerge(r)) && len(l.offers) == 0 && !l.e.crowded && !Experiment.NoHelping
}

// share puts a receive on the board, and invites the sender.
func (l *link) share(r *Request) {
	l.near.merging = l.canShareMerge(r)
	size := chunkSize(r.Received, l.near.merging)
	all := claim{uint16(r.offer.id), 0, (r.Received + size - 1) / size}.pack()
	b := &l.near.wire.in.board
	b.helped.Store(all)
	b.claims.Store(all)
	l.near.shared = true
	at := l.locate(r.Data[:r.Received])
	invitation := frame{header: header{kind: kindHelp, channel: at.segment, words: Signature{r.offer.id, at.address, at.offset}}}
	if l.near.merging {
		invitation.payload = operand{l.locate(r.Merge.With), r.Merge.PeerFirst}.appendTo(l.near.invitation[:0])
	}
	l.replies = append(l.replies, invitation)
}

func (l *link) pullShared(r *Request) bool {
	b := &l.near.wire.in.board
	old := b.claims.Load()
	c := unpack(old)
	if c.front == c.back {
		if unpack(b.helped.Load()).back != c.back {
			return false
		}
		if r.Sink != nil && !l.near.merging && r.moved < r.Received {
			orderForRaceDetector()
			l.e.deliver(r, r.Data[r.moved:min(r.moved+directChunk, r.Received)]) // what the sender has put there
			return true
		}
		return l.endCopy(r)
	}
	size := chunkSize(r.Received, l.near.merging)
	offset := c.front * size
	c.front++
	return !b.claims.CompareAndSwap(old, c.pack()) || l.pull(r, offset, min(size, r.Received-offset))
}

// pull copies a part of the message, or gives it to the Sink.
func (l *link) pull(r *Request, offset, n int) bool {
	r.moved = offset
	if l.e.segments.visit(l.peer, r.offer.at, r.Received, func(src []byte) { l.e.deliver(r, src[offset:][:n]) }) {
		return true
	}
	if err := l.readPeer(r, offset, n); err != nil {
		// The sender has died, or it has withdrawn; or its memory is of a kind that only it can read.
		l.stopCopy(r)
		r.stage = accepted
		l.replies = append(l.replies, frame{header: header{kind: kindAccept, words: Signature{r.offer.id, uint64(r.moved)}}})
	}
	return true
}

// readPeer has the system copy a part of the message. For a Sink it goes through a buffer that stays in the cache.
func (l *link) readPeer(r *Request, offset, n int) error {
	address := uintptr(r.offer.at.address)
	if r.Sink == nil {
		err := readProcess(l.near.pid, address+uintptr(offset), r.Data[offset:][:n])
		if err == nil {
			r.moved += n
		}
		return err
	}
	for r.moved < offset+n {
		piece := r.Data[r.moved:min(r.moved+bounceSize, offset+n)]
		if !r.Spare {
			piece = l.e.bounceBuffer(len(piece))
		}
		if err := readProcess(l.near.pid, address+uintptr(r.moved), piece); err != nil {
			return err
		}
		l.e.deliver(r, piece)
	}
	return nil
}

func (e *Endpoint) bounceBuffer(n int) []byte {
	if e.bounce == nil {
		e.bounce = pages.Aligned(bounceSize)
	}
	return e.bounce[:n]
}

func (l *link) endCopy(r *Request) bool {
	d := l.near
	if d.wire.in.board.withdrawn.Load() != d.withdrawals {
		return false
	}
	orderForRaceDetector()
	d.shared = false
	d.copies.remove(r)
	delete(l.matched, r.offer.id)
	l.reply(kindTaken, r.offer.id)
	r.end(nil)
	return true
}

// stopCopy returns when the sender can no longer write to the receive's memory.
func (l *link) stopCopy(r *Request) {
	d := l.near
	if d.shared && d.copies.head == r {
		d.shared = false
		b := &d.wire.in.board
		back := unpack(b.claims.Swap(0)).back
		b.target.length.Store(0)
		for start := time.Now(); unpack(b.helped.Load()).back != back && time.Since(start) < helperPatience; {
			time.Sleep(time.Millisecond)
			b.target.length.Store(0)
		}
	}
	d.copies.remove(r)
}

// help copies or merges the last free chunk of a send into the receiver's memory.
func (l *link) help(r *Request) bool {
	d := l.near
	b := &d.wire.out.board
	helped, old := b.helped.Load(), b.claims.Load()
	c, merging := unpack(old), d.operand.at.address != 0
	if c.id != uint16(r.offer.id) || c.front == c.back || unpack(helped).id != c.id || merging && r.Merge == nil {
		d.helping = nil
		return false
	}
	c.back--
	size := chunkSize(len(r.Data), merging)
	offset := c.back * size
	chunk := r.Data[offset:min(offset+size, len(r.Data))]
	b.target.address.Store(uintptr(d.target.address) + uintptr(offset))
	b.target.length.Store(uintptr(len(chunk)))
	if !b.claims.CompareAndSwap(old, c.pack()) {
		return true
	}
	if merging && !l.mergeChunk(r, offset, chunk) || !merging && !l.putChunk(r, offset, chunk) {
		d.helping = nil
		if b.giveBack(c) {
			d.wire.rouse(wantsFrames)
			return true
		}
	}
	d.finishChunk(helped, c)
	return true
}

// putChunk copies the bytes for a claimed chunk to their place, and reports whether it could.
func (l *link) putChunk(r *Request, offset int, chunk []byte) bool {
	d := l.near
	return l.e.segments.visit(l.peer, d.target, len(r.Data), func(dst []byte) { copy(dst[offset:], chunk) }) ||
		writeProcess(d.pid, &d.wire.out.board.target, chunk) == nil
}

// finishChunk tells the receiver of the chunk that the sender claimed last, unless it has given up.
func (d *direct) finishChunk(helped uint64, mine claim) {
	orderForRaceDetector()
	d.wire.out.board.helped.CompareAndSwap(helped, claim{mine.id, 0, mine.back}.pack())
	d.wire.rouse(wantsFrames)
}

// giveBack frees the chunk that the sender claimed last, unless the receiver has given up.
func (b *board) giveBack(mine claim) bool {
	for {
		old := b.claims.Load()
		c := unpack(old)
		if old == 0 || c.id != mine.id {
			return false
		}
		c.back++
		if b.claims.CompareAndSwap(old, c.pack()) {
			return true
		}
	}
}
