package survey

import (
	"context"
	"net"
	"sync"
	"time"

	"github.com/volley-hpc/volley/internal/fabric"
	"github.com/volley-hpc/volley/internal/relay"
	"github.com/volley-hpc/volley/internal/sites"
)

// A door takes a rank's side connections. It answers the probes on each, and passes
// those that are handed over to the relay, whose [relay.Network] it is.
type door struct {
	ep      *fabric.Endpoint
	stop    context.CancelFunc
	workers sync.WaitGroup
	ready   chan struct{} // closed once relay is set
	relay   *relay.Engine
}

func openDoor(ep *fabric.Endpoint) *door {
	ctx, stop := context.WithCancel(ep.Context())
	d := &door{ep: ep, stop: stop, ready: make(chan struct{})}
	d.workers.Go(func() {
		for {
			from, conn, err := ep.AcceptSide(ctx)
			if err != nil {
				return
			}
			d.workers.Go(func() { d.answer(ctx, from, conn) })
		}
	})
	return d
}

func (d *door) answer(ctx context.Context, from int, conn net.Conn) {
	keep := context.AfterFunc(ctx, func() { _ = conn.Close() })
	if sites.Answer(conn) == nil {
		select {
		case <-d.ready:
			d.relay.Adopt(from, conn)
			keep()
		case <-ctx.Done():
		}
	} else if keep() {
		_ = conn.Close()
	}
}

func (d *door) admit(engine *relay.Engine) {
	d.relay = engine
	close(d.ready)
}

func (d *door) close() {
	d.stop()
	d.workers.Wait()
}

func (d *door) Dial(ctx context.Context, rank int) (net.Conn, error) {
	conn, err := d.ep.DialSide(ctx, rank)
	if err != nil {
		return nil, err
	}
	if err := sites.HandOver(conn); err != nil {
		_ = conn.Close()
		return nil, err
	}
	return conn, nil
}

func (d *door) Lost(rank int, cause error) { _ = d.ep.Suspect(rank, cause) }
func (d *door) Timeout() time.Duration     { return d.ep.Timeout() }
