package cpu

import (
	"math"
	"unsafe"

	"github.com/volley-hpc/volley/driver"
)

// An accumulationPlan says how a job's threads keep out of each other's way where
// items share elements. The caller always accumulates into the buffers themselves.
type accumulationPlan struct {
	threads int   // the most that may run
	copied  []int // the buffers of which each worker has a copy
	atomic  bool
}

const (
	mostCopiedBytes       = 4 << 20 // for each worker
	copyPerByte     nanos = 0.25    // to clear and to merge
	atomicPrice     nanos = 12      // of one accumulation, with some contention
)

func (p *accumulationPlan) choose(l *driver.Launch, entry *driver.Entry, work nanos, threads int) {
	isGo := entry == l.Kernel.Entries[driver.Go]
	shared, bytes, copyable := SharedBuffers(p.copied[:0], l, isGo)
	*p = accumulationPlan{threads: threads, copied: shared}
	if len(shared) == 0 {
		return
	}
	if copyable && bytes <= mostCopiedBytes {
		// The caller merges the copies one by one, which limits their useful number.
		p.threads = int(min(float64(threads), math.Sqrt(float64(work/(copyPerByte*nanos(bytes+1))))))
		if p.threads > 1 {
			return
		}
	}
	p.copied = shared[:0]
	accumulations := float64(l.Kernel.Accumulations) // in what the entry's cost is of
	for _, size := range l.Kernel.Group {
		accumulations *= float64(max(size, 1))
	}
	slowdown := 1 + float64(atomicPrice)*1e3*accumulations/float64(max(entry.Cost, 1))
	p.threads, p.atomic = threads, !isGo && slowdown < 0.8*float64(threads)
	if !p.atomic {
		p.threads = 1
	}
}

// SharedBuffers appends the accumulated buffers in which two items may touch one
// element. It also returns their size, and whether threads may work on copies of
// them when running vector code or, if isGo, the Go function.
func SharedBuffers(shared []int, l *driver.Launch, isGo bool) (_ []int, bytes int, copyable bool) {
	copyable = true
	for i := range l.Kernel.Buffers {
		b := &l.Kernel.Buffers[i]
		if b.Use&driver.Accumulated == 0 || !l.Shared(i) {
			continue
		}
		shared = append(shared, i)
		bytes += len(b.Bytes(l.Args))
		if b.Merger == nil || isGo && b.Use&driver.Indirect != 0 || l.Aliased(i) {
			copyable = false
		}
	}
	return shared, bytes, copyable
}

func (j *job) mergeCopies() {
	if len(j.plan.copied) > 0 {
		for _, s := range j.seats[1:j.seated] {
			s.copies.Merge()
		}
	}
}

// Copies are one thread's private versions of accumulated buffers. The zero value
// has none, and is ready for Make.
type Copies struct {
	launch  *driver.Launch
	buffers []int
	args    unsafe.Pointer
	memory  []scratch
}

// Make returns an argument block in which the buffers are replaced by cleared copies.
func (c *Copies) Make(l *driver.Launch, buffers []int) (args unsafe.Pointer) {
	c.launch, c.buffers, c.args = l, buffers, l.Kernel.Blocks.Clone(l.Args)
	for n, i := range buffers {
		if n == len(c.memory) {
			c.memory = append(c.memory, scratch{})
		}
		b := &l.Kernel.Buffers[i]
		private := c.memory[n].reserve(len(b.Bytes(l.Args)))
		b.Merger.Clear(private)
		header := (*driver.Header)(unsafe.Add(c.args, b.Offset))
		header.Data = start(private)
		if b.Use&driver.Resliced == 0 {
			header.Cap = header.Len
		}
	}
	return c.args
}

// Merge combines the copies into the launch's buffers.
func (c *Copies) Merge() {
	for _, i := range c.buffers {
		b := &c.launch.Kernel.Buffers[i]
		b.Merger.Merge(b.Bytes(c.launch.Args), b.Bytes(c.args))
	}
}

// Release forgets the launch and keeps the memory for the next Make.
func (c *Copies) Release() {
	if c.args != nil {
		c.launch.Kernel.Blocks.Release(c.args)
		c.launch, c.buffers, c.args = nil, nil, nil
	}
}
