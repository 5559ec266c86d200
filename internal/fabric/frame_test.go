package fabric

import (
	"bytes"
	"io"
	"net"
	"slices"
	"testing"
	"testing/iotest"
)

func encode(h header, payload []byte) []byte {
	h.length = len(payload)
	return append(h.appendTo(nil), payload...)
}

func TestAHeaderSurvivesTheWire(t *testing.T) {
	sent := header{kindWhole, maxData, Channel{1 << 63, -1}, Signature{1, 2, 1 << 60}}
	var got header
	if err := got.parse(sent.appendTo(nil), dataKinds); err != nil || got != sent {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestMalformedHeadersAreRefused(t *testing.T) {
	for _, h := range []header{
		{}, {kind: 255}, {kind: kindPut}, {kind: kindWhole, length: maxData + 1}, {kind: kindWhole, length: -1},
		{kind: kindOffer, length: offerSize - 1}, {kind: kindPiece}, {kind: kindFinish, length: 1}, {kind: kindRevoke, length: maxText + 1},
	} {
		if new(header).parse(h.appendTo(nil), dataKinds) == nil {
			t.Errorf("%+v was accepted", h)
		}
	}
}

// A recording is a socket that plays bytes a few at a time, and swallows what is written.
type recording struct {
	bytes []byte
	step  int
}

func (r *recording) read(p []byte) (int, error) {
	n := copy(p[:min(len(p), r.step)], r.bytes)
	r.bytes = r.bytes[n:]
	return n, nil
}

func (r *recording) write(first, second []byte) (int, error) { return len(first) + len(second), nil }
func (r *recording) flush() (bool, error)                    { return true, nil }
func (r *recording) arm(bool) bool                           { return true }
func (r *recording) close()                                  {}

// lonely returns rank 0 of two, which believes that it has lanes to the other.
func lonely(t *testing.T) *Endpoint {
	e, err := Listen(Options{Size: 1})
	must(t, err)
	t.Cleanup(e.teardown)
	e.peers = make([]peer, 2)
	e.peers[1].lanes = [...]laneState{laneOpen, laneOpen}
	must(t, e.adopt(Roster{Members: make([]Member, 2), Hosts: make([]Host, 1), NoSharing: true}))
	return e
}

// guarded returns room in the middle of a buffer, and checks in the end that the rest is untouched.
func guarded(t *testing.T, size int) []byte {
	const margin = 64
	buffer := make([]byte, margin+size+margin)
	t.Cleanup(func() {
		if bytes.Count(buffer[:margin], []byte{0})+bytes.Count(buffer[margin+size:], []byte{0}) != 2*margin {
			t.Error("bytes were written outside the receive")
		}
	})
	return buffer[margin : margin+size]
}

func FuzzDataLane(f *testing.F) {
	f.Add(encode(header{kind: kindWhole}, noise(0, 24)), uint8(255))
	f.Add(slices.Concat(
		encode(header{kind: kindOffer}, (&offer{id: 1, size: 48}).appendTo(nil)),
		encode(header{kind: kindPiece, words: Signature{1}}, noise(0, 25)),
		encode(header{kind: kindPiece, words: Signature{1}}, noise(0, 24)),
		encode(header{kind: kindWithdraw, words: Signature{1}}, nil),
	), uint8(6))
	f.Add(slices.Concat(
		encode(header{kind: kindAccept, words: Signature{1}}, nil),
		encode(header{kind: kindHelp, words: Signature{1}}, nil),
		encode(header{kind: kindTaken, words: Signature{1}}, nil),
		encode(header{kind: kindCredit, words: Signature{9}}, nil),
		encode(header{kind: kindRevoke}, []byte("why")),
		encode(header{kind: kindFinish}, nil),
	), uint8(0))
	long := make([]byte, maxData+1)
	f.Fuzz(func(t *testing.T, input []byte, step uint8) {
		e, socket, sink := lonely(t), &recording{input, int(step) + 1}, &strictSink{unit: 24}
		broken := false
		e.linkTo(1).wire = newStream(socket, func(error) { broken = true })
		e.Send(tagged(1, 0, long))
		e.Recv(tagged(1, 0, guarded(t, 48)))
		e.Recv(&Request{Peer: 1, Data: make([]byte, 96), Sink: sink, Unit: sink.unit})
		for moved := true; !broken && (moved || len(socket.bytes) > 0); {
			e.mu.Lock()
			moved = e.arm()
			e.mu.Unlock()
		}
		e.Recv(tagged(1, 1, guarded(t, 8)))
		if sink.breach != nil || len(sink.got) > 96 {
			t.Errorf("the sink got %d bytes: %v", len(sink.got), sink.breach)
		}
	})
}

type playback struct {
	net.Conn
	input io.Reader
}

func (p playback) Read(b []byte) (int, error) { return p.input.Read(b) }

func FuzzServiceLane(f *testing.F) {
	f.Add(slices.Concat(
		encode(header{kind: kindPut, words: Signature{1, 8}}, noise(0, 16)),
		encode(header{kind: kindGet, words: Signature{2, 8, 16}}, nil),
		encode(header{kind: kindAtomic, words: Signature{3, 8, uint64(Add)<<8 | 8}}, noise(0, atomicSize)),
		encode(header{kind: kindMap, words: Signature{4}}, nil),
		encode(header{kind: kindReply, words: Signature{1, 0, 1}}, noise(0, 9)),
	))
	f.Add(slices.Concat(
		encode(header{kind: kindNotice}, []byte("note")), encode(header{kind: kindRound}, []byte("complaint")),
		encode(header{kind: kindStall}, nil), encode(header{kind: kindRevoke}, nil), encode(header{kind: kindFailure}, []byte("gone")),
	))
	f.Fuzz(func(t *testing.T, input []byte) {
		const size = 100
		e := lonely(t)
		segment, err := e.Expose(0, 0, size)
		must(t, err)
		s := e.serviceTo(1)
		s.newCall(guarded(t, 8)).send(header{kind: kindGet}, nil)
		if err := s.read(newFileReader(playback{input: iotest.HalfReader(bytes.NewReader(input))})); err == nil {
			t.Error("the lane ended with no error")
		}
		if beyond := segment.own[size:]; bytes.Count(beyond, []byte{0}) != len(beyond) {
			t.Error("bytes were written outside the segment")
		}
	})
}
