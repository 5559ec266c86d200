package fabric

import (
	"context"
	"encoding/binary"
	"fmt"
	"time"
)

// localChunk is how much is copied between looks at the context.
const localChunk = 64 << 20

// check refuses a call that cannot work.
func (s *Segment) check(ctx context.Context, peer, offset, length int) error {
	switch {
	case peer < 0 || peer >= len(s.e.peers):
		return fmt.Errorf("there is no rank %d in a job of %d", peer, len(s.e.peers))
	case offset < 0 || !s.holds(uint64(offset), uint64(length)):
		return fmt.Errorf("%d bytes at offset %d are outside a segment of %d", length, offset, s.size)
	}
	if err := s.e.Err(s.key.Team); err != nil {
		return err
	}
	return ctx.Err()
}

func (s *Segment) checkAtomic(ctx context.Context, peer int, a Atomic) error {
	if !a.valid() {
		return fmt.Errorf("atomic operation %d cannot work on %d bytes at offset %d", a.Op, a.Width, a.Offset)
	}
	return s.check(ctx, peer, a.Offset, a.Width)
}

// Put is complete on return. Offsets are in bytes.
func (s *Segment) Put(ctx context.Context, peer, offset int, src []byte) error {
	return s.put(ctx, peer, offset, src, nil, Atomic{})
}

// PutSignal is Put and then Atomic on the signals segment, which may be s, in one trip.
func (s *Segment) PutSignal(ctx context.Context, peer, offset int, src []byte, signals *Segment, a Atomic) error {
	if err := signals.checkAtomic(ctx, peer, a); err != nil {
		return err
	}
	return s.put(ctx, peer, offset, src, signals, a)
}

func (s *Segment) put(ctx context.Context, peer, offset int, src []byte, signals *Segment, a Atomic) error {
	if err := s.check(ctx, peer, offset, len(src)); err != nil {
		return err
	}
	s.e.peers[peer].moved.Add(int64(len(src)))
	if s.e.SharesMemory(peer) {
		err := s.copyNear(ctx, peer, offset, src, true)
		if err == nil && signals != nil {
			_, err = signals.Atomic(ctx, peer, a)
		}
		return err
	}
	c := s.e.serviceTo(peer).newCall(nil)
	defer c.end()
	for at := 0; at < len(src); at += maxChunk {
		if err := c.wait(ctx, callWindow); err != nil {
			return err
		}
		c.send(header{kind: kindPut, channel: s.key, words: Signature{1: uint64(offset + at)}}, src[at:][:min(maxChunk, len(src)-at)])
	}
	if signals != nil {
		c.sendAtomic(signals.key, a)
	}
	return c.wait(ctx, 0)
}

// Get is complete on return.
func (s *Segment) Get(ctx context.Context, peer, offset int, dst []byte) error {
	if err := s.check(ctx, peer, offset, len(dst)); err != nil {
		return err
	}
	s.e.peers[peer].moved.Add(int64(len(dst)))
	if s.e.SharesMemory(peer) {
		return s.copyNear(ctx, peer, offset, dst, false)
	}
	c := s.e.serviceTo(peer).newCall(dst)
	defer c.end()
	for at := 0; at < len(dst); at += maxChunk {
		if err := c.wait(ctx, callWindow); err != nil {
			return err
		}
		c.send(header{kind: kindGet, channel: s.key, words: Signature{1: uint64(offset + at), 2: uint64(min(maxChunk, len(dst)-at))}}, nil)
	}
	return c.wait(ctx, 0)
}

// copyNear copies to or from a part that can be mapped.
func (s *Segment) copyNear(ctx context.Context, peer, offset int, mine []byte, outward bool) error {
	theirs, err := s.lock(ctx, peer)
	if err != nil {
		return err
	}
	defer s.mu.RUnlock()
	dst, src := mine, theirs[offset:][:len(mine)]
	if outward {
		dst, src = src, dst
	}
	// This rank's own part may overlap mine, which only a single copy gets right.
	for peer != s.e.rank && len(src) > localChunk {
		copy(dst, src[:localChunk])
		if dst, src = dst[localChunk:], src[localChunk:]; ctx.Err() != nil {
			return ctx.Err()
		}
	}
	copy(dst, src)
	return nil
}

// Atomic returns the word's earlier value, and wakes the peer's Await.
func (s *Segment) Atomic(ctx context.Context, peer int, a Atomic) (uint64, error) {
	if err := s.checkAtomic(ctx, peer, a); err != nil {
		return 0, err
	}
	if s.e.SharesMemory(peer) {
		return s.atomicNear(ctx, peer, a)
	}
	c := s.e.serviceTo(peer).newCall(nil)
	defer c.end()
	c.sendAtomic(s.key, a)
	if err := c.wait(ctx, 0); err != nil {
		return 0, err
	}
	return c.result, nil
}

func (s *Segment) atomicNear(ctx context.Context, peer int, a Atomic) (uint64, error) {
	p, err := s.lock(ctx, peer)
	if err != nil {
		return 0, err
	}
	old := a.apply(p)
	awaited := a.Op != Load && p.awaiters().Load() > 0
	s.mu.RUnlock()
	if awaited && peer == s.e.rank {
		s.e.wakeAwaiters()
	} else if awaited {
		s.e.serviceTo(peer).post(header{kind: kindWake}, nil)
	}
	return old, nil
}

func (c *call) sendAtomic(key segmentKey, a Atomic) {
	var operands [atomicSize]byte
	binary.LittleEndian.PutUint64(operands[:], a.Value)
	binary.LittleEndian.PutUint64(operands[8:], a.Compare)
	c.send(header{kind: kindAtomic, channel: key, words: Signature{1: uint64(a.Offset), 2: uint64(a.Op)<<8 | uint64(a.Width)}}, operands[:])
}

func (e *Endpoint) wakeAwaiters() {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.rouseAll()
}

// awaitInterval is how often Await looks at a word that a plain Put may have set.
const awaitInterval = 100 * time.Millisecond

// Await waits until this rank's word satisfies ready, and returns it. It wakes at once for Atomic and PutSignal.
func (s *Segment) Await(ctx context.Context, offset, width int, ready func(uint64) bool) (value uint64, err error) {
	e, load := s.e, Atomic{Op: Load, Width: width, Offset: offset}
	if value, err = s.Atomic(ctx, e.rank, load); err != nil || ready(value) {
		return value, err
	}
	settled := false
	look := func() bool {
		value = load.apply(s.own)
		switch {
		case ready(value):
		case e.troubled.Load() && e.errLocked(s.key.Team) != nil:
			err = e.errLocked(s.key.Team)
		case e.segments.find(s.key) != s:
			err = ErrClosed
		case e.deserted():
			err = &RankError{e.neighbours[0], fmt.Sprintf("has finished, like all others, but rank %d still waits for a signal", e.rank)}
		default:
			return false
		}
		settled = true
		return true
	}
	// The peers are asked to wake this rank only when it is about to sleep.
	if cause := e.drive(ctx, time.Now().Add(spinTime), nil, look); cause != nil {
		return 0, cause
	}
	if settled {
		return value, err
	}
	s.own.awaiters().Add(1)
	defer s.own.awaiters().Add(-1)
	for stall := (stallClock{}); !settled; {
		if waited, logging := stall.waited(e); logging {
			e.logWaiting(waited, "a signal")
		}
		if cause := e.drive(ctx, time.Now().Add(awaitInterval), nil, look); cause != nil {
			return 0, cause
		}
	}
	return value, err
}
