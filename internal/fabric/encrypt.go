package fabric

import "github.com/volley-hpc/volley/internal/fabric/auth"

// An encrypted socket runs a TLS session over another socket.
type encrypted struct {
	conn   *auth.Conn
	socket socket
	out    []byte // sealed, and written up to sent
	sent   int
}

// A cipherText is the records that come to an encrypted socket.
type cipherText encrypted

func (c *cipherText) Read(p []byte) (int, error) { return c.socket.read(p) }

func (e *encrypted) read(p []byte) (int, error) { return e.conn.Open((*cipherText)(e), p) }

func (e *encrypted) write(first, second []byte) (n int, err error) {
	if flushed, err := e.drain(); !flushed {
		return 0, err
	}
	second = second[:min(len(second), auth.Batch)]
	if e.out, err = e.conn.Seal(e.out, first, second); err != nil {
		return 0, err
	}
	_, err = e.drain()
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

func (e *encrypted) arm(room bool) bool { return e.socket.arm(room) || e.conn.CanOpen() }
func (e *encrypted) close()             { e.socket.close() }
