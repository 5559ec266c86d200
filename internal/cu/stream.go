package cu

import (
	"cmp"
	"encoding/binary"
	"errors"
	"slices"
	"sync"
	"time"
	"unsafe"

	"github.com/volley-hpc/volley/driver"
	"github.com/volley-hpc/volley/internal/devapi"
)

const (
	nonBlocking   = 1     // CU_STREAM_NON_BLOCKING
	sleepingEvent = 1 | 2 // CU_EVENT_BLOCKING_SYNC, CU_EVENT_DISABLE_TIMING
)

type stream struct {
	*session
	id      uintptr
	staging staging
	markers devapi.Owned[*marker] // that nobody has waited for
	// values and pointers are the memory of the latest launch's arguments.
	values   []byte
	pointers []uintptr
}

func (s *session) NewStream() (driver.Stream, error) {
	q := &stream{session: s}
	err := s.within(func() (err error) {
		q.id, err = get[uintptr](libcuda.streamCreate, nonBlocking)
		return err
	})
	if err != nil {
		return nil, err
	}
	s.streams.Add(q)
	return q, nil
}

func at(m driver.Memory, offset int) uintptr { return m.(memory).address() + uintptr(offset) }

func (q *stream) Copy(dst driver.Memory, dstOffset int, src driver.Memory, srcOffset, size int) error {
	if err := errors.Join(devapi.Within(dst, dstOffset, size), devapi.Within(src, srcOffset, size)); err != nil || size == 0 {
		return err
	}
	return q.call(libcuda.memcpyDtoD, at(dst, dstOffset), at(src, srcOffset), uintptr(size), q.id)
}

func (q *stream) Fill(dst driver.Memory, offset, size int, pattern []byte) error {
	return devapi.Fill(q, dst, offset, size, pattern, 4, func(pattern []byte) error {
		var word [4]byte
		copy(word[:], pattern)
		memset := [...]function{1: libcuda.memsetD8, 2: libcuda.memsetD16, 4: libcuda.memsetD32}[len(pattern)]
		return q.call(memset, at(dst, offset), uintptr(binary.LittleEndian.Uint32(word[:])), uintptr(size/len(pattern)), q.id)
	})
}

func (q *stream) Launch(f driver.Function, groups, shape [3]int, args []driver.Arg) error {
	if err := devapi.CheckLaunch(q.Info, f.MaxGroup(), groups, shape); err != nil {
		return err
	}
	if err := q.pack(args); err != nil {
		return err
	}
	return q.within(func() error {
		return libcuda.launchKernel.call(f.(*kernel).id, uintptr(groups[0]), uintptr(groups[1]), uintptr(groups[2]),
			uintptr(shape[0]), uintptr(shape[1]), uintptr(shape[2]), 0, q.id, uintptr(unsafe.Pointer(unsafe.SliceData(q.pointers))), 0)
	})
}

// pack copies the arguments to the heap, where they cannot move, and lists their addresses.
func (q *stream) pack(args []driver.Arg) error {
	const align = 8
	q.values, q.pointers = q.values[:0], q.pointers[:0]
	for _, arg := range args {
		q.pointers = append(q.pointers, uintptr(len(q.values)))
		switch {
		case arg.Memory != nil:
			q.values = binary.LittleEndian.AppendUint64(q.values, uint64(at(arg.Memory, 0)))
		case len(arg.Value) > 0:
			q.values = append(q.values, arg.Value...)
			q.values = slices.Grow(q.values, align)[:(len(q.values)+align-1)&^(align-1)]
		default:
			return errors.New("a CUDA kernel takes no local memory as an argument")
		}
	}
	for i := range q.pointers {
		q.pointers[i] += uintptr(unsafe.Pointer(&q.values[0]))
	}
	return nil
}

func (q *stream) Mark() (driver.Marker, error) {
	m := &marker{stream: q, pieces: q.staging.issued}
	err := q.within(func() (err error) {
		if m.event, err = get[uintptr](libcuda.eventCreate, sleepingEvent); err != nil {
			return err
		}
		if err = libcuda.eventRecord.call(m.event, q.id); err != nil {
			_ = libcuda.eventDestroy.call(m.event) // fails only if the context is lost
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	q.markers.Add(m)
	return m, nil
}

func (q *stream) Wait() error {
	m, err := q.Mark()
	if err != nil {
		// The context is lost. The device never writes Go memory, so that is safe to hand back.
		q.settle(q.staging.issued, false)
		return err
	}
	return m.Wait()
}

func (q *stream) Close() error {
	if !q.streams.Remove(q) {
		return nil
	}
	err := q.Wait()
	for _, m := range q.markers.All() {
		err = errors.Join(err, m.Wait())
	}
	q.release(libcuda.streamDestroy, q.id)
	return err
}

type marker struct {
	stream *stream
	event  uintptr
	pieces int // how many of the stream's came before it
	once   sync.Once
	err    error
}

func (m *marker) Wait() error {
	m.once.Do(func() {
		q := m.stream
		m.err = q.within(func() error {
			for start := time.Now(); time.Since(start) < devapi.Spin; {
				if libcuda.eventQuery.result(m.event) != notReady {
					break
				}
			}
			return cmp.Or(libcuda.eventSynchronize.call(m.event), libcuda.eventDestroy.call(m.event))
		})
		q.settle(m.pieces, m.err == nil)
		q.markers.Remove(m)
	})
	return m.err
}
