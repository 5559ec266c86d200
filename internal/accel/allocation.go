package accel

import (
	"context"
	"errors"
	"math"
	"sync"
	"sync/atomic"

	"github.com/volley-hpc/volley/driver"
)

// An allocation keeps its device's session open until it is freed.
type allocation struct {
	device *Device
	conn   *connection
	memory driver.Memory
	// address stands for the memory's, where a kernel compares pointers.
	address int64
	freed   sync.Once
}

var allocations atomic.Int64

// Alloc implements [driver.Engine].
func (d *Device) Alloc(ctx context.Context, size int64) (driver.Allocation, error) {
	c, err := d.acquire(ctx)
	if err != nil {
		return nil, err
	}
	// An atomic update of a byte touches the whole of its aligned word.
	memory, err := c.session.Alloc(int(min(size, math.MaxInt-7)+7) &^ 7)
	if err != nil {
		d.release()
		return nil, translate(err)
	}
	const addressBits = 44
	return &allocation{device: d, conn: c, memory: memory, address: allocations.Add(1) << addressBits}, nil
}

// MemoryOf returns the memory of a Device's allocation.
func MemoryOf(a driver.Allocation) driver.Memory { return a.(*allocation).memory }

func (a *allocation) Free() {
	a.freed.Do(func() {
		a.memory.Free()
		a.device.release()
	})
}

func (a *allocation) Write(ctx context.Context, offset int64, src []byte) error {
	return a.move(ctx, len(src), 1, func(s driver.Stream, at, size int) error {
		return s.Upload(a.memory, int(offset)+at, src[at:][:size])
	})
}

func (a *allocation) Read(ctx context.Context, offset int64, dst []byte) error {
	return a.move(ctx, len(dst), 1, func(s driver.Stream, at, size int) error {
		return s.Download(dst[at:][:size], a.memory, int(offset)+at)
	})
}

func (a *allocation) Fill(ctx context.Context, offset, size int64, pattern []byte) error {
	return a.move(ctx, int(size), len(pattern), func(s driver.Stream, at, size int) error {
		return s.Fill(a.memory, int(offset)+at, size, pattern)
	})
}

func (a *allocation) Copy(ctx context.Context, offset int64, src driver.Allocation, srcOffset, size int64) error {
	return a.move(ctx, int(size), 1, func(s driver.Stream, at, size int) error {
		return s.Copy(a.memory, int(offset)+at, MemoryOf(src), int(srcOffset)+at, size)
	})
}

// pieceBytes is how much moves between looks at the context.
const pieceBytes = 256 << 20

// move gives a command for each piece of size bytes, in multiples of unit. It has a
// stream to itself, so that it overlaps with jobs.
func (a *allocation) move(ctx context.Context, size, unit int, command func(s driver.Stream, at, size int) error) (err error) {
	c := a.conn
	stream, found := take(c, &c.movers)
	if !found {
		if stream, err = c.session.NewStream(); err != nil {
			return translate(err)
		}
	}
	defer putBack(c, &c.movers, stream)
	for at, piece := 0, roundDown(pieceBytes, max(unit, 1)); at < size; at += piece {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := errors.Join(command(stream, at, min(piece, size-at)), stream.Wait()); err != nil {
			return translate(err)
		}
	}
	return nil
}
