package place

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/volley-hpc/volley/internal/region"
	"github.com/volley-hpc/volley/internal/trace"
)

// The numbers of memories in a store's table. Engines follow.
const (
	onHost = iota
	// zeros holds the bytes that were never written. The host holds them too, without
	// taking memory for them, and an engine makes them by a fill.
	zeros
	firstEngine
)

const hostName = "host"

// A Store is the bytes of an array, wherever they are.
type Store struct {
	size int64
	// borrowed is set if the host's copy is the program's own slice, in which
	// nothing may be stored that no item has written.
	borrowed bool
	// temporary is set if it lasts for one launch.
	temporary bool
	skew      int64 // how far its first byte is from an aligned address
	layout    Layout

	// These spare launches on the host the lock. It has had a window; it has had damage;
	// its bytes are in the heap, and at one time all were only there.
	travelled, hurt, settled atomic.Bool

	mu      sync.Mutex // held during transfers; taken after a memory's
	table   region.Table
	host    hostMemory
	windows []*window
	damage  []damage
}

var neverWritten, hostOnly = region.Holders{onHost, zeros}, region.Holders{onHost}

// NewStore returns a store of zeros, which takes no memory yet.
func NewStore(size int64, layout Layout) *Store {
	return &Store{size: size, layout: layout, table: region.NewTable(size, neverWritten)}
}

// storeOf returns a store that starts in the given memory.
func storeOf(bytes []byte) *Store {
	size := int64(len(bytes))
	return &Store{size: size, table: region.NewTable(size, hostOnly), host: hostMemory{bytes: bytes}}
}

// A View is a part of a store. The store may be nil if the span is empty.
type View struct {
	Store *Store
	Span  region.Span
}

// Close frees the store's memory everywhere. Nothing may be using it.
func (s *Store) Close() {
	s.mu.Lock()
	windows := s.windows
	s.mu.Unlock()
	for _, w := range windows {
		w.memory.discard(w, s.temporary)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.host.free()
	s.windows, s.damage = nil, nil
}

// window returns the store's window in a memory, or nil. The store is locked.
func (s *Store) window(memory int) *window {
	for _, w := range s.windows {
		if w.memory.number == memory {
			return w
		}
	}
	return nil
}

// local reports whether the store has only ever been on the host.
func (s *Store) local() bool { return !s.travelled.Load() }

// hostExtent is Host for an extent of a local store.
func (s *Store) hostExtent(ctx context.Context, e Extent) ([]byte, error) {
	if s.settled.Load() {
		return s.host.bytes, nil
	} else if e.Touched.Empty() {
		return s.reserve(nil)
	}
	touched, written := [1]region.Span{}, [1]region.Span{}
	return s.Host(ctx, region.Set(touched[:0]).Append(e.Touched), region.Set(written[:0]).Append(e.Written))
}

// stale returns the bytes of a set that a memory lacks.
func (s *Store) stale(set region.Set, memory int) region.Set {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.table.Stale(set, memory)
}

// wrote records that only one memory has a set.
func (s *Store) wrote(set region.Set, memory int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.table.Wrote(set, memory)
}

// Host returns the host's copy of the whole store, with one set fresh in it, and
// another ready to be stored to and stale elsewhere. No other byte may be used.
func (s *Store) Host(ctx context.Context, fresh, written region.Set) ([]byte, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	err := s.host.provide(s.size, fresh.Hull().Hull(written.Hull()), written)
	if err == nil {
		err = s.download(ctx, fresh)
	}
	if err != nil {
		return nil, err
	}
	if s.table.Wrote(written, onHost); s.host.mapping == nil && len(written) == 1 && written[0].Size() == s.size {
		s.settled.Store(true)
	}
	return s.host.bytes, nil
}

// Forget gives up a set, whose values are then unspecified, and the host's memory
// beneath it. Nothing may be using it.
func (s *Store) Forget(set region.Set) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.table.Wrote(set, onHost)
	s.host.release(set)
}

// reserve makes the host's copy ready for a set to be stored to, and returns it. It exists
// even for an empty set, since a Go function may load what its compiled code has no use for.
func (s *Store) reserve(set region.Set) ([]byte, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	used := set.Hull()
	if used.Empty() {
		used = region.Span{End: 1}
	}
	err := s.host.provide(s.size, used, set)
	return s.host.bytes, err
}

// download makes a set fresh on the host. The store is locked.
func (s *Store) download(ctx context.Context, set region.Set) error {
	missing := s.table.Stale(set, onHost)
	if len(missing) == 0 {
		return nil
	}
	if err := s.host.provide(s.size, missing.Hull(), missing); err != nil {
		return err
	}
	for _, w := range s.windows {
		held := s.table.Select(missing, func(h region.Holders) bool { return h[0] == w.memory.number })
		for _, span := range held {
			if err := w.read(ctx, span, span.Of(s.host.bytes)); err != nil {
				return err
			}
		}
		s.table.Copied(held, onHost)
	}
	return nil
}

// upload makes a set fresh in a window that covers it.
func (s *Store) upload(ctx context.Context, w *window, set region.Set) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	missing := s.table.Stale(set, w.memory.number)
	blank := s.table.Select(missing, func(h region.Holders) bool { return h.Has(zeros) })
	for _, span := range blank {
		if err := w.allocation.Fill(ctx, span.Start-w.span.Start, span.Size(), []byte{0}); err != nil {
			return err
		}
	}
	rest := missing.Subtract(blank)
	if err := s.download(ctx, rest); err != nil {
		return err
	}
	for _, span := range rest {
		if err := w.write(ctx, span, span.Of(s.host.bytes)); err != nil {
			return err
		}
	}
	s.table.Copied(missing, w.memory.number)
	return nil
}

func (w *window) read(ctx context.Context, span region.Span, dst []byte) error {
	start := time.Now()
	if err := w.allocation.Read(ctx, span.Start-w.span.Start, dst); err != nil {
		return err
	}
	w.memory.down.record(span.Size(), time.Since(start))
	trace.Transfer(w.memory.name, hostName, span.Size(), start)
	return nil
}

func (w *window) write(ctx context.Context, span region.Span, src []byte) error {
	start := time.Now()
	if err := w.allocation.Write(ctx, span.Start-w.span.Start, src); err != nil {
		return err
	}
	w.memory.up.record(span.Size(), time.Since(start))
	trace.Transfer(hostName, w.memory.name, span.Size(), start)
	return nil
}
