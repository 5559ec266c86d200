package cpu

import (
	"sync/atomic"
	"time"
	"unsafe"

	"github.com/volley-hpc/volley/internal/abi"
	"github.com/volley-hpc/volley/internal/hint"
)

// A seat is one thread's place in a job.
type seat struct {
	// What crosses between the cores, in one cache line.
	share share
	state atomic.Uint32
	held  heldTotal
	_     [cacheLine]byte

	job   *job
	index int
	left  chan struct{} // tells a caller that has stopped polling
	_     [cacheLine]byte

	worker *worker // who was offered it; only the caller uses this
	_      [cacheLine]byte

	runner  runner
	tile    int   // the one being run
	err     error // from the lowest tile that failed here
	scratch scratch
	panel   scratch
	copies  Copies
	_       [cacheLine]byte
}

// The states of a seat that has been offered.
const (
	untaken = iota
	taken
	awaited
	vacant
)

// prefetch asks for what a worker needs first.
func (s *seat) prefetch() {
	hint.Write(uintptr(unsafe.Pointer(&s.share)), 1)
	hint.Read(uintptr(unsafe.Pointer(s.job)), int(unsafe.Offsetof(s.job.failedAt)))
}

// leave is the last use that a worker makes of the seat and its job.
func (s *seat) leave() {
	if s.state.Swap(vacant) == awaited {
		s.left <- struct{}{}
	}
}

// dismiss withdraws the seat's offer, or else waits for its worker to leave.
func (s *seat) dismiss() {
	if s.worker == nil || s.state.Load() == untaken && s.worker.withdraw(s) {
		return
	}
	if !spinUntil(func() bool { return s.state.Load() == vacant }) && s.state.Swap(awaited) != vacant {
		<-s.left
	}
}

// sit prepares the seat for the thread that takes it.
func (s *seat) sit() {
	j := s.job
	s.runner.start(j.ctx, &j.launch, j.entry)
	s.runner.seat = s
	s.runner.task.Atomic = j.plan.atomic
	if j.itemwise {
		s.runner.task.Each = j.totals
	}
	if j.tiling.byColumn {
		memory := start(s.panel.reserve(abi.PanelBytes + cacheLine))
		s.runner.task.Panel = unsafe.Add(memory, -uintptr(memory)%cacheLine)
	}
}

// help is a worker's whole part in a job.
func (s *seat) help() {
	s.state.CompareAndSwap(untaken, taken)
	s.sit()
	if copied := s.job.plan.copied; len(copied) > 0 {
		s.runner.args = s.copies.Make(&s.job.launch, copied)
	}
	s.work()
	s.runner = runner{}
}

// vacate clears what would keep the launch's memory alive or leak into the next.
func (s *seat) vacate() {
	if s.index == 0 {
		s.runner = runner{}
	}
	if len(s.job.plan.copied) > 0 {
		s.copies.Release()
	}
	if s.worker = nil; s.job.failed.Load() != noFailure {
		s.err = nil
	}
}

// work runs tiles until none is left, and returns the number of their items.
func (s *seat) work() (items float64) {
	j := s.job
	for {
		if s.index == 0 && j.overdue {
			j.seekHelp(now(), false)
		}
		i, ok := s.claim()
		if !ok {
			return items
		}
		if j.abandons(i) {
			continue
		}
		if j.contest == nil {
			items += s.run(i)
		} else {
			items += s.compete(j.contest, i)
		}
		if s.runner.err != nil {
			s.err, s.runner.err = s.runner.err, nil
			if j.ctx.Err() != nil {
				i = -1
			}
			j.fail(i)
		}
	}
}

// run runs tile i, and returns the number of its items.
func (s *seat) run(i int) (items float64) {
	s.tile = i
	t, column := s.job.tiling.tile(i)
	if s.job.launch.Kernel.Reduction == nil {
		s.runner.runTile(t)
	} else {
		s.reduceTile(i, t, column)
	}
	return float64(t.x1-t.x0) * float64(t.row1-t.row0)
}

// claim takes the seat's next tile, or else the last of another seat.
func (s *seat) claim() (tile int, ok bool) {
	j := s.job
	shares := j.shares
	if shares == nil {
		if tile = j.next; tile < j.tiling.count() {
			j.next++
		}
		return tile, tile < j.next
	}
	if tile, ok = s.share.take(true); ok {
		return tile, true
	}
	// The caller is sure to take its only tile, and looking would cost a trip to its core.
	if shares = shares[j.firstVictim:]; len(shares) == 0 {
		return 0, false
	}
	for i, at := 0, (s.index-j.firstVictim+len(shares))%len(shares); i < len(shares) && !ok; i++ {
		if at++; at == len(shares) {
			at = 0
		}
		tile, ok = shares[at].share.take(false)
	}
	return tile, ok
}

func (s *seat) hasTiles() bool {
	next, end := s.share.get()
	return next < end
}

func (s *seat) pause(t time.Duration) (stop bool) {
	if s.job.abandons(s.tile) {
		return true
	}
	if s.index == 0 {
		s.job.seekHelp(t, true)
	}
	return false
}

// A share is the tiles next <= i < end, which threads take from either side.
type share struct{ packed atomic.Uint64 }

func (s *share) set(next, end int) { s.packed.Store(pack(next, end)) }

func (s *share) get() (next, end int) { return unpack(s.packed.Load()) }

func (s *share) take(first bool) (tile int, ok bool) {
	for {
		old := s.packed.Load()
		next, end := unpack(old)
		switch {
		case next == end:
			return 0, false
		case first:
			tile, next = next, next+1
		default:
			tile, end = end-1, end-1
		}
		if s.packed.CompareAndSwap(old, pack(next, end)) {
			return tile, true
		}
	}
}

func pack(next, end int) uint64 { return uint64(next)<<32 | uint64(end) }

func unpack(packed uint64) (next, end int) { return int(packed >> 32), int(uint32(packed)) }
