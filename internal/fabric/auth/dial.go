package auth

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"time"
)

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
	conn, err := handshake(ctx, socket, config, true)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", a, err)
	}
	return conn, nil
}
