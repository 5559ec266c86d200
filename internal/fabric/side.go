package fabric

import (
	"context"
	"net"
)

type side struct {
	from int
	conn net.Conn
}

// DialSide opens an authenticated connection to a peer, for the caller's own protocol. The
// caller closes it. Where it has a NetConn method, calling that over and over leads to the socket.
func (e *Endpoint) DialSide(ctx context.Context, peer int) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, e.patience())
	defer cancel()
	defer context.AfterFunc(e.ctx, cancel)()
	conn, err := e.call(ctx, peer, sideLane)
	if err != nil {
		return nil, err
	}
	return e.inside(conn), nil
}

// AcceptSide returns the next connection that a peer opened with DialSide.
func (e *Endpoint) AcceptSide(ctx context.Context) (from int, c net.Conn, err error) {
	select {
	case s := <-e.sides:
		return s.from, s.conn, nil
	case <-ctx.Done():
		return 0, nil, ctx.Err()
	case <-e.ctx.Done():
		return 0, nil, context.Cause(e.ctx)
	}
}

func (e *Endpoint) offerSide(s side) {
	select {
	case e.sides <- s:
	case <-e.ctx.Done():
		_ = s.conn.Close()
	}
}
