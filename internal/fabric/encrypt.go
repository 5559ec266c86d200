package fabric

import (
	"errors"
	"os"

	"github.com/volley-hpc/volley/internal/fabric/auth"
)

// Records are sealed and opened this many bytes at a time, which stay in the cache.
const cipherBatch = 128 << 10

// An encrypted socket runs a TLS session over another socket.
type encrypted struct {
	conn *auth.Conn
	cipherText
	// pending says that the session may hold bytes which the socket has already given up.
	pending bool
}

// A cipherText is the stream that TLS sees. Writing to it always succeeds, since TLS cannot
// resume a write; a read with nothing there times out, which TLS can recover from.
type cipherText struct {
	socket socket
	out    []byte
	sent   int
	in     []byte
	unread []byte
}

func encrypt(conn *auth.Conn, s socket) *encrypted {
	e := &encrypted{conn: conn, cipherText: cipherText{socket: s, in: make([]byte, readAhead)}, pending: true}
	conn.Divert(&e.cipherText)
	return e
}

func (c *cipherText) Write(p []byte) (int, error) {
	c.out = append(c.out, p...)
	return len(p), nil
}

func (c *cipherText) Read(p []byte) (int, error) {
	if len(c.unread) == 0 {
		return 0, os.ErrDeadlineExceeded
	}
	n := copy(p, c.unread)
	c.unread = c.unread[n:]
	return n, nil
}

func (e *encrypted) read(p []byte) (int, error) {
	if !e.pending {
		if len(p) > len(e.in) && len(e.in) < cipherBatch {
			e.in = make([]byte, cipherBatch)
		}
		n, err := e.socket.read(e.in)
		if n == 0 {
			return 0, err
		}
		e.unread, e.pending = e.in[:n], true
	}
	total := 0
	for total < len(p) {
		n, err := e.conn.Read(p[total:])
		total += n
		if errors.Is(err, os.ErrDeadlineExceeded) {
			e.pending = false
			if total == 0 {
				return e.read(p) // reading nothing must mean that the socket is empty
			}
			break
		}
		if err != nil {
			return total, err
		}
	}
	return total, nil
}

func (e *encrypted) write(first, second []byte) (int, error) {
	if flushed, err := e.drain(); !flushed {
		return 0, err
	}
	second = second[:min(len(second), cipherBatch)]
	for _, part := range [...][]byte{first, second} {
		if len(part) == 0 {
			continue
		}
		if _, err := e.conn.Write(part); err != nil {
			return 0, err
		}
	}
	_, err := e.drain()
	return len(first) + len(second), err
}

// drain hands the sealed records to the socket, and reports whether it took them all.
func (e *encrypted) drain() (bool, error) {
	if e.sent < len(e.out) {
		n, err := e.socket.write(e.out[e.sent:], nil)
		if e.sent += n; e.sent < len(e.out) {
			return false, err
		}
	}
	e.out, e.sent = e.out[:0], 0
	return true, nil
}

func (e *encrypted) flush() (bool, error) {
	if drained, err := e.drain(); !drained {
		return false, err
	}
	return e.socket.flush()
}

func (e *encrypted) arm(room bool) bool { return e.socket.arm(room) || e.pending }
func (e *encrypted) close()             { e.socket.close() }
