package crew

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"
	"unsafe"

	"github.com/volley-hpc/volley/driver"
	"github.com/volley-hpc/volley/internal/fabric"
	"github.com/volley-hpc/volley/internal/pages"
	"github.com/volley-hpc/volley/internal/place"
	"github.com/volley-hpc/volley/internal/region"
	"github.com/volley-hpc/volley/internal/trace"
)

// nothing is where a buffer points when no item can touch it.
var nothing uint64

// nowhere is the store of such a buffer.
var nowhere = place.NewStore(0, place.Layout{})

// bind makes the command's argument block, and room for its totals.
func (c *command) bind() {
	k := c.kernel
	c.args = k.Blocks.Clone(nil)
	numbers := c.numbers
	for _, run := range k.Numbers {
		numbers = numbers[copy(bytesOf(c.args, run), numbers):]
	}
	for i, b := range c.Job.Buffers {
		start := unsafe.Pointer(&nothing)
		if b.Array >= 0 {
			start = unsafe.Pointer(&c.memories[b.Array].bytes[b.Offset])
		} else if slices.Contains(c.nils, int64(i)) {
			start = nil
		} else if c.blank != nil {
			start = unsafe.Pointer(&c.blank.bytes[0])
		}
		header := unsafe.Add(c.args, k.Buffers[i].Offset)
		if k.Buffers[i].String {
			*(*stringHeader)(header) = stringHeader{start, b.Len}
		} else {
			*(*driver.Header)(header) = driver.Header{Data: start, Len: b.Len, Cap: b.Cap}
		}
	}
	if k.Link != nil {
		k.Link(c.args)
	}
	c.report.totals = c.roomForTotals(c.Row.Part)
}

// mapBlank finds zeros to stand for the buffers that the footprint says no item touches.
// The Go function, unlike vector code, may load what it does not use.
func (m *member) mapBlank(c *command) (err error) {
	var size int64
	for i, b := range c.Job.Buffers {
		if b.Array < 0 {
			size = max(size, int64(max(b.Len, b.Cap))*int64(c.kernel.Buffers[i].ElemSize))
		}
	}
	if size > 0 && m.host.RunsGo(c.kernel) {
		c.blank, err = newMemory(m.ctx, size)
	}
	return err
}

func bytesOf(block unsafe.Pointer, run driver.Run) []byte {
	return unsafe.Slice((*byte)(unsafe.Add(block, run.Offset)), run.Size)
}

type stringHeader struct {
	data   unsafe.Pointer
	length int
}

func (c *command) roomForTotals(box driver.Box) []byte {
	if r := c.kernel.Reduction; r != nil {
		return pages.Aligned(int64(c.Job.Grain.Count(box)) * int64(r.TotalSize))
	}
	return nil
}

// compute runs boxes of the rank's part, while some requests travel.
func (m *member) compute(ctx context.Context, c *command, travelling []*fabric.Request, boxes ...driver.Box) {
	if len(boxes) == 0 {
		return
	}
	if c.args == nil {
		c.bind()
	}
	m.brake.compute()
	m.startNudging(travelling)
	defer m.stopNudging()
	start := m.clock()
	m.boxes = m.boxes[:0]
	_, loopless := m.host.Estimate(c.launch(nil))
	for _, box := range boxes {
		if c.ran.Items() > 0 {
			m.boxes = appendRest(m.boxes, box, c.ran, c.Row.Part)
		} else {
			m.boxes = m.rotation.order(m.boxes, c, box, loopless)
		}
	}
	for _, box := range m.boxes {
		if box == c.Row.Part {
			m.note(c, m.run(ctx, c, box, c.report.totals))
			continue
		}
		totals := c.roomForTotals(box)
		if m.note(c, m.run(ctx, c, box, totals)); totals != nil {
			region.CopyTotals(c.report.totals, c.Row.Part, totals, box, c.Job.Grain, int(c.kernel.Reduction.TotalSize))
		}
	}
	c.report.busy += m.clock() - start
}

// note keeps the error that matters most. Rank 0 hears of the first at once, since
// other ranks may have much left to do, or no end.
func (m *member) note(c *command, err error) {
	if err != nil && c.err == nil && m.link != nil && !errors.Is(err, context.Canceled) {
		m.link.notify(0, topicFault, c.serial)
	}
	c.err = graver(c.err, err)
}

// graver returns the fault of the lower item, or else the first error that is not a mere cancellation.
func graver(a, b error) error {
	if a == nil || b == nil {
		return cmp.Or(a, b)
	}
	f, aFaults := errors.AsType[*driver.Fault](a)
	g, bFaults := errors.AsType[*driver.Fault](b)
	if bFaults && (!aFaults || slices.Compare([]int{g.Item[2], g.Item[1], g.Item[0]}, []int{f.Item[2], f.Item[1], f.Item[0]}) < 0) ||
		errors.Is(a, context.Canceled) {
		return b
	}
	return a
}

func (m *member) run(ctx context.Context, c *command, box driver.Box, totals []byte) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	job, why := c.Job, trace.Shared
	if c.Row.Part == (driver.Box{Max: job.Size}) {
		why = whyAlone(c.kernel)
	}
	if ctx = trace.Because(ctx, why); m.accelerated != nil {
		return m.runAccelerated(ctx, c, place.Task{Part: box, Grain: job.Grain, Totals: totals})
	}
	start := time.Now()
	err := m.runOnHost(ctx, c, box, totals)
	if trace.On {
		trace.Launch(m.host.Name(), c.kernel.Name, trace.Reason(ctx), box.Items(), start, err)
	}
	return err
}

func (m *member) runOnHost(ctx context.Context, c *command, box driver.Box, totals []byte) error {
	job := c.Job
	return m.host.RunPart(ctx, &driver.Job{Kernel: c.kernel, Origin: job.Origin, Size: job.Size, Part: box, Args: c.args, Totals: totals, Grain: job.Grain})
}

func (m *member) runAccelerated(ctx context.Context, c *command, t place.Task) error {
	l := place.NewLaunch(c.kernel, c.Job.Origin, c.Job.Size, c.args)
	defer l.Release()
	for i, b := range c.Job.Buffers {
		if b.Array < 0 {
			l.Views[i] = place.View{Store: nowhere}
		} else if store := c.memories[b.Array].store; store != nil {
			size := int64(b.Len)
			if c.kernel.Buffers[i].Use&driver.Resliced != 0 {
				size = int64(b.Cap)
			}
			l.Views[i] = place.View{Store: store, Span: region.Span{End: size * int64(c.kernel.Buffers[i].ElemSize)}.Shift(b.Offset)}
		}
	}
	l.Borrow() // what is lent
	l.Survey()
	return m.accelerated.RunPart(ctx, l, t)
}

// launch returns the whole launch, on this rank's block.
func (c *command) launch(results unsafe.Pointer) *driver.Launch {
	return &driver.Launch{Kernel: c.kernel, Origin: c.Job.Origin, Size: c.Job.Size, Args: c.args, Results: results}
}

// storeRows turns the totals of whole rows into their results.
func (m *member) storeRows(c *command) {
	reduction, totals := c.kernel.Reduction, reader(c.report.totals)
	if c.report.totals = nil; reduction == nil || c.err != nil {
		return
	}
	whole := c.launch(nil)
	c.err = m.overwrite(c, func(_ int64, results []byte) error {
		if reduction.Convert == nil {
			copy(results, totals.take(int64(len(results))))
			return nil
		}
		for result := range slices.Chunk(results, int(reduction.ResultSize)) {
			reduction.Convert(unsafe.Pointer(&result[0]), unsafe.Pointer(&totals.take(int64(reduction.TotalSize))[0]), whole)
		}
		return nil
	})
}

var epoch = time.Now()

// clock times the rank's work. Where ranks take turns on the cores, the wall clock would
// tell more of the turns than of the work, so it is estimated from processor time.
func (m *member) clock() time.Duration {
	if m.crowding > 1 && m.accelerated == nil {
		if used, ok := processorTime(); ok {
			return time.Duration(float64(used) * m.crowding / float64(m.host.Threads()))
		}
	}
	return time.Since(epoch)
}
