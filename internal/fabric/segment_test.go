package fabric

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"runtime"
	"strings"
	"testing"
	"time"
)

func expose(t *testing.T, ranks []*Endpoint, size int) []*Segment {
	segments := make([]*Segment, len(ranks))
	together(t, ranks, func(e *Endpoint) (err error) {
		segments[e.rank], err = e.Expose(0, uint64(size), size)
		return err
	})
	return segments
}

// The target makes no call at all.
func TestPutAndGetNeedNoHelp(t *testing.T) {
	eachSetup(t, func(t *testing.T, s setup) {
		const size = (callWindow+3)*maxChunk + 5
		segments := expose(t, s.start(t, 2), size)
		for _, n := range []int{0, 1, maxChunk + 1, size - 3} {
			want, got := noise(n, n), make([]byte, n)
			must(t, segments[0].Put(t.Context(), 1, 3, want))
			must(t, segments[0].Get(t.Context(), 1, 3, got))
			if !bytes.Equal(got, want) || !bytes.Equal(segments[1].Bytes()[3:][:n], want) {
				t.Errorf("%d bytes were damaged", n)
			}
		}
		for _, c := range []struct{ peer, offset int }{{1, -1}, {1, size}, {1, math.MaxInt}, {2, 0}, {-1, 0}} {
			if segments[0].Put(t.Context(), c.peer, c.offset, []byte{1}) == nil || segments[0].Get(t.Context(), c.peer, c.offset, []byte{1}) == nil {
				t.Errorf("%+v was allowed", c)
			}
		}
	})
}

func TestAtomicOperations(t *testing.T) {
	eachSetup(t, func(t *testing.T, s setup) {
		segment := expose(t, s.start(t, 2), 16)[0]
		for _, c := range []struct {
			a           Atomic
			before, now uint64
		}{
			{Atomic{Op: Load, Width: 8}, 5, 5},
			{Atomic{Op: Add, Width: 8, Value: math.MaxUint64}, 5, 4},
			{Atomic{Op: Add, Width: 4, Value: 2}, math.MaxUint32, 1},
			{Atomic{Op: And, Width: 8, Value: 6}, 3, 2},
			{Atomic{Op: Or, Width: 4, Value: 6}, 3, 7},
			{Atomic{Op: Xor, Width: 8, Value: 6}, 3, 5},
			{Atomic{Op: CompareAndSwap, Width: 8, Value: 9, Compare: 3}, 3, 9},
			{Atomic{Op: CompareAndSwap, Width: 4, Value: 9, Compare: 4}, 3, 3},
			{Atomic{Op: AddFloat, Width: 8, Value: math.Float64bits(.5)}, math.Float64bits(1), math.Float64bits(1.5)},
			{Atomic{Op: AddFloat, Width: 4, Value: uint64(math.Float32bits(.5))}, uint64(math.Float32bits(1)), uint64(math.Float32bits(1.5))},
		} {
			_, err0 := segment.Atomic(t.Context(), 1, Atomic{Op: Swap, Width: c.a.Width, Value: c.before})
			before, err1 := segment.Atomic(t.Context(), 1, c.a)
			now, err2 := segment.Atomic(t.Context(), 1, Atomic{Op: Swap, Width: c.a.Width})
			if err := errors.Join(err0, err1, err2); err != nil || before != c.before || now != c.now {
				t.Errorf("%+v: from %d to %d, %v", c, before, now, err)
			}
		}
		for _, a := range []Atomic{{Width: 8, Offset: 4}, {Width: 0}, {Width: 8, Offset: 16}, {Op: 99, Width: 4}} {
			if _, err := segment.Atomic(t.Context(), 1, a); err == nil {
				t.Errorf("%+v was allowed", a)
			}
		}
	})
}

func TestASignalFollowsItsData(t *testing.T) {
	eachSetup(t, func(t *testing.T, s setup) {
		ranks := s.start(t, 2)
		segments := expose(t, ranks, 1<<20)
		together(t, ranks, func(e *Endpoint) error {
			mine := segments[e.rank]
			for turn := range 20 {
				data := noise(turn, 1<<turn)
				if turn%2 == e.rank {
					time.Sleep(time.Duration(turn%3) * time.Millisecond) // sometimes the other is asleep
					if err := mine.PutSignal(t.Context(), 1-e.rank, 8, data, mine, Atomic{Op: Add, Width: 8, Value: 1}); err != nil {
						return err
					}
					continue
				}
				_, err := mine.Await(t.Context(), 0, 8, func(count uint64) bool { return count > uint64(turn/2) })
				if err != nil || !bytes.Equal(mine.Bytes()[8:][:len(data)], data) {
					return fmt.Errorf("turn %d: wrong, or %w", turn, err)
				}
			}
			return nil
		})
	})
}

func TestMessagesBetweenSegments(t *testing.T) {
	eachSetup(t, func(t *testing.T, s setup) {
		ranks := s.start(t, 2)
		segments := expose(t, ranks, 3<<20)
		for round := range 4 { // the first come before the segments are mapped
			want, sink := noise(round, 2<<20+8), &strictSink{unit: 8}
			from, to := segments[0].Bytes()[64:][:len(want)], segments[1].Bytes()[8:][:len(want)]
			copy(from, want)
			together(t, ranks, func(e *Endpoint) error {
				if e.rank == 0 {
					return errors.Join(send(t.Context(), e, tagged(1, 0, from)), send(t.Context(), e, tagged(1, 0, from)))
				}
				return errors.Join(recv(t.Context(), e, tagged(0, 0, to)), recv(t.Context(), e, &Request{Data: to, Sink: sink, Unit: 8}), sink.breach)
			})
			if !bytes.Equal(to, want) || !bytes.Equal(sink.got, want) {
				t.Fatalf("round %d was damaged", round)
			}
		}
	})
}

func TestAClosedSegmentIsHarmless(t *testing.T) {
	ranks := plainTCP.start(t, 2)
	segments := expose(t, ranks, 1<<16)
	kept := segments[1].Bytes()
	must(t, segments[1].Close())
	fresh := expose(t, ranks, 1<<16-1)[1].Bytes()
	copy(kept, noise(0, len(kept)))
	if bytes.Count(fresh, []byte{0}) != len(fresh) {
		t.Error("a slice of a closed segment reached a new one")
	}
	if err := segments[0].Put(t.Context(), 1, 0, []byte{1}); err == nil || !strings.Contains(err.Error(), "freed") {
		t.Errorf("a put to it: %v", err)
	}
	if err := segments[1].Put(t.Context(), 1, 0, []byte{1}); !errors.Is(err, ErrClosed) {
		t.Errorf("a put through it: %v", err)
	}
}

func TestAskingForTooMuchMemoryIsAnError(t *testing.T) {
	if runtime.GOOS != "linux" || math.MaxInt == math.MaxInt32 {
		t.Skip("only 64-bit Linux tells how much there is")
	}
	e := sharedMemory.start(t, 1)[0]
	for _, size := range []int{-1, math.MaxInt >> 13, math.MaxInt} {
		if _, err := e.Expose(0, 0, size); err == nil || !strings.Contains(err.Error(), "cannot allocate") {
			t.Errorf("%d bytes: %v", size, err)
		}
	}
}
