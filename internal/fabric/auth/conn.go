package auth

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"time"
)

// A Conn is a connection to a member of the job.
type Conn struct {
	*tls.Conn
	carrier *carrier
}

// A carrier lies between TLS and the socket.
type carrier struct {
	net.Conn
	via io.ReadWriter
}

func (c *carrier) Read(p []byte) (int, error)  { return c.via.Read(p) }
func (c *carrier) Write(p []byte) (int, error) { return c.via.Write(p) }

// NetConn returns the socket, as that of a tls.Conn does.
func (c *carrier) NetConn() net.Conn { return c.Conn }

func newConn(socket net.Conn, config *tls.Config, side func(net.Conn, *tls.Config) *tls.Conn) *Conn {
	c := &carrier{socket, socket}
	return &Conn{side(c, config), c}
}

// Socket returns the connection beneath TLS.
func (c *Conn) Socket() net.Conn { return c.carrier.Conn }

// Divert makes the TLS session go on over another stream.
func (c *Conn) Divert(stream io.ReadWriter) { c.carrier.via = stream }

// Drop closes the socket without TLS's farewell, which can block.
func (c *Conn) Drop() { _ = c.Socket().Close() }

// An Address is where a member listens.
type Address struct{ Network, Name string }

func (a Address) String() string { return a.Name }

// headStart is how long one address is tried before the next is tried beside it.
const headStart = 150 * time.Millisecond

// Dial connects to the listener that has the name, at whichever address proves first to lead there.
func (k *Key) Dial(ctx context.Context, name string, addresses []Address) (*Conn, error) {
	if len(addresses) == 0 {
		return nil, errors.New("it has no address that this host can use")
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	type outcome struct {
		conn *Conn
		err  error
	}
	outcomes := make(chan outcome)
	decided := make(chan struct{})
	defer close(decided)
	config := k.named(name)

	var failures []error
	for started := 0; len(failures) < len(addresses); {
		var impatience <-chan time.Time
		if started < len(addresses) {
			go func(a Address) {
				conn, err := dial(ctx, config, a)
				select {
				case outcomes <- outcome{conn, err}:
				case <-decided:
					if err == nil {
						conn.Drop()
					}
				}
			}(addresses[started])
			started++
			impatience = time.After(headStart)
		}
		select {
		case o := <-outcomes:
			if o.err == nil {
				return o.conn, nil
			}
			failures = append(failures, o.err)
		case <-impatience:
		}
	}
	return nil, errors.Join(failures...)
}

func dial(ctx context.Context, config *tls.Config, a Address) (*Conn, error) {
	var dialer net.Dialer
	socket, err := dialer.DialContext(ctx, a.Network, a.Name)
	if err != nil {
		return nil, err
	}
	conn := newConn(socket, config, tls.Client)
	if err := conn.HandshakeContext(ctx); err != nil {
		conn.Drop()
		return nil, fmt.Errorf("%s: %w", a, err)
	}
	return conn, nil
}
