package relay

import (
	"bufio"
	"io"
	"net"
	"slices"
	"time"

	"github.com/volley-hpc/volley/internal/socket"
)

// mostUnsent bounds what the kernel queues, since that can no longer be withdrawn or overtaken.
const mostUnsent = 128 << 10

// A link is the way to one peer. If both dial at once there are two connections;
// each end then reads both, and keeps to one for writing.
type link struct {
	peer    int
	conn    net.Conn // nil until connected
	wake    chan struct{}
	control []byte  // frames, which go ahead of chunks
	grants  []grant // those of older messages first
	meter   meter
	pinger  pinger
}

// A grant is a chunk that is to be sent.
type grant struct {
	session *session
	chunk   int
}

// Adopt takes over a connection to a peer.
func (e *Engine) Adopt(peer int, conn net.Conn) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.ctx.Err() != nil {
		_ = conn.Close()
		return
	}
	socket.Limit(conn, mostUnsent, e.network.Timeout())
	e.conns = append(e.conns, conn)
	l := e.links[peer]
	if l == nil {
		l = e.newLink(peer)
	}
	e.workers.Go(func() { e.fail(peer, e.read(l, conn)) })
	if l.conn == nil {
		l.conn = conn
		e.workers.Go(func() { e.fail(peer, e.write(l)) })
	}
}

func (e *Engine) newLink(peer int) *link {
	e.links[peer] = &link{peer: peer, wake: make(chan struct{}, 1)}
	return e.links[peer]
}

// link returns the link to a peer, and starts to connect it if it is new.
func (e *Engine) link(peer int) *link {
	if l := e.links[peer]; l != nil {
		return l
	}
	if e.ctx.Err() == nil {
		e.workers.Go(func() {
			if conn, err := e.network.Dial(e.ctx, peer); err != nil {
				e.fail(peer, err)
			} else {
				e.Adopt(peer, conn)
			}
		})
	}
	return e.newLink(peer)
}

func nudge(wake chan<- struct{}) {
	select {
	case wake <- struct{}{}:
	default:
	}
}

func (l *link) post(h header, body []byte) {
	h.length = len(body)
	l.control = append(h.append(l.control), body...)
	nudge(l.wake)
}

func (l *link) grant(g grant) {
	at := len(l.grants)
	for at > 0 && l.grants[at-1].session.serial > g.session.serial {
		at--
	}
	l.grants = slices.Insert(l.grants, at, g)
	nudge(l.wake)
}

func (l *link) withdraw(g grant) {
	if i := slices.Index(l.grants, g); i >= 0 {
		l.grants = slices.Delete(l.grants, i, i+1)
	}
}

// write sends frames until the engine closes or the connection fails.
func (e *Engine) write(l *link) error {
	var front, body []byte
	for {
		e.mu.Lock()
		for len(l.control) == 0 && len(l.grants) == 0 {
			if err := e.sleep(e.ctx, l.wake); err != nil {
				e.mu.Unlock()
				return err
			}
		}
		front, body = l.take(front[:0], body[:0])
		e.mu.Unlock()
		_ = l.conn.SetWriteDeadline(time.Now().Add(e.network.Timeout()))
		for _, b := range [...][]byte{front, body} {
			if len(b) == 0 {
				continue
			}
			if _, err := l.conn.Write(b); err != nil {
				return err
			}
		}
	}
}

// take empties the link's control frames, and its next chunk, into two writes. A chunk of a long
// message goes apart from its header, so that the receiver can time it.
func (l *link) take(front, body []byte) (_, _ []byte) {
	front, l.control = l.control, front
	if len(l.grants) == 0 {
		return front, body
	}
	g := l.grants[0]
	l.grants = slices.Delete(l.grants, 0, 1)
	data := g.session.chunk(g.chunk)
	front = header{kindChunk, g.session.key, g.chunk, len(data)}.append(front)
	if g.session.plan.Whole() {
		return append(front, data...), body
	}
	return front, append(body, data...)
}

// read handles frames until the connection fails.
func (e *Engine) read(l *link, conn io.Reader) error {
	in := bufio.NewReader(conn)
	var front [headerSize]byte
	var body []byte
	for {
		if _, err := io.ReadFull(in, front[:]); err != nil {
			return err
		}
		began := e.now()
		h, err := parseHeader(front[:], len(e.siteOf))
		if err != nil {
			return err
		}
		body = slices.Grow(body[:0], h.length)[:h.length]
		if _, err := io.ReadFull(in, body); err != nil {
			return err
		}
		e.mu.Lock()
		err = e.handle(l, h, body, began)
		e.mu.Unlock()
		if err != nil {
			return err
		}
	}
}

func (e *Engine) handle(l *link, h header, body []byte, began float64) error {
	switch h.kind {
	case kindOpen:
		return e.hearOpening(l.peer, h.key, body)
	case kindHeld, kindUsed:
		return e.repay(l.peer, h)
	case kindSample:
		return e.hearSample(body)
	case kindPing:
		l.post(header{kind: kindPong}, nil)
	case kindPong:
		e.hearPong(l)
	default:
		// What comes for a message that is over lost a race, and is dropped.
		if s := e.sessions[h.key]; s != nil && s.plan != nil {
			return e.hear(s, l, h, body, began)
		}
	}
	return nil
}
