package cu

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"sync/atomic"
	"time"
	"unsafe"

	"github.com/volley-hpc/volley/driver"
	"github.com/volley-hpc/volley/internal/devapi"
	"github.com/volley-hpc/volley/internal/devbinary"
	"github.com/volley-hpc/volley/internal/devlock"
	"github.com/volley-hpc/volley/internal/dynlib"
)

// A session uses the device's primary context, which other CUDA libraries in the process share.
type session struct {
	devbinary.Builder
	device  *device
	context uintptr
	turn    *devlock.Turn

	closed  atomic.Bool
	pinned  pinnedPool
	buffers devapi.Owned[*buffer]
	streams devapi.Owned[*stream]
	modules devapi.Owned[*module]
}

func (d *device) Open(ctx context.Context) (driver.Session, error) {
	turn, err := devapi.TakeTurn(ctx, d)
	if err != nil {
		return nil, err
	}
	s := &session{device: d, turn: turn}
	s.Builder = devbinary.Builder{Info: &d.info, Compile: s.compile, Load: s.load}
	if d.info.Compiler {
		s.Compiler = fmt.Sprint(d.compiler.major, d.compiler.minor, d.target.options())
	}
	if s.context, err = d.retain(ctx); err != nil {
		turn.End()
		return nil, fmt.Errorf("opening %s: %w", d.info.Selector, err)
	}
	return s, nil
}

// retain waits a while for an exclusive device. A process that is killed gives up its turn
// before the driver has taken down its context.
func (d *device) retain(ctx context.Context) (primary uintptr, err error) {
	const patience, delay = 10 * time.Second, 20 * time.Millisecond
	for start := time.Now(); ctx.Err() == nil; time.Sleep(delay) {
		dynlib.KeepSignals(func() { primary, err = get[uintptr](libcuda.primaryCtxRetain, d.id) })
		if !d.info.Exclusive || !errors.Is(err, unavailable) || time.Since(start) > patience {
			return primary, err
		}
	}
	return 0, ctx.Err()
}

// within calls f with the context current. That is a property of a thread, so the goroutine
// stays on one meanwhile, and leaves it as it was.
func (s *session) within(f func() error) error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	err := libcuda.ctxPushCurrent.call(s.context)
	if err == nil {
		var popped uintptr
		err = errors.Join(f(), libcuda.ctxPopCurrent.call(uintptr(unsafe.Pointer(&popped))))
	}
	switch {
	case err == nil:
		return nil
	case errors.Is(err, outOfMemory):
		return &driver.OutOfMemoryError{Device: s.Info.Selector}
	}
	return fmt.Errorf("%s: %w", s.Info.Selector, err)
}

// call is within for one function, whose arguments point to no Go memory.
func (s *session) call(f function, args ...uintptr) error {
	return s.within(func() error { return f.call(args...) })
}

// release frees an object. That fails only if the context is lost, which its streams report.
func (s *session) release(f function, object uintptr) { _ = s.call(f, object) }

func (s *session) Close() error {
	if s.closed.Swap(true) {
		return nil
	}
	var err error
	for _, q := range s.streams.All() {
		err = errors.Join(err, q.Close())
	}
	for _, b := range s.buffers.All() {
		b.Free()
	}
	for _, m := range s.modules.All() {
		s.release(libcuda.moduleUnload, m.id)
	}
	for _, slab := range s.pinned.slabs {
		s.release(libcuda.memFreeHost, slab)
	}
	err = errors.Join(err, libcuda.primaryCtxRelease.call(s.device.id))
	s.turn.End()
	return err
}
