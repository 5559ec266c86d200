package cu

import (
	"slices"
	"sync"

	"github.com/volley-hpc/volley/driver"
	"github.com/volley-hpc/volley/internal/devapi"
)

// Copies overlap with kernels only if the host's side is pinned, and Go's heap is not. So
// transfers go in pieces through pinned blocks: the host copies one while the device moves another.

// stagesInFlight bounds a stream's pinned memory, at about so many of the largest blocks.
const stagesInFlight = 4

type staging struct {
	issued   int             // pieces, ever
	unmarked int             // bytes of blocks since the last of stages
	stages   []driver.Marker // oldest first

	mu      sync.Mutex // shared with those who wait for markers
	settled int
	pending []piece
}

// A piece is a block that a command uses.
type piece struct {
	block block
	dst   []byte // of a download
}

func (q *stream) Upload(dst driver.Memory, offset int, src []byte) error {
	return q.transfer(dst, offset, src, func(b block, device uintptr, part []byte) ([]byte, error) {
		copy(b.host, part)
		return nil, libcuda.memcpyHtoD.call(device, b.start(), uintptr(len(part)), q.id)
	})
}

func (q *stream) Download(dst []byte, src driver.Memory, offset int) error {
	return q.transfer(src, offset, dst, func(b block, device uintptr, part []byte) ([]byte, error) {
		return part, libcuda.memcpyDtoH.call(b.start(), device, uintptr(len(part)), q.id)
	})
}

// A move starts the copy of one part, and returns where the block's bytes go afterwards.
type move func(b block, device uintptr, part []byte) (dst []byte, err error)

func (q *stream) transfer(m driver.Memory, offset int, host []byte, start move) error {
	if err := devapi.Within(m, offset, len(host)); err != nil {
		return err
	}
	for part := range slices.Chunk(host, largestBlock) {
		if err := q.within(func() error { return q.stage(at(m, offset), part, start) }); err != nil {
			return err
		}
		if err := q.throttle(); err != nil {
			return err
		}
		offset += len(part)
	}
	return nil
}

func (q *stream) stage(device uintptr, part []byte, start move) error {
	b, err := q.pinned.take(len(part))
	if err != nil {
		return err
	}
	dst, err := start(b, device, part)
	if err != nil {
		q.pinned.put(b)
		return err
	}
	s := &q.staging
	s.issued++
	s.unmarked += len(b.host)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.pending = append(s.pending, piece{b, dst})
	return nil
}

// throttle waits for the oldest stage, if there are too many.
func (q *stream) throttle() error {
	s := &q.staging
	if s.unmarked < largestBlock {
		return nil
	}
	m, err := q.Mark()
	if err != nil {
		return err
	}
	s.unmarked, s.stages = 0, append(s.stages, m)
	if len(s.stages) < stagesInFlight {
		return nil
	}
	oldest := s.stages[0]
	s.stages = slices.Delete(s.stages, 0, 1)
	return oldest.Wait()
}

// settle finishes the stream's first count pieces, whose commands are over.
func (q *stream) settle(count int, succeeded bool) {
	s := &q.staging
	s.mu.Lock()
	defer s.mu.Unlock()
	for ; s.settled < count; s.settled++ {
		p := s.pending[0]
		s.pending[0], s.pending = piece{}, s.pending[1:]
		if succeeded {
			copy(p.dst, p.block.host)
		}
		q.pinned.put(p.block)
	}
}
