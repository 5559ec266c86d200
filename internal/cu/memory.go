package cu

import (
	"errors"
	"math/bits"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/volley-hpc/volley/driver"
	"github.com/volley-hpc/volley/internal/dynlib"
)

// A memory is a buffer or a flag.
type memory interface{ address() uintptr }

type buffer struct {
	session *session
	start   uintptr
	size    int
}

func (b *buffer) address() uintptr { return b.start }
func (b *buffer) Size() int        { return b.size }

func (b *buffer) Free() {
	if b.session.buffers.Remove(b) {
		b.session.release(libcuda.memFree, b.start)
	}
}

func (s *session) Alloc(size int) (driver.Memory, error) {
	if size < 0 || int64(size) > s.Info.MaxAllocation {
		return nil, &driver.OutOfMemoryError{Device: s.Info.Selector, Size: size}
	}
	b := &buffer{session: s, size: size}
	err := s.within(func() (err error) {
		b.start, err = get[uintptr](libcuda.memAlloc, uintptr(max(size, 1)))
		return err
	})
	if full, ok := errors.AsType[*driver.OutOfMemoryError](err); ok {
		full.Size = size
	}
	if err != nil {
		return nil, err
	}
	s.buffers.Add(b)
	return b, nil
}

// A block is pinned host memory, which the device can reach while the host does other things.
type block struct {
	host   []byte
	device uintptr
}

func (b block) start() uintptr { return uintptr(unsafe.Pointer(&b.host[0])) }

const (
	smallestBlock = 256
	largestBlock  = 2 << 20
	smallestSlab  = 256 << 10
	mapToDevice   = 2 // CU_MEMHOSTALLOC_DEVICEMAP
)

// A pinnedPool keeps its blocks until the session ends, because pinning is slow, and
// unpinning may wait for every kernel.
type pinnedPool struct {
	mu    sync.Mutex
	slabs []uintptr
	free  [bits.UintSize][]block // by size class
}

// sizeClass is the logarithm of the size of a block that holds size bytes.
func sizeClass(size int) int { return bits.Len(uint(max(size, smallestBlock) - 1)) }

// take needs the context to be current.
func (p *pinnedPool) take(size int) (block, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	class := sizeClass(size)
	if len(p.free[class]) == 0 {
		if err := p.grow(class); err != nil {
			return block{}, err
		}
	}
	last := len(p.free[class]) - 1
	b := p.free[class][last]
	p.free[class] = p.free[class][:last]
	return b, nil
}

func (p *pinnedPool) grow(class int) error {
	size := max(1<<class, smallestSlab)
	slab, err := get[uintptr](libcuda.memHostAlloc, uintptr(size), mapToDevice)
	if err != nil {
		return err
	}
	p.slabs = append(p.slabs, slab)
	device, err := get[uintptr](libcuda.memHostDevicePointer, slab, 0)
	if err != nil {
		return err
	}
	for at := uintptr(0); at < uintptr(size); at += 1 << class {
		p.free[class] = append(p.free[class], block{unsafe.Slice((*byte)(dynlib.Pointer(slab+at)), 1<<class), device + at})
	}
	return nil
}

func (p *pinnedPool) put(b block) {
	p.mu.Lock()
	defer p.mu.Unlock()
	class := sizeClass(len(b.host))
	p.free[class] = append(p.free[class], b)
}

// A flag lies in the host's memory, so raising it takes no call, which might wait for the kernel.
type flag struct {
	session *session
	block   block
	freed   atomic.Bool
}

func (s *session) NewFlag() (driver.Flag, error) {
	f := &flag{session: s}
	err := s.within(func() (err error) {
		f.block, err = s.pinned.take(f.Size())
		return err
	})
	if err != nil {
		return nil, err
	}
	return f, f.Set(false)
}

func (f *flag) address() uintptr { return f.block.device }
func (f *flag) Size() int        { return 4 }

func (f *flag) Set(raised bool) error {
	var value uint32
	if raised {
		value = 1
	}
	(*atomic.Uint32)(unsafe.Pointer(&f.block.host[0])).Store(value)
	return nil
}

func (f *flag) Free() {
	if !f.freed.Swap(true) {
		f.session.pinned.put(f.block)
	}
}
