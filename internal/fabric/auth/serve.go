package auth

import (
	"container/list"
	"context"
	"errors"
	"net"
	"sync"
	"time"
)

// A Gate admits the members of a job.
type Gate struct {
	Key  *Key
	Name string
	// Patience is the deadline that a connection starts with. Admit must lift it.
	Patience time.Duration
	// Callers is how many members may call at once. Some way past that, the
	// connections that have been unproven for longest are dropped.
	Callers int
	// Admit takes over a member's connection, on a goroutine of its own.
	Admit func(*Conn)
}

const (
	spareCallers = 256
	acceptPause  = 10 * time.Millisecond
)

// Serve accepts connections until the listener is closed. It drops those of strangers in silence.
func (g Gate) Serve(listener net.Listener) {
	config := g.Key.named(g.Name)
	waiting := lobby{limit: g.Callers + spareCallers}
	defer waiting.clear()
	for {
		socket, err := listener.Accept()
		if errors.Is(err, net.ErrClosed) {
			return
		}
		if err != nil { // out of descriptors, or the caller has gone
			time.Sleep(acceptPause)
			continue
		}
		seat := waiting.enter(socket)
		go func() {
			_ = socket.SetDeadline(time.Now().Add(g.Patience)) // fails only once it is closed
			conn, err := handshake(context.Background(), socket, config, false)
			waiting.leave(seat)
			if err == nil {
				g.Admit(conn)
			}
		}()
	}
}

// A lobby holds the sockets that have yet to prove themselves, oldest first.
type lobby struct {
	mu      sync.Mutex
	sockets list.List
	limit   int
}

func (l *lobby) enter(socket net.Conn) *list.Element {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.shrink(l.limit - 1)
	return l.sockets.PushBack(socket)
}

func (l *lobby) leave(seat *list.Element) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.sockets.Remove(seat)
}

func (l *lobby) clear() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.shrink(0)
}

func (l *lobby) shrink(size int) {
	for l.sockets.Len() > size {
		_ = l.sockets.Remove(l.sockets.Front()).(net.Conn).Close()
	}
}
