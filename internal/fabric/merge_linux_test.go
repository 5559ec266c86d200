package fabric

import (
	"testing"
	"time"
)

// A subtracter counts the bytes that it has combined, and closes begun at the first.
type subtracter struct {
	bytes int
	begun chan struct{}
}

func (s *subtracter) Combine(dst, a, b []byte) {
	if s.bytes == 0 {
		close(s.begun)
	}
	for i := range dst {
		dst[i] = a[i] - b[i]
	}
	s.bytes += len(dst)
}

// A patientSink does nothing until the sender has begun to help.
type patientSink struct {
	*Request
	sender *subtracter
}

func (s patientSink) Consume(offset int, piece []byte) {
	select {
	case <-s.sender.begun:
	case <-time.After(time.Minute):
	}
	s.Merge.Apply(s.Data[offset:][:len(piece)], s.Merge.With[offset:][:len(piece)], piece)
}

func TestAnIdleSenderMergesItsShare(t *testing.T) {
	const size = 3*directChunk + 8
	ranks := sharedMemory.start(t, 2)
	var segments [2]*Segment
	for rank, e := range ranks {
		var err error
		segments[rank], err = e.Expose(1, 1, 2*size)
		must(t, err)
	}
	for rank, s := range segments {
		s.Attach([]int{1 - rank})
	}
	mergeTogether(t, ranks, segments[0].Bytes()[:size], segments[1].Bytes()[:size], segments[1].Bytes()[size:])
}

func TestAnIdleSenderMergesItsShareOfOrdinaryMemory(t *testing.T) {
	const size = maxData + 8
	message := make([]byte, size)
	if readProcess(thisProcess, addressOf(message), make([]byte, 1)) != nil {
		t.Skip("this system forbids copying between processes")
	}
	mergeTogether(t, sharedMemory.start(t, 2), message, make([]byte, size), make([]byte, size))
}

func mergeTogether(t *testing.T, ranks []*Endpoint, message, with, dst []byte) {
	size := len(message)
	for i := range size {
		message[i], with[i] = byte(i/7), byte(i/3)
	}
	for _, peerFirst := range []bool{false, true} {
		sender, receiver := &subtracter{begun: make(chan struct{})}, &subtracter{begun: make(chan struct{})}
		together(t, ranks, func(e *Endpoint) error {
			r := &Request{Peer: 1 - e.rank, Unit: 8}
			if e.rank == 0 {
				r.Data, r.Merge = message, &Merge{Combiner: sender}
				e.Send(r)
			} else {
				r.Data, r.Spare, r.Sink, r.Merge = dst, true, patientSink{r, sender}, &Merge{receiver, with, peerFirst}
				e.Recv(r)
			}
			return e.Wait(t.Context(), r)
		})
		if sender.bytes == 0 || sender.bytes+receiver.bytes != size {
			t.Errorf("the sender merged %d bytes and the receiver %d, of %d", sender.bytes, receiver.bytes, size)
		}
		for i, got := range dst {
			want := with[i] - message[i]
			if peerFirst {
				want = -want
			}
			if got != want {
				t.Fatalf("byte %d is %d, not %d", i, got, want)
			}
		}
	}
}
