package pgas

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/volley-hpc/volley/internal/fabric"
)

// A Shared is an array on every rank of a team, which the others read and write without that rank's help.
// Its methods are safe from many goroutines. What one rank puts, or stores in Local, another may use
// after a collective that both have passed since, or after [Shared.Await] has seen a later signal or atomic update.
type Shared[T any] struct {
	team       *Team
	segment    *fabric.Segment
	number     uint64 // among the team's allocations
	local      []T
	closed     atomic.Bool
	background sync.WaitGroup // of started puts and gets
}

// Alloc allocates n zero elements on every rank. It is collective, and succeeds on all ranks or on none.
// Collectives and messages within a host are fastest from and to such memory.
func Alloc[T any](ctx context.Context, t *Team, n int) (*Shared[T], error) {
	shown := label{name: allocName, count: n, elem: reflect.TypeFor[T]()}
	e := elementOf(shown.elem)
	s := &Shared[T]{team: t, number: t.segments.Add(1)}

	// The ranks agree on the highest that failed, plus one.
	var c call
	var failure error
	failed := make([]int32, 1)
	prepareVector(&c, allReduceName, failed, failed, Max, 0)
	c.passFor(shown)
	if c.refuse(e.problem); n < 0 || n > math.MaxInt/max(e.size, 1) {
		c.refuse(fmt.Errorf("%d is not a possible number of %v", n, shown.elem))
	}
	if c.refusal == nil && !t.closed.Load() {
		if s.segment, failure = t.ep.Expose(t.id, s.number, n*e.size); failure != nil {
			failed[0] = int32(t.ep.Rank() + 1)
		}
	}
	err := t.do(ctx, &c)
	if err == nil && failed[0] != 0 {
		err = t.shareFailure(ctx, shown, int(failed[0]-1), failure)
	}
	if err != nil {
		if s.segment != nil && failure == nil {
			_ = s.segment.Close() // err says more
		}
		return nil, err
	}
	s.segment.Attach(t.members)
	if n*e.size == 0 {
		s.local = make([]T, n)
	} else {
		s.local = unsafe.Slice((*T)(unsafe.Pointer(&s.segment.Bytes()[0])), n)
	}
	return s, nil
}

// shareFailure returns, on every rank, the reason why a rank of the job could not allocate.
func (t *Team) shareFailure(ctx context.Context, shown label, jobRank int, failure error) error {
	var c call
	reason := make([]byte, 512)
	if failure != nil {
		copy(reason, failure.Error())
	}
	prepare(&c, broadcastName, reason, nil, len(reason), slices.Index(t.members, jobRank))
	c.passFor(shown)
	if err := t.do(ctx, &c); err != nil {
		return err
	}
	if failure == nil {
		failure = fmt.Errorf("on rank %d: %s", jobRank, bytes.TrimRight(reason, "\x00"))
	}
	return fmt.Errorf("pgas: %s: %w", describe(shown.signature()), failure)
}

// Local returns this rank's elements. After Close the slice is private memory, and no longer holds them.
func (s *Shared[T]) Local() []T { return s.local }

// Len returns the number of elements on each rank.
func (s *Shared[T]) Len() int { return len(s.local) }

// Close frees the memory. It is collective, so no rank's part goes while another may still use it.
func (s *Shared[T]) Close(ctx context.Context) error {
	if s.closed.Swap(true) {
		return fmt.Errorf("pgas: Shared.Close: the memory is %w", ErrClosed)
	}
	s.background.Wait()
	var c call
	c.passFor(label{name: freeName, count: int(s.number)})
	err := s.team.do(ctx, &c)
	return cmp.Or(err, s.team.explain("Shared.Close", s.segment.Close()))
}

// Put copies src to a rank's elements from offset on. They are there when it returns.
func (s *Shared[T]) Put(ctx context.Context, rank, offset int, src []T) error {
	if err := s.check(ctx, rank, offset, len(src)); err != nil {
		return s.team.explain("Put", err)
	}
	return s.put(ctx, rank, offset, src)
}

// Get fills dst with a rank's elements from offset on.
func (s *Shared[T]) Get(ctx context.Context, rank, offset int, dst []T) error {
	if err := s.check(ctx, rank, offset, len(dst)); err != nil {
		return s.team.explain("Get", err)
	}
	return s.get(ctx, rank, offset, dst)
}

// StartPut starts [Shared.Put] in the background.
func (s *Shared[T]) StartPut(ctx context.Context, rank, offset int, src []T) *Request {
	return s.start("Put", s.check(ctx, rank, offset, len(src)), func() error { return s.put(ctx, rank, offset, src) })
}

// StartGet starts [Shared.Get] in the background.
func (s *Shared[T]) StartGet(ctx context.Context, rank, offset int, dst []T) *Request {
	return s.start("Get", s.check(ctx, rank, offset, len(dst)), func() error { return s.get(ctx, rank, offset, dst) })
}

// PutSignal is [Shared.Put], followed by adding 1 to the same rank's signals[index], in one trip.
// A rank that sees the signal, through [Shared.Await], also sees the elements.
func (s *Shared[T]) PutSignal(ctx context.Context, rank, offset int, src []T, signals *Shared[uint64], index int) error {
	err := cmp.Or(s.check(ctx, rank, offset, len(src)), signals.check(ctx, rank, index, 1))
	if signals.team != s.team {
		err = errors.New("the signals belong to another team")
	}
	if err == nil {
		signal := fabric.Atomic{Op: fabric.Add, Width: 8, Offset: signals.bytes(index), Value: 1}
		err = s.segment.PutSignal(ctx, s.team.members[rank], s.bytes(offset), bytesOf(src), signals.segment, signal)
	}
	return s.team.explain("PutSignal", err)
}

func (s *Shared[T]) put(ctx context.Context, rank, offset int, src []T) error {
	return s.team.explain("Put", s.segment.Put(ctx, s.team.members[rank], s.bytes(offset), bytesOf(src)))
}

func (s *Shared[T]) get(ctx context.Context, rank, offset int, dst []T) error {
	return s.team.explain("Get", s.segment.Get(ctx, s.team.members[rank], s.bytes(offset), bytesOf(dst)))
}

func (s *Shared[T]) start(call string, refusal error, transfer func() error) *Request {
	if refusal != nil {
		return inBackground(func(*Request) error { return s.team.explain(call, refusal) })
	}
	s.background.Add(1)
	return inBackground(func(*Request) error {
		defer s.background.Done()
		return transfer()
	})
}

func (s *Shared[T]) bytes(elements int) int { return elements * int(unsafe.Sizeof(s.local[0])) }

// check returns what is wrong with an access to n elements.
func (s *Shared[T]) check(ctx context.Context, rank, offset, n int) error {
	switch {
	case s.closed.Load():
		return fmt.Errorf("the memory is %w", ErrClosed)
	case offset < 0 || offset > len(s.local)-n:
		return fmt.Errorf("%d elements at offset %d are out of range with length %d", n, offset, len(s.local))
	case uint(rank) >= uint(s.team.Size()):
		return s.team.checkRank("rank", rank)
	}
	return ctx.Err()
}
