package fabric

import (
	"net"
	"sync"
)

// A pumped socket has two goroutines block on a connection in its caller's place.
// It serves the systems on which Volley does not poll descriptors itself.
type pumped struct {
	conn net.Conn
	ring func()

	mu       sync.Mutex
	changed  sync.Cond
	in, out  []byte
	readErr  error
	writeErr error
}

func pump(conn net.Conn, ring func()) *pumped {
	p := &pumped{conn: conn, ring: ring}
	p.changed.L = &p.mu
	go p.reader()
	go p.writer()
	return p
}

func (p *pumped) reader() {
	buffer := make([]byte, streamBuffer)
	for err := error(nil); err == nil; {
		var n int
		n, err = p.conn.Read(buffer)
		p.mu.Lock()
		p.in, p.readErr = buffer[:n], err
		p.ring()
		for len(p.in) > 0 && p.writeErr == nil {
			p.changed.Wait()
		}
		p.mu.Unlock()
	}
}

func (p *pumped) writer() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for p.writeErr == nil {
		if len(p.out) == 0 {
			p.changed.Wait()
			continue
		}
		p.mu.Unlock()
		_, err := p.conn.Write(p.out)
		p.mu.Lock()
		if p.out = p.out[:0]; err != nil {
			p.writeErr = err
		}
		p.ring()
	}
}

func (p *pumped) read(b []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.in) == 0 {
		return 0, p.readErr
	}
	n := copy(b, p.in)
	if p.in = p.in[n:]; len(p.in) == 0 {
		p.changed.Broadcast()
	}
	return n, nil
}

func (p *pumped) write(first, second []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.out) > 0 || p.writeErr != nil {
		return 0, p.writeErr
	}
	p.out = append(append(p.out, first...), second[:min(len(second), streamBuffer)]...)
	p.changed.Broadcast()
	return len(p.out), nil
}

func (p *pumped) flush() (bool, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return len(p.out) == 0 && p.writeErr == nil, p.writeErr
}

func (p *pumped) arm(bool) bool { return true }

func (p *pumped) close() {
	_ = p.conn.Close()
	p.mu.Lock()
	defer p.mu.Unlock()
	p.writeErr = net.ErrClosed
	p.changed.Broadcast()
}
