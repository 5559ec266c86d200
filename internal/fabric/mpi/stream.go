package mpi

import (
	"encoding/binary"
	"errors"
	"unsafe"

	"github.com/volley-hpc/volley/internal/fabric"
)

const (
	// Each direction has this many messages under way, each of which starts with its length.
	window      = 4
	messageSize = 64 << 10
	prefixSize  = 8
	streamTag   = 0
)

// A message is a buffer that MPI holds while it is busy. Go's heap does not move.
type message struct {
	request uintptr // MPICH uses only 32 bits of it
	flag    int32
	busy    bool
	bytes   [messageSize]byte
}

// A stream turns MPI's ordered messages into bytes.
type stream struct {
	w               *World
	peer            uintptr
	out, in         [window]message
	nextOut, nextIn int
	unread          []byte
}

// Stream implements [fabric.Carrier].
func (w *World) Stream(peer int) fabric.Stream {
	s := &stream{w: w, peer: uintptr(peer)}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.streams = append(w.streams, s)
	return s
}

func (s *stream) start(f function, m *message, length int) error {
	m.busy = true
	return s.w.call(f, uintptr(unsafe.Pointer(&m.bytes)), uintptr(length), s.w.byteType, s.peer, streamTag, s.w.commWorld, uintptr(unsafe.Pointer(&m.request)))
}

// idle reports whether MPI has done with a message.
func (s *stream) idle(m *message) (bool, error) {
	if !m.busy {
		return true, nil
	}
	err := s.w.call(test, uintptr(unsafe.Pointer(&m.request)), uintptr(unsafe.Pointer(&m.flag)), s.w.statusIgnore)
	m.busy = err != nil || m.flag == 0
	return !m.busy, err
}

func (s *stream) Write(first, second []byte) (int, error) {
	m := &s.out[s.nextOut]
	if idle, err := s.idle(m); !idle {
		return 0, err
	}
	n := copy(m.bytes[prefixSize:], first)
	n += copy(m.bytes[prefixSize+n:], second)
	binary.LittleEndian.PutUint64(m.bytes[:], uint64(n))
	s.nextOut = (s.nextOut + 1) % window
	return n, s.start(startSend, m, prefixSize+n)
}

func (s *stream) Flush() (bool, error) {
	for i := range s.out {
		if idle, err := s.idle(&s.out[i]); !idle {
			return false, err
		}
	}
	return true, nil
}

func (s *stream) Read(p []byte) (int, error) {
	if len(s.unread) == 0 {
		if err := s.receive(); err != nil {
			return 0, err
		}
	}
	n := copy(p, s.unread)
	s.unread = s.unread[n:]
	return n, nil
}

// receive posts the buffers that are free, in their order, and takes the oldest if it has been filled.
func (s *stream) receive() error {
	for i := range window {
		if m := &s.in[(s.nextIn+i)%window]; !m.busy {
			if err := s.start(startReceive, m, messageSize); err != nil {
				return err
			}
		}
	}
	m := &s.in[s.nextIn]
	if idle, err := s.idle(m); !idle {
		return err
	}
	n := binary.LittleEndian.Uint64(m.bytes[:])
	if n > messageSize-prefixSize {
		return errors.New("MPI delivered a message that is not Volley's")
	}
	s.unread, s.nextIn = m.bytes[prefixSize:][:n], (s.nextIn+1)%window
	return nil
}

func (s *stream) close() {
	for i := range s.in {
		if m := &s.in[i]; m.busy && s.w.call(cancel, uintptr(unsafe.Pointer(&m.request))) == nil {
			_ = s.w.call(wait, uintptr(unsafe.Pointer(&m.request)), s.w.statusIgnore)
		}
	}
}
