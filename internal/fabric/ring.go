package fabric

import (
	"sync/atomic"
	"unsafe"

	"github.com/volley-hpc/volley/internal/hint"
	"github.com/volley-hpc/volley/internal/pages"
)

const (
	// cacheLine is two lines on x86, which fetches them in pairs.
	cacheLine  = 128
	ringSlots  = 128
	inlineSize = cacheLine - headerSize
	bulkAlign  = cacheLine // above inlineSize, so that the end of the area is never too short to use

	minFragment = 4 << 10
	maxFragment = 32 << 10
)

// A slot holds a header or announces more of a payload. Its flag is written last, and
// shares a cache line with the header and the first 16 bytes.
type slot struct {
	flag    atomic.Uint64 // from the top: the lap, 8 bits; the kind, 8; the frame's length, 24; the fragment's, 24
	channel Channel
	words   Signature
	inline  [inlineSize]byte
}

// A ring carries frames one way. A fragment too long for its slot lies in the bulk area
// after the ring. Flags never share memory with payloads, so old bytes cannot pass for one.
type ring struct {
	slots [ringSlots]slot
	freed atomic.Uint64 // the reader's position: slots in the high half, bulk bytes in the low
	_     [cacheLine - 8]byte
	// asleep is what the reader's rank sleeps for.
	asleep atomic.Uint32
	_      [cacheLine - 4]byte
	board  board
}

const (
	wantsFrames = 1 << iota
	wantsRoom
)

const ringHeaderSize = (int(unsafe.Sizeof(ring{})) + 4095) &^ 4095

// A ringEnd is one rank's position in a ring.
type ringEnd struct {
	*ring
	bulk  []byte // of a power of two bytes
	align uint32 // of fragments in bulk
	slot  uint32
	bytes uint32
}

func newRingEnd(memory []byte) ringEnd {
	bulk := memory[ringHeaderSize:]
	return ringEnd{ring: (*ring)(unsafe.Pointer(&memory[0])), bulk: bulk, align: uint32(min(max(len(bulk)/64, bulkAlign), minFragment))}
}

// next returns the slot at this position. Slots and short fragments follow each other in no steady stride, and fragments
// start pages where there is room, lest the reader's prefetcher take the lines that the writer is about to fill.
func (r *ringEnd) next() *slot {
	i := r.slot % ringSlots
	return &r.slots[i*(i+1)/2%ringSlots] // triangular numbers visit every slot once
}

func (r *ringEnd) lap() uint64 { return uint64(uint8(r.slot/ringSlots + 1)) }
func (r *ringEnd) offset() int { return int(r.bytes) & (len(r.bulk) - 1) }

func (r *ringEnd) advance(fragment int) {
	r.slot++
	if fragment > inlineSize {
		r.bytes += (uint32(fragment) + r.align - 1) &^ (r.align - 1)
	}
	if fragment > inlineSize && fragment <= minFragment {
		const golden = 0x9e3779b1
		r.bytes += r.slot * golden >> 30 * r.align
	}
}

// A ringWire is a wire through memory.
type ringWire struct {
	in, out  ringEnd
	freed    uint64 // out.freed, when last read
	fragment int    // the size into which this frame is cut
	view     []byte // the fragment being read
	stager   stager
	ringPeer func()
	unmap    func()
}

// fits reports whether a fragment has room, by what was last heard of the reader.
func (w *ringWire) fits(fragment int) bool {
	return w.out.slot-uint32(w.freed>>32) < ringSlots &&
		(fragment <= inlineSize || int(w.out.bytes-uint32(w.freed))+fragment <= len(w.out.bulk))
}

func (w *ringWire) hasRoom(fragment int) bool {
	if !w.fits(fragment) {
		w.freed = w.out.freed.Load()
	}
	return w.fits(fragment)
}

func (w *ringWire) write(h *header, payload []byte) (int, bool) {
	if h != nil {
		part := max(h.length/8, min(h.length/4, 2*minFragment))
		w.fragment = min(max(part&^(bulkAlign-1), minFragment), maxFragment, len(w.out.bulk)/4)
		if Experiment.NoFragments {
			w.fragment = len(w.out.bulk) / 2
		}
	}
	n := min(len(payload), w.fragment)
	if n > inlineSize {
		n = min(n, len(w.out.bulk)-w.out.offset())
	}
	if !w.hasRoom(n) {
		return 0, false
	}
	s := w.out.next()
	switch {
	case n <= inlineSize:
		copy(s.inline[:], payload[:n])
	case h != nil:
		w.stage(payload[:n], h.length)
	default:
		w.stage(payload[:n], 0)
	}
	flag := w.out.lap()<<56 | uint64(n)
	if h != nil {
		s.channel, s.words = h.channel, h.words
		flag |= uint64(h.kind)<<48 | uint64(h.length)<<24
	}
	orderForRaceDetector()
	s.flag.Store(flag)
	w.out.advance(n)
	w.rouse(wantsFrames)
	return n, true
}

// stage copies a fragment to the bulk area, given the length of the frame if it is the first. That of a long frame is timed.
func (w *ringWire) stage(fragment []byte, frame int) {
	const long = 8 << 10
	if room := w.out.bulk[w.out.offset():]; frame >= long || w.stager.distant > 0 {
		w.stager.copy(room, fragment)
	} else {
		copy(room, fragment)
	}
}

// rouse wakes the peer, if it sleeps for that.
func (w *ringWire) rouse(event uint32) {
	if w.out.asleep.Load()&event != 0 && w.out.asleep.Swap(0) != 0 {
		w.ringPeer()
	}
}

func (w *ringWire) flush() bool { return true }

// peek returns the next slot and its flag, and sets view to its fragment. The slot is nil if it is empty.
func (w *ringWire) peek() (*slot, uint64) {
	s := w.in.next()
	flag := s.flag.Load()
	if flag>>56 != w.in.lap() {
		return nil, 0
	}
	orderForRaceDetector()
	if n := int(flag & (1<<24 - 1)); n > inlineSize {
		w.view = w.in.bulk[w.in.offset():][:n]
		hint.Read(addressOf(w.view), min(n, fetchAhead))
	} else {
		w.view = s.inline[:n]
	}
	return s, flag
}

func (w *ringWire) next(h *header) bool {
	s, flag := w.peek()
	if s == nil {
		return false
	}
	h.kind, h.length, h.channel, h.words = kind(flag>>48), int(flag>>24&(1<<24-1)), s.channel, s.words
	if h.length == 0 {
		w.release()
	}
	return true
}

func (w *ringWire) take(int, []byte) []byte {
	if w.view == nil {
		w.peek()
	}
	return w.view
}

func (w *ringWire) release() {
	w.in.advance(len(w.view))
	w.view = nil
	w.announceRoom()
}

func (w *ringWire) announceRoom() {
	w.in.freed.Store(uint64(w.in.slot)<<32 | uint64(w.in.bytes))
	w.rouse(wantsRoom)
}

func (w *ringWire) arm(room bool) bool {
	want := uint32(wantsFrames)
	if room {
		want |= wantsRoom
	}
	w.in.asleep.Store(want)
	return true
}

func (w *ringWire) disarm() {
	if w.in.asleep.Load() != 0 {
		w.in.asleep.Store(0)
	}
}

func (w *ringWire) close() { w.unmap() }

// newLoop returns the wire from a rank to itself.
func newLoop(ring func()) *ringWire {
	memory := pages.Aligned(int64(ringHeaderSize + 4*maxFragment))
	return &ringWire{in: newRingEnd(memory), out: newRingEnd(memory), ringPeer: ring, unmap: func() {}}
}

// maxAlignment is the most that any Go type needs.
const maxAlignment = 8

func addressOf(b []byte) uintptr { return uintptr(unsafe.Pointer(unsafe.SliceData(b))) }
