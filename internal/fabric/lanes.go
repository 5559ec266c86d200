package fabric

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/netip"
	"slices"
	"time"

	"github.com/volley-hpc/volley/internal/fabric/auth"
)

type lane uint8

const (
	dataLane lane = iota
	serviceLane
	sideLane // any number of these, for callers' own protocols
)

type laneState uint8

const (
	laneUnused laneState = iota
	laneDialing
	laneAnswering
	laneOpen
)

func listenerName(rank int) string { return fmt.Sprint("rank", rank) }

// want opens a lane in the background, unless that has begun. The caller holds the lock.
func (e *Endpoint) want(peer int, l lane) {
	state := &e.peers[peer].lanes[l]
	switch {
	case *state != laneUnused:
	case peer == e.rank && l == dataLane:
		*state, e.peers[peer].link.wire = laneOpen, newLoop(e.bell.ring)
	default:
		*state = laneDialing
		go e.open(peer, l)
	}
}

func (e *Endpoint) open(peer int, l lane) {
	ctx, cancel := context.WithTimeout(e.ctx, e.patience())
	defer cancel()
	conn, err := e.call(ctx, peer, l)
	switch {
	case errors.Is(err, errCrossed):
		return
	case err == nil:
		err = e.install(conn, peer, l, false)
	case ctx.Err() != nil:
		e.fail(&RankError{peer, fmt.Sprintf("cannot be reached from rank %d: %v", e.rank, err)})
	}
	if err != nil {
		_ = e.Suspect(peer, err)
	}
}

// When two ranks call each other at once, the lower one's call stands.
var errCrossed = errors.New("the peer is opening this lane")

// call connects to a peer, and says who calls and why.
func (e *Endpoint) call(ctx context.Context, peer int, l lane) (*auth.Conn, error) {
	conn, err := e.key.Dial(ctx, listenerName(peer), e.addressesOf(peer))
	if err != nil {
		return nil, err
	}
	if remote, ok := conn.RemoteAddr().(*net.TCPAddr); ok {
		e.routes.Store(e.places[peer].Host, remote.AddrPort().Addr().Unmap())
	}
	stop := context.AfterFunc(ctx, conn.Drop)
	var welcome header
	err = writeHeader(conn, header{kind: kindHello, words: Signature{uint64(e.rank), uint64(l)}})
	if err == nil {
		welcome, err = readHeader(e.inside(conn), kindWelcome)
	}
	switch {
	case !stop():
		err = ctx.Err()
	case err == nil && welcome.words[0] == 0:
		err = errCrossed
	}
	if err != nil {
		conn.Drop()
		return nil, err
	}
	return conn, nil
}

// addressesOf lists the ways to a peer. One that has worked comes first. Those that this host
// has too, such as loopback or a container bridge, come last: they lead back here.
func (e *Endpoint) addressesOf(peer int) []auth.Address {
	m := e.roster.Members[peer]
	if e.isLocal(peer) {
		return []auth.Address{{Network: "unix", Name: m.Socket}}
	}
	known, _ := e.routes.Load(m.Host)
	own := e.roster.Hosts[e.places[e.rank].Host].Addresses
	doubt := func(a netip.Addr) int {
		switch {
		case a == known:
			return 0
		case slices.Contains(own, a):
			return 2
		}
		return 1
	}
	candidates := slices.Clone(e.roster.Hosts[m.Host].Addresses)
	slices.SortStableFunc(candidates, func(a, b netip.Addr) int { return doubt(a) - doubt(b) })
	addresses := make([]auth.Address, len(candidates))
	for i, a := range candidates {
		addresses[i] = auth.Address{Network: "tcp", Name: netip.AddrPortFrom(a, m.Port).String()}
	}
	return addresses
}

func (e *Endpoint) encrypts(conn *auth.Conn) bool {
	_, tcp := conn.NetConn().(*net.TCPConn)
	return tcp && e.roster.Encrypt
}

// inside returns what carries a connection's bytes after the hello.
func (e *Endpoint) inside(conn *auth.Conn) net.Conn {
	if e.encrypts(conn) {
		return conn
	}
	return conn.NetConn()
}

func writeHeader(w io.Writer, h header) error {
	_, err := w.Write(h.appendTo(nil))
	return err
}

func readHeader(r io.Reader, want kind) (h header, err error) {
	var b [headerSize]byte
	if _, err := io.ReadFull(r, b[:]); err != nil {
		return h, err
	}
	return h, h.parse(b[:], kindRange{want, want})
}

// answer takes a member's call. One that makes no sense is dropped, and the job goes on.
func (e *Endpoint) answer(conn *auth.Conn) {
	hello, err := readHeader(conn, kindHello)
	if err != nil || hello.words[0] >= uint64(len(e.peers)) || hello.words[0] == uint64(e.rank) || hello.words[1] > uint64(sideLane) {
		conn.Drop()
		return
	}
	peer, l := int(hello.words[0]), lane(hello.words[1])
	if !e.claim(peer, l) {
		_ = writeHeader(e.inside(conn), header{kind: kindWelcome})
		conn.Drop()
		return
	}
	if err = writeHeader(e.inside(conn), header{kind: kindWelcome, words: Signature{1}}); err == nil {
		err = e.install(conn, peer, l, true)
	} else {
		conn.Drop()
	}
	if err != nil && l != sideLane {
		_ = e.Suspect(peer, err)
	}
}

// claim reports whether a peer's call is the one to open a lane.
func (e *Endpoint) claim(peer int, l lane) bool {
	if l == sideLane {
		return true
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	state := &e.peers[peer].lanes[l]
	if *state != laneUnused && (*state != laneDialing || e.rank < peer) {
		return false
	}
	if *state = laneAnswering; l == dataLane {
		e.linkTo(peer)
	}
	return true
}

// install puts a connection to its use, or closes it.
func (e *Endpoint) install(conn *auth.Conn, peer int, l lane, answered bool) error {
	var w wire
	var near *direct
	err := conn.SetDeadline(time.Now().Add(e.patience()))
	if err == nil && l == dataLane && e.SharesMemory(peer) {
		near, err = e.shareRings(conn.NetConn(), answered)
	}
	if err = errors.Join(err, conn.SetDeadline(time.Time{})); err == nil && l == dataLane {
		w, err = e.newWire(conn, peer, near)
	}
	if err != nil {
		conn.Drop()
		return err
	}
	if l == sideLane {
		e.offerSide(side{peer, e.inside(conn)})
		return nil
	}

	e.mu.Lock()
	defer e.mu.Unlock()
	switch {
	case e.closed && w != nil:
		w.close()
	case e.closed:
		conn.Drop()
	case l == serviceLane:
		e.peers[peer].lanes[l] = laneOpen
		e.serviceLocked(peer).attach(conn)
	default:
		e.peers[peer].lanes[l] = laneOpen
		link := e.peers[peer].link
		link.wire, link.near = w, near
		link.settle()
	}
	e.rouseAll()
	return nil
}

func (e *Endpoint) newWire(conn *auth.Conn, peer int, near *direct) (wire, error) {
	if near != nil {
		conn.Drop()
		return near.wire, nil
	}
	var s socket
	if e.carrier != nil && !e.isLocal(peer) {
		s = &carried{Stream: e.carrier.Stream(peer), ring: e.bell.ring}
		conn.Drop()
	} else {
		var err error
		if s, err = e.bell.adopt(conn.NetConn()); err != nil {
			return nil, err
		}
	}
	if e.encrypts(conn) {
		s = &encrypted{conn: conn, socket: s}
	}
	return newStream(s, func(err error) { go func() { _ = e.Suspect(peer, err) }() }), nil
}

// Connect opens the data lanes to the peers ahead of their first use, all at once.
func (e *Endpoint) Connect(ctx context.Context, peers ...int) error {
	e.mu.Lock()
	for _, peer := range peers {
		e.linkTo(peer)
	}
	e.mu.Unlock()
	return e.await(ctx, func() bool {
		return !slices.ContainsFunc(peers, func(peer int) bool { return e.peers[peer].link.wire == nil })
	})
}

// A carried socket has no descriptor to sleep on, so a timer rings the bell.
type carried struct {
	Stream
	ring  func()
	timer *time.Timer
}

func (c *carried) read(p []byte) (int, error)              { return c.Read(p) }
func (c *carried) write(first, second []byte) (int, error) { return c.Write(first, second) }
func (c *carried) flush() (bool, error)                    { return c.Flush() }
func (c *carried) close()                                  {}

func (c *carried) arm(bool) bool {
	if c.timer == nil {
		c.timer = time.AfterFunc(time.Hour, c.ring)
	}
	c.timer.Reset(time.Millisecond)
	return true
}
