// Package enginetest has a device with a memory of its own that runs the CPU's code,
// for tests of placement that need no driver. It holds its users to the contract of
// [driver.Engine]: new memory is junk, and so is whatever lies outside a window.
package enginetest

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/volley-hpc/volley/driver"
	"github.com/volley-hpc/volley/internal/cpu"
	"github.com/volley-hpc/volley/internal/place"
	"github.com/volley-hpc/volley/internal/region"
)

// An Engine is a [driver.Engine]. Its settings must not change once it is in use.
type Engine struct {
	Label  string
	Traits driver.Profile
	// Room, unless it is 0, is how many bytes it really has, whatever Traits say.
	Room int64
	// Refuse, unless it is nil, says why a kernel cannot run.
	Refuse func(*driver.Kernel) error
	// Built, unless it is nil, says whether a kernel is ready.
	Built func(*driver.Kernel) bool
	// Before, unless it is nil, is called ahead of each job, in their order.
	Before func(*driver.Job)

	// What has happened so far. Up and Down are bytes, and Held those now allocated.
	Up, Down, Held, Started, Items atomic.Int64

	mu   sync.Mutex    // guards the bytes of allocations too
	last chan struct{} // closed when the latest job is over
}

// New returns a GPU with so many bytes of memory.
func New(name string, capacity int64) *Engine {
	return &Engine{Label: name, Traits: driver.Profile{Class: driver.ClassGPU, Capacity: capacity, MaxAlloc: capacity}}
}

// Name implements [driver.Device].
func (e *Engine) Name() string { return e.Label }

// Run implements [driver.Device].
func (e *Engine) Run(ctx context.Context, l *driver.Launch) error { return place.Run(ctx, e, l) }

// Profile implements [driver.Engine].
func (e *Engine) Profile() driver.Profile { return e.Traits }

// Supports implements [driver.Engine].
func (e *Engine) Supports(k *driver.Kernel) error {
	if k.Variables && cpu.Best().RunsGo(k) {
		return errors.New("the Go function would read the host's variables")
	}
	if e.Refuse != nil {
		return e.Refuse(k)
	}
	return nil
}

// Ready implements [driver.Engine].
func (e *Engine) Ready(k *driver.Kernel) bool { return e.Built == nil || e.Built(k) }

const junk = 0xd7

// Alloc implements [driver.Engine].
func (e *Engine) Alloc(_ context.Context, size int64) (driver.Allocation, error) {
	if held := e.Held.Add(size); e.Room > 0 && held > e.Room {
		e.Held.Add(-size)
		return nil, fmt.Errorf("%s is %w", e.Label, driver.ErrOutOfMemory)
	} else if held > e.Traits.Capacity && !e.Traits.Distributed || size < 1 {
		panic(fmt.Sprintf("enginetest: %d bytes more make %d", size, held))
	}
	return &allocation{e, bytes.Repeat([]byte{junk}, int(size))}, nil
}

// Start implements [driver.Engine].
func (e *Engine) Start(ctx context.Context, j *driver.Job) (func() error, error) {
	e.Started.Add(1)
	over := make(chan struct{})
	e.mu.Lock()
	before := e.last
	e.last = over
	e.mu.Unlock()
	var err error
	go func() {
		defer close(over)
		if before != nil {
			<-before
		}
		if e.Before != nil {
			e.Before(j)
		}
		if err = ctx.Err(); err == nil {
			err = e.run(ctx, j)
		}
	}()
	return func() error { <-over; return err }, nil
}

// An image is an allocation, with junk around it for the rest of the buffers that lie in it.
type image struct {
	first, end    int64 // counted from the allocation's start
	before, after []byte
}

func (e *Engine) run(ctx context.Context, j *driver.Job) error {
	e.Items.Add(j.Part.Items())
	k, job := j.Kernel, *j
	job.Args = k.Blocks.Clone(j.Args)
	defer k.Blocks.Release(job.Args)
	images := e.load(j)
	for i, b := range j.Bindings {
		var data unsafe.Pointer
		if a, ok := b.Memory.(*allocation); ok {
			data = unsafe.Pointer(&images[a].after[b.Offset-images[a].first])
		}
		*(*unsafe.Pointer)(unsafe.Add(job.Args, k.Buffers[i].Offset)) = data
	}
	if k.Link != nil {
		k.Link(job.Args)
	}
	if j.Rows.Memory != nil {
		job.Totals = make([]byte, j.Part.Rows()*int(k.Reduction.TotalSize))
	}
	err := cpu.Best().RunPart(ctx, &job)
	e.store(images)
	if err != nil || j.Rows.Memory == nil {
		return err
	}
	results := make([]byte, j.Part.Rows()*int(k.Reduction.ResultSize))
	l := &driver.Launch{Kernel: k, Origin: j.Origin, Size: j.Size, Args: job.Args, Results: unsafe.Pointer(&results[0])}
	if err := cpu.Best().Finish(ctx, l, j.Grain, job.Totals); err != nil {
		return err
	}
	return j.Rows.Memory.Fill(ctx, j.Rows.Offset, int64(len(results)), results)
}

func (e *Engine) load(j *driver.Job) map[*allocation]*image {
	e.mu.Lock()
	defer e.mu.Unlock()
	images := map[*allocation]*image{}
	for i, b := range j.Bindings {
		if a, ok := b.Memory.(*allocation); ok {
			if images[a] == nil {
				images[a] = &image{end: int64(len(a.bytes))}
			}
			m := images[a]
			m.first, m.end = min(m.first, b.Offset&^7), max(m.end, b.Offset+int64(len(j.Kernel.Buffers[i].Bytes(j.Args))))
		}
	}
	for a, m := range images {
		m.after = bytes.Repeat([]byte{junk}, int(m.end-m.first+7)&^7)
		copy(m.after[-m.first:], a.bytes)
		m.before = bytes.Clone(m.after)
	}
	return images
}

// store panics if a job has written outside its windows.
func (e *Engine) store(images map[*allocation]*image) {
	e.mu.Lock()
	defer e.mu.Unlock()
	for a, m := range images {
		region.Cells{1}.Changed(m.before, m.after, 0, func(changed region.Span) {
			copy(changed.Shift(m.first).Of(slices.Clip(a.bytes)), changed.Of(m.after))
		})
	}
}

type allocation struct {
	engine *Engine
	bytes  []byte // nil once it is freed
}

// with calls use on some of the bytes, and panics if they are not there.
func (a *allocation) with(offset, size int64, use func([]byte)) error {
	a.engine.mu.Lock()
	defer a.engine.mu.Unlock()
	use(a.bytes[:len(a.bytes):len(a.bytes)][offset : offset+size])
	return nil
}

func (a *allocation) Write(_ context.Context, offset int64, src []byte) error {
	a.engine.Up.Add(int64(len(src)))
	return a.with(offset, int64(len(src)), func(dst []byte) { copy(dst, src) })
}

func (a *allocation) Read(_ context.Context, offset int64, dst []byte) error {
	a.engine.Down.Add(int64(len(dst)))
	return a.with(offset, int64(len(dst)), func(src []byte) { copy(dst, src) })
}

func (a *allocation) Fill(_ context.Context, offset, size int64, pattern []byte) error {
	return a.with(offset, size, func(dst []byte) { copy(dst, bytes.Repeat(pattern, len(dst)/len(pattern))) })
}

func (a *allocation) Copy(_ context.Context, offset int64, src driver.Allocation, srcOffset, size int64) error {
	if src == driver.Allocation(a) && max(offset, srcOffset) < min(offset, srcOffset)+size {
		panic("enginetest: a copy overlaps itself")
	}
	return a.with(offset, size, func(dst []byte) { copy(dst, src.(*allocation).bytes[srcOffset:srcOffset+size]) })
}

func (a *allocation) Free() {
	a.engine.mu.Lock()
	defer a.engine.mu.Unlock()
	if a.bytes == nil {
		panic("enginetest: an allocation is freed twice")
	}
	a.engine.Held.Add(-int64(len(a.bytes)))
	a.bytes = nil
}
