package fabric

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net"
	"net/netip"
	"sync"
	"testing"

	"github.com/volley-hpc/volley/internal/fabric/auth"
)

func stillWorks(t *testing.T, ranks []*Endpoint) {
	t.Helper()
	together(t, ranks, func(e *Endpoint) error {
		return errors.Join(send(t.Context(), e, tagged(1-e.rank, 0, []byte("hi"))), expect(t.Context(), e, 1-e.rank, 0, []byte("hi")), e.Close(acceptAll))
	})
}

// dropped waits for the other end to close a connection.
func dropped(conn net.Conn, sent []byte) {
	_, _ = conn.Write(sent)
	_, _ = io.Copy(io.Discard, conn)
	_ = conn.Close()
}

func TestBadCallersAreDroppedAndTheJobGoesOn(t *testing.T) {
	for _, s := range []setup{sharedMemory, plainTCP} {
		ranks := s.start(t, 2)
		addresses := ranks[1].addressesOf(0)
		hello := func(h header) []byte { return h.appendTo(nil) }

		for _, sent := range [][]byte{[]byte("GET / HTTP/1.1\r\n\r\n"), hello(header{kind: kindHello, words: Signature{1}}), {22, 3, 1, 0xff, 0xff}} {
			conn, err := net.Dial(addresses[0].Network, addresses[0].Name)
			must(t, err)
			dropped(conn, sent)
		}
		silent, err := net.Dial(addresses[0].Network, addresses[0].Name)
		must(t, err)
		if _, err := newKey(t).Dial(t.Context(), listenerName(0), addresses); !errors.Is(err, auth.ErrStranger) {
			t.Errorf("another job's key: %v", err)
		}
		for _, h := range []header{
			{kind: kindPut, length: 1}, {kind: kindHello, length: 1 << 30}, {kind: 200},
			{kind: kindHello, words: Signature{2}}, {kind: kindHello, words: Signature{0}}, {kind: kindHello, words: Signature{1, 9}},
			{kind: kindHello, words: Signature{1, uint64(serviceLane)}}, // which is open already
		} {
			conn, err := ranks[1].key.Dial(t.Context(), listenerName(0), addresses)
			must(t, err)
			dropped(conn, hello(h))
		}
		stillWorks(t, ranks)
		must(t, silent.Close())
	}
}

// A tap relays a rank's TCP connections, and keeps what goes towards it.
type tap struct {
	mu   sync.Mutex
	seen bytes.Buffer
}

func (p *tap) Write(b []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.seen.Write(b)
}

func (p *tap) intercept(t *testing.T, m *Member) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	target := fmt.Sprint("127.0.0.1:", m.Port)
	m.Port = listener.Addr().(*net.TCPAddr).AddrPort().Port()
	relay := func(to net.Conn, from io.Reader) {
		_, _ = io.Copy(to, from)
		_ = to.Close()
	}
	go func() {
		for near, err := listener.Accept(); err == nil; near, err = listener.Accept() {
			if far, err := net.Dial("tcp", target); err == nil {
				go relay(far, io.TeeReader(near, p))
				go relay(near, far)
			}
		}
	}()
}

func TestTrafficIsReadableOnlyWithEncryptionOff(t *testing.T) {
	for _, encrypt := range []bool{false, true} {
		ranks, roster := setup{tcp: true, encrypt: encrypt}.listen(t, 2)
		var wire tap
		wire.intercept(t, &roster.Members[0])
		together(t, ranks, func(e *Endpoint) error { return e.Start(t.Context(), roster, nil) })
		message, put := noise(1, 32), noise(2, 32)
		must(t, send(t.Context(), ranks[1], tagged(0, 0, message)))
		must(t, expect(t.Context(), ranks[0], 1, 0, message))
		must(t, expose(t, ranks, 32)[1].Put(t.Context(), 0, 0, put))
		wire.mu.Lock()
		if seen := wire.seen.Bytes(); bytes.Contains(seen, message) == encrypt || bytes.Contains(seen, put) == encrypt {
			t.Errorf("with encryption %v, the message or the put looks otherwise on the wire", encrypt)
		}
		wire.mu.Unlock()
	}
}

func TestAddressesThatLeadBackHereAreTriedLast(t *testing.T) {
	bridge, mine, theirs := netip.MustParseAddr("192.0.2.1"), netip.MustParseAddr("198.51.100.1"), netip.MustParseAddr("198.51.100.2")
	e := &Endpoint{peers: make([]peer, 2)}
	must(t, e.adopt(Roster{
		Members: []Member{{}, {Contact: Contact{Port: 7}, Host: 1}},
		Hosts:   []Host{{Addresses: []netip.Addr{bridge, mine}}, {Addresses: []netip.Addr{bridge, theirs}}},
	}))
	if got := fmt.Sprint(e.addressesOf(1)); got != "[198.51.100.2:7 192.0.2.1:7]" {
		t.Error(got)
	}
}

func TestSideConnections(t *testing.T) {
	eachSetup(t, func(t *testing.T, s setup) {
		ranks := s.start(t, 2)
		out, err := ranks[1].DialSide(t.Context(), 0)
		must(t, err)
		_, err = out.Write([]byte("aside"))
		must(t, errors.Join(err, out.Close()))
		from, in, err := ranks[0].AcceptSide(t.Context())
		must(t, err)
		if got, err := io.ReadAll(in); from != 1 || string(got) != "aside" {
			t.Errorf("got %q from rank %d, %v", got, from, err)
		}
		_ = in.Close()
	})
}

// Other systems than Linux run every stream through this.
func TestAPumpedSocketCarriesFrames(t *testing.T) {
	rung := waiter{woken: make(chan struct{}, 1)}
	near, far := net.Pipe()
	broke := make(chan error, 2)
	out := newStream(pump(near, rung.wake), func(err error) { broke <- err })
	in := newStream(pump(far, rung.wake), func(err error) { broke <- err })
	defer in.close()
	want := noise(0, 3*streamBuffer+1)
	n, _ := out.write(&header{kind: kindWhole, length: len(want)}, want)
	var h header
	var got []byte
	for len(got) < len(want) {
		before := n + len(got)
		if n < len(want) {
			more, _ := out.write(nil, want[n:])
			n += more
		}
		if h.length > 0 || in.next(&h) {
			got = append(got, in.take(h.length-len(got), nil)...)
		}
		if n+len(got) == before {
			<-rung.woken
		}
	}
	if !bytes.Equal(got, want) {
		t.Error("the payload is damaged")
	}
	for out.close(); !in.next(&h) && len(broke) == 0; {
		<-rung.woken
		in.next(&h)
	}
	if err := <-broke; !errors.Is(err, io.EOF) {
		t.Errorf("the end of the stream: %v", err)
	}
}
