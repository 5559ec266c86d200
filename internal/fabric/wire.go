package fabric

// A wire carries frames to and from one peer, in order. No method blocks. A wire that
// breaks reports it once, and then moves nothing.
type wire interface {
	// write takes the start of a payload. The header comes with the first call for a
	// frame, and is nil afterwards. Unless ok, nothing was taken, not even the header.
	write(h *header, payload []byte) (n int, ok bool)
	// flush reports whether all that was taken will arrive with no further calls.
	flush() bool

	// next reads the header of a frame, once the last one's payload has been taken.
	next(h *header) bool
	// take returns what has come of the payload, of which left bytes remain. It may or
	// may not have read them into the start of into. They are valid until release.
	take(left int, into []byte) []byte
	release()

	// arm asks for the bell to ring when a frame comes, or when there is room to write.
	// It reports whether something may have come since the wire was last polled.
	arm(room bool) bool
	disarm()
	close()
}

// A socket is a stream of bytes that never blocks: it moves 0 bytes in place of that.
type socket interface {
	read(p []byte) (int, error)
	write(first, second []byte) (int, error)
	flush() (bool, error)
	arm(room bool) bool
	close()
}

const (
	// A payload up to this size is copied behind its header, which costs less than writev.
	gatherLimit = 2 << 10
	// Reading a header reads this far ahead. The rest of a payload goes straight to its place.
	readAhead    = 8 << 10
	streamBuffer = 256 << 10
	// One write takes no more than this, which with a header fills four of the kernel's largest segments.
	// Two ranks that exchange then read between writes, and keep each other's window open.
	writeLimit = 255 << 10
)

// A stream is a wire over a socket.
type stream struct {
	socket socket
	broken func(error)
	dead   bool

	out     []byte // taken, and written up to sent
	sent    int
	in      []byte
	unread  []byte // within in
	payload int    // bytes taken of this frame
}

func newStream(s socket, broken func(error)) *stream {
	return &stream{socket: s, broken: broken, out: make([]byte, 0, headerSize+gatherLimit), in: make([]byte, readAhead)}
}

func (s *stream) check(err error) {
	if err != nil && !s.dead {
		s.dead = true
		s.broken(err)
	}
}

func (s *stream) write(h *header, payload []byte) (int, bool) {
	if h == nil {
		n := s.push(payload)
		return n, n > 0
	}
	if !s.flush() {
		return 0, false
	}
	orderForRaceDetector()
	s.out, s.sent = h.appendTo(s.out[:0]), 0
	if len(payload) > gatherLimit {
		return s.push(payload), true
	}
	s.out = append(s.out, payload...)
	s.push(nil)
	return len(payload), true
}

// push writes what is buffered and then the payload, and returns how much of the payload went.
func (s *stream) push(payload []byte) int {
	if s.dead {
		return 0
	}
	n, err := s.socket.write(s.out[s.sent:], payload[:min(len(payload), writeLimit)])
	s.check(err)
	buffered := min(n, len(s.out)-s.sent)
	s.sent += buffered
	return n - buffered
}

func (s *stream) flush() bool {
	if s.sent < len(s.out) {
		s.push(nil)
	}
	if s.dead || s.sent < len(s.out) {
		return false
	}
	flushed, err := s.socket.flush()
	s.check(err)
	return flushed
}

func (s *stream) read(p []byte) int {
	if s.dead {
		return 0
	}
	n, err := s.socket.read(p)
	s.check(err)
	return n
}

func (s *stream) next(h *header) bool {
	if len(s.unread) < headerSize {
		kept := copy(s.in, s.unread)
		s.unread = s.in[:kept+s.read(s.in[kept:readAhead])]
		if len(s.unread) < headerSize {
			return false
		}
	}
	if err := h.parse(s.unread, dataKinds); err != nil {
		s.unread = nil
		s.check(err)
		return false
	}
	orderForRaceDetector()
	s.unread, s.payload = s.unread[headerSize:], 0
	return true
}

func (s *stream) take(left int, into []byte) []byte {
	if len(s.unread) == 0 {
		if into == nil {
			if left > len(s.in) && len(s.in) < streamBuffer {
				s.in = make([]byte, streamBuffer)
			}
			into = s.in[s.payload%maxAlignment:] // keeps elements aligned for a Sink
		}
		s.unread = into[:s.read(into[:min(left, len(into))])]
	}
	piece := s.unread[:min(left, len(s.unread))]
	if s.unread = s.unread[len(piece):]; len(s.unread) == 0 {
		s.unread = nil
	}
	s.payload += len(piece)
	return piece
}

func (s *stream) release() {}
func (s *stream) disarm()  {}
func (s *stream) close()   { s.dead = true; s.socket.close() }

func (s *stream) arm(room bool) bool {
	return !s.dead && s.socket.arm(room) || len(s.unread) > 0
}
