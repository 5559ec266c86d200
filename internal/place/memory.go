package place

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"
	"weak"

	"github.com/volley-hpc/volley/driver"
	"github.com/volley-hpc/volley/internal/region"
)

// A memory is an engine, and what lies in it.
type memory struct {
	engine   driver.Engine
	name     string
	profile  driver.Profile
	number   int     // in the tables of stores
	alone    *Device // that has this engine and nothing else
	up, down link
	inFlight atomic.Int32 // jobs

	mu          sync.Mutex
	resident    map[*window]bool
	spares      []block // left by temporary stores
	sweeper     *time.Timer
	used        int64
	clock       uint64
	lastArrival time.Time     // of a job, if there is a trace
	unpinned    chan struct{} // made by whoever waits for a window to lose its pins
}

// A block is an allocation and its size.
type block struct {
	allocation driver.Allocation
	size       int64
}

// A window is the part of a store that has room in a memory. Its block and span
// change only when it has no pins, with both the memory and the store locked.
type window struct {
	block   // zero while nothing is resident
	span    region.Span
	memory  *memory
	store   weak.Pointer[Store]
	pins    int
	lastUse uint64
}

var memories struct {
	sync.Mutex
	of map[driver.Engine]*memory
}

func memoryOf(e driver.Engine) *memory {
	memories.Lock()
	defer memories.Unlock()
	m := memories.of[e]
	if m == nil {
		m = &memory{engine: e, name: e.Name(), profile: e.Profile(), number: firstEngine + len(memories.of), resident: map[*window]bool{}}
		m.alone = &Device{name: m.name, workers: []*worker{{memory: m, name: m.name}}}
		if memories.of == nil {
			memories.of = map[driver.Engine]*memory{}
		}
		memories.of[e] = m
	}
	return m
}

// A want is a span of a store that must be resident.
type want struct {
	store  *Store
	span   region.Span
	window *window // set by pin, unless the span is empty
}

// binding says where a view of the wanted store lies.
func (w *want) binding(v View) driver.Binding {
	if w.window == nil {
		return driver.Binding{}
	}
	return driver.Binding{Memory: w.window.allocation, Offset: v.Span.Start - w.window.span.Start}
}

var errBusy = errors.New("a window is in use")

// pin gives room to spans of different stores, all or none, and keeps them in place until unpin.
func (m *memory) pin(ctx context.Context, wants []want) error {
	for {
		m.mu.Lock()
		err := m.makeRoom(ctx, wants)
		if err == nil {
			m.hold(wants)
		} else if m.unpinned == nil {
			m.unpinned = make(chan struct{})
		}
		unpinned := m.unpinned
		m.mu.Unlock()
		if !errors.Is(err, errBusy) {
			return err
		}
		select {
		case <-unpinned:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// pinResident is pin for spans that already have room.
func (m *memory) pinResident(wants []want) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.findWindows(wants)
	if slices.ContainsFunc(wants, want.lacksRoom) {
		return false
	}
	m.hold(wants)
	return true
}

func (w want) lacksRoom() bool { return w.window != nil && !w.window.span.Contains(w.span) }

func (m *memory) hold(wants []want) {
	m.clock++
	for _, w := range wants {
		if w.window != nil {
			w.window.pins++
			w.window.lastUse = m.clock
		}
	}
}

func (m *memory) unpin(wants []want) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, w := range wants {
		if w.window != nil {
			w.window.pins--
		}
	}
	if m.unpinned != nil {
		close(m.unpinned)
		m.unpinned = nil
	}
}

func (m *memory) findWindows(wants []want) {
	for i, w := range wants {
		if w.span.Empty() {
			continue
		}
		s := w.store
		s.mu.Lock()
		if wants[i].window = s.window(m.number); wants[i].window == nil {
			s.travelled.Store(true)
			made := &window{memory: m, store: weak.Make(s)}
			if !s.temporary {
				runtime.AddCleanup(s, func(w *window) { go w.memory.discard(w, false) }, made)
			}
			s.windows, wants[i].window = append(s.windows, made), made
		}
		s.mu.Unlock()
	}
}

// tooLarge returns an error if the spans could not be resident together even in an empty memory.
func (m *memory) tooLarge(wants []want) error {
	var total, largest int64
	for _, w := range wants {
		size := m.least(w).Size()
		total, largest = total+size, max(largest, size)
	}
	switch {
	case m.profile.Distributed:
	case total > m.profile.Capacity:
		return fmt.Errorf("%w: %s holds %d bytes, and %d are needed at once", driver.ErrOutOfMemory, m.name, m.profile.Capacity, total)
	case largest > m.profile.MaxAlloc:
		return fmt.Errorf("%w: %s holds at most %d bytes in one piece, and %d are needed", driver.ErrOutOfMemory, m.name, m.profile.MaxAlloc, largest)
	}
	return nil
}

// least returns the smallest window for a want. Windows start on aligned addresses.
func (m *memory) least(w want) region.Span {
	const alignment = 256
	switch {
	case w.span.Empty():
		return region.Span{}
	case m.profile.Distributed:
		return region.Span{Start: -w.store.skew, End: w.store.size}
	}
	return region.Span{Start: (w.span.Start+w.store.skew)&^(alignment-1) - w.store.skew, End: w.span.End}
}

// ample returns a window that keeps what is resident. It grows by doubling, so that
// launches which creep along an array do not move it each time.
func (m *memory) ample(w want) region.Span {
	old := w.window.span
	if w.span = w.span.Hull(old); !old.Empty() && w.span.Start < old.Start {
		w.span.Start = min(w.span.Start, old.Start-old.Size())
	}
	if !old.Empty() && w.span.End > old.End {
		w.span.End = max(w.span.End, old.End+old.Size())
	}
	w.span = w.span.Intersect(region.Span{End: w.store.size})
	return m.least(w)
}

func (m *memory) makeRoom(ctx context.Context, wants []want) error {
	if err := m.tooLarge(wants); err != nil {
		return err
	}
	m.findWindows(wants)
	if slices.ContainsFunc(wants, func(w want) bool { return w.lacksRoom() && w.window.pins > 0 }) {
		return errBusy
	}
	for tight := false; ; tight = true {
		var err error
		for _, w := range wants {
			if err == nil && w.lacksRoom() {
				if tight {
					err = m.move(ctx, w, m.least(w))
				} else {
					err = m.move(ctx, w, m.ample(w))
				}
			}
		}
		if !errors.Is(err, driver.ErrOutOfMemory) || m.profile.Distributed {
			return err
		}
		switch victim, busy := m.victim(wants); {
		case victim != nil:
			if err := m.evict(ctx, victim); err != nil {
				return err
			}
		case busy:
			return errBusy
		case tight:
			return err
		}
	}
}

// victim chooses the window to give up: one that must move anyway, or else the least
// recently used of other stores, or else one that is larger than is wanted.
func (m *memory) victim(wants []want) (victim *window, busy bool) {
	best := 0
	for w := range m.resident {
		rank := 2
		if i := slices.IndexFunc(wants, func(x want) bool { return x.window == w }); i >= 0 {
			if rank = 1; wants[i].lacksRoom() {
				rank = 3
			} else if w.size <= m.least(wants[i]).Size() {
				continue
			}
		}
		if w.pins > 0 {
			busy = true
		} else if rank > best || rank == best && w.lastUse < victim.lastUse {
			victim, best = w, rank
		}
	}
	return victim, busy
}

// move gives a window a new span, which holds the old one. If it does not, the
// memory counts as full until the old one has been evicted.
func (m *memory) move(ctx context.Context, to want, span region.Span) error {
	w, s := to.window, to.store
	if !span.Contains(w.span) {
		return driver.ErrOutOfMemory
	}
	b, err := m.allocate(ctx, span.Size())
	if err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, held := range s.table.Select(s.clip(w.span), func(h region.Holders) bool { return h.Has(m.number) }) {
		if err := b.allocation.Copy(ctx, held.Start-span.Start, w.allocation, held.Start-w.span.Start, held.Size()); err != nil {
			m.free(b)
			return err
		}
	}
	m.free(w.block)
	w.block, w.span, m.resident[w] = b, span, true
	return nil
}

func (s *Store) clip(span region.Span) region.Set {
	return region.SetOf(span.Intersect(region.Span{End: s.size}))
}

// evict empties a window, after saving on the host what is nowhere else.
func (m *memory) evict(ctx context.Context, w *window) error {
	if s := w.store.Value(); s != nil {
		s.mu.Lock()
		defer s.mu.Unlock()
		if err := s.download(ctx, s.table.Select(s.clip(w.span), func(h region.Holders) bool { return h.Only(m.number) })); err != nil {
			return err
		}
		s.table.Dropped(s.clip(w.span), m.number)
	}
	m.free(m.vacate(w))
	return nil
}

func (m *memory) vacate(w *window) block {
	b := w.block
	w.block, w.span = block{}, region.Span{}
	delete(m.resident, w)
	return b
}

// discard empties the window of a store that will not be used again. Allocating can be
// slower than a launch, so a block that is likely to be wanted again is kept for a moment.
func (m *memory) discard(w *window, keep bool) {
	const mostSpares, moment = 16, 250 * time.Millisecond
	m.mu.Lock()
	defer m.mu.Unlock()
	b := m.vacate(w)
	if !keep || b.allocation == nil || m.profile.Distributed {
		m.free(b)
		return
	}
	if len(m.spares) == mostSpares {
		m.free(m.spares[0])
		m.spares = slices.Delete(m.spares, 0, 1)
	}
	m.spares = append(m.spares, b)
	if m.sweeper != nil {
		m.sweeper.Stop()
	}
	m.sweeper = time.AfterFunc(moment, func() {
		m.mu.Lock()
		defer m.mu.Unlock()
		m.freeSpares()
	})
}

func (m *memory) freeSpares() {
	for _, b := range m.spares {
		m.free(b)
	}
	m.spares = nil
}

// allocate keeps within the capacity by itself, since some drivers promise more than they have.
func (m *memory) allocate(ctx context.Context, size int64) (block, error) {
	if i := slices.IndexFunc(m.spares, func(b block) bool { return b.size == size }); i >= 0 {
		b := m.spares[i]
		m.spares = slices.Delete(m.spares, i, i+1)
		return b, nil
	}
	var allocation driver.Allocation
	err := driver.ErrOutOfMemory
	if m.profile.Distributed || size <= m.profile.MaxAlloc && m.used+size <= m.profile.Capacity {
		allocation, err = m.engine.Alloc(ctx, size)
	}
	if errors.Is(err, driver.ErrOutOfMemory) && len(m.spares) > 0 {
		m.freeSpares()
		return m.allocate(ctx, size)
	}
	if err != nil {
		return block{}, err
	}
	m.used += size
	noteOutsideHeap(size)
	return block{allocation, size}, nil
}

func (m *memory) free(b block) {
	if b.allocation != nil {
		b.allocation.Free()
		m.used -= b.size
		noteOutsideHeap(-b.size)
	}
}
