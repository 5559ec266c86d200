package fabric

import (
	"bufio"
	"io"
	"net"
	"os"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/volley-hpc/volley/internal/fabric/auth"
)

// A service is the service lane to one peer. Posting never blocks, so its reader can
// always answer; callers that move much data limit how much of it is under way.
type service struct {
	e    *Endpoint
	peer int
	conn *auth.Conn // nil until the lane is open; guarded by the endpoint's lock

	attached atomic.Bool
	heard    atomic.Bool // since the last heartbeat
	handling atomic.Bool // a frame, and so not listening
	silence  int         // in heartbeats
	writer   waiter
	flushed  chan struct{} // closed when nothing more will be written
	ended    chan struct{} // closed when nothing more will be read

	mu       sync.Mutex
	pending  []byte
	files    []*os.File // to go with pending
	finished bool
	calls    map[uint64]*call
	lastCall uint64
	spare    []*call
}

func (e *Endpoint) serviceTo(peer int) *service {
	if s := e.peers[peer].service.Load(); s != nil {
		return s
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.serviceLocked(peer)
}

func (e *Endpoint) serviceLocked(peer int) *service {
	s := e.peers[peer].service.Load()
	if s == nil {
		s = &service{
			e: e, peer: peer, writer: waiter{woken: make(chan struct{}, 1)},
			flushed: make(chan struct{}), ended: make(chan struct{}), calls: map[uint64]*call{},
		}
		if e.announced != nil {
			s.announce(e.announced)
		}
		e.peers[peer].service.Store(s)
		e.services = append(e.services, s)
		e.want(peer, serviceLane)
	}
	return s
}

func (s *service) attach(conn *auth.Conn) {
	s.conn = conn
	s.attached.Store(true)
	go s.write(s.e.inside(conn), conn.NetConn())
	go func() {
		files := newFileReader(s.e.inside(conn))
		err := s.read(files)
		files.discard()
		close(s.ended)
		s.e.lost(s, err)
		s.finish()
	}()
}

// post queues a frame, and copies its payload.
func (s *service) post(h header, payload []byte) { s.postFile(h, payload, nil) }

// postFile takes over a file, if there is one, to send it with the frame.
func (s *service) postFile(h header, payload []byte, file *os.File) {
	h.length = len(payload)
	s.mu.Lock()
	if !s.finished {
		s.pending = append(h.appendTo(s.pending), payload...)
		if file != nil {
			s.files, file = append(s.files, file), nil
		}
	}
	s.mu.Unlock()
	s.writer.wake()
	closeFiles(file)
}

func closeFiles(files ...*os.File) {
	for _, f := range files {
		if f != nil {
			_ = f.Close()
		}
	}
}

// finish ends the writing half, after what has been posted.
func (s *service) finish() {
	s.mu.Lock()
	s.finished = true
	s.mu.Unlock()
	s.writer.wake()
}

// write leaves errors to the reader, which may yet find the peer's last words.
func (s *service) write(conn, socket net.Conn) {
	defer close(s.flushed)
	var batch []byte
	var files []*os.File
	var err error
	for finished := false; !finished; {
		<-s.writer.woken
		s.mu.Lock()
		batch, s.pending = s.pending, batch[:0]
		files, s.files = s.files, nil
		finished = s.finished
		s.mu.Unlock()
		if err == nil && len(batch) > 0 {
			err = writeWithFiles(conn, batch, files)
		}
		closeFiles(files...)
	}
	if half, ok := socket.(interface{ CloseWrite() error }); ok {
		_ = half.CloseWrite()
	}
}

// A pulse notes any byte as a sign of life, so a slow link is not taken for a cut one.
type pulse struct {
	io.Reader
	heard *atomic.Bool
}

func (p pulse) Read(b []byte) (int, error) {
	n, err := p.Reader.Read(b)
	p.heard.Store(true)
	return n, err
}

func (s *service) read(files *fileReader) error {
	r := bufio.NewReader(pulse{files, &s.heard})
	buffer := make([]byte, headerSize)
	for {
		var h header
		if _, err := io.ReadFull(r, buffer[:headerSize]); err != nil {
			return err
		}
		if err := h.parse(buffer, serviceKinds); err != nil {
			return err
		}
		buffer = slices.Grow(buffer[:0], max(h.length, headerSize))[:max(h.length, headerSize)]
		if _, err := io.ReadFull(r, buffer[:h.length]); err != nil {
			return err
		}
		s.handling.Store(true)
		s.handle(&h, buffer[:h.length], files)
		s.handling.Store(false)
	}
}

func (s *service) handle(h *header, payload []byte, files *fileReader) {
	e := s.e
	switch h.kind {
	case kindRevoke:
		e.mu.Lock()
		e.revokeLocked(h.channel.Team, parseRevocation(h, payload), nil)
		e.mu.Unlock()
	case kindFailure:
		e.fail(&RankError{int(h.words[0]), string(payload)})
	case kindStall:
		if hear := e.onStall.Load(); hear != nil {
			(*hear)(s.peer, h.channel, h.words)
		}
		s.repeatRevocation(h.channel.Team)
	case kindPing:
		s.post(header{kind: kindReply, words: Signature{h.words[0]}}, nil)
	case kindRound:
		e.hearRound(s.peer, h, payload)
	case kindNotice:
		e.notices.deliver(Topic(h.words[0]), s.peer, payload)
	case kindPut, kindGet, kindAtomic, kindMap:
		s.serve(h, payload)
	case kindReply, kindRefusal:
		s.hearReply(h, payload, files)
	case kindWake:
		e.wakeAwaiters()
	}
}
