package launch

import (
	"context"
	"errors"
	"fmt"
	"unsafe"

	"github.com/volley-hpc/volley"
	"github.com/volley-hpc/volley/driver"
	"github.com/volley-hpc/volley/internal/cpu"
	"github.com/volley-hpc/volley/internal/escape"
	"github.com/volley-hpc/volley/internal/place"
	"github.com/volley-hpc/volley/internal/trace"
)

// launch checks a launch and gives it to its device.
func (p *prepared) launch(ctx context.Context, r *volley.Range, args unsafe.Pointer, dst results, serial bool) error {
	var local driver.Launch
	l := escape.Hide(&local)
	device, err := r.Unpack(&l.Size, &l.Origin)
	if err == nil {
		err = p.admit(ctx, device)
	}
	if err != nil {
		return p.explain(err)
	}
	if p.plain != nil {
		p = p.suited(place.Of(device))
	}
	if p.kernel.HasGroups() {
		if err := p.checkGroups(&l.Size); err != nil {
			return p.explain(err)
		}
	}
	local.Kernel, local.Args, local.Results, local.Serial = &p.kernel, args, dst.start, serial || p.serial

	var rows []byte
	if p.alongX {
		if dst.room < l.Rows() {
			return p.explain(errShortDst(dst.room, l.Rows()))
		}
		rows = unsafe.Slice((*byte)(dst.start), uintptr(l.Rows())*p.kernel.Reduction.ResultSize)
	}
	if l.Size[0] == 0 || l.Rows() == 0 {
		clear(rows)
		return nil
	}
	if err := p.checkOverlap(l, rows); err != nil {
		return p.explain(err)
	}
	switch {
	case raceEnabled && !l.Serial && !p.kernel.HasGroups() && runsGo(device):
		err = p.runInterleaved(ctx, device, l)
	case l.Serial || trace.On && isCPU(device):
		err = place.RunOnHost(ctx, place.Host(device), l)
	default:
		err = device.Run(ctx, l)
	}
	if err != nil {
		return p.explain(err)
	}
	return nil
}

// admit gives the errors that even an empty launch has.
func (p *prepared) admit(ctx context.Context, device volley.Device) error {
	if unusable, ok := device.(*driver.Unusable); ok {
		return unusable.Reason
	}
	if p.err != nil {
		return p.err
	}
	if ctx == nil {
		return errors.New("the context is nil")
	}
	return ctx.Err()
}

func (p *prepared) checkGroups(size *[3]int) error {
	if g := &p.kernel.Group; p.kernel.HasGroups() && size[0]%g[0]|size[1]%g[1]|size[2]%g[2] != 0 {
		return fmt.Errorf("the range, %s, is not a multiple of the work-group, %s; round it up, and have the extra items skip their work",
			shapeText(*size), shapeText(*g))
	}
	return nil
}

func errShortDst(length, rows int) error {
	return fmt.Errorf("dst has %d elements, but the range has %d rows", length, rows)
}

func shapeText(size [3]int) string { return fmt.Sprintf("%dx%dx%d", size[0], size[1], size[2]) }

func isCPU(device volley.Device) bool {
	_, ok := device.(cpu.Device)
	return ok
}

func runsGo(device volley.Device) bool {
	d, ok := device.(cpu.Device)
	return ok && d.ISA == driver.Go
}

// explain turns an error into the one that the user sees.
func (p *prepared) explain(err error) error {
	if f, ok := errors.AsType[*driver.Fault](err); ok {
		item := volley.Index{X: f.Item[0], Y: f.Item[1], Z: f.Item[2]}
		return &volley.Fault{Kernel: p.name, File: f.File, Line: f.Line, Item: item, Message: f.Message}
	}
	return fmt.Errorf("volley: kernel %s: %w", p.name, err)
}

// A pair is two buffers that the kernel touches, of which it writes at least one.
type pair struct {
	a, b *driver.Buffer
	// inPlace is set if in a single row they may be the same memory.
	inPlace bool
}

func pairs(buffers []driver.Buffer) []pair {
	var found []pair
	for i := range buffers {
		for j := range i {
			a, b := &buffers[i], &buffers[j]
			if check, inPlace := driver.MayConflict(a.Use, b.Use); check {
				found = append(found, pair{a, b, inPlace && a.ElemSize == b.ElemSize})
			}
		}
	}
	return found
}

// checkOverlap refuses a launch whose items would race through different
// arguments. Only where whole buffers overlap does it look at the footprint.
func (p *prepared) checkOverlap(l *driver.Launch, rows []byte) error {
	if len(rows) > 0 {
		if i, found := l.Touches(rows); found {
			return p.errDstOverlap(i)
		}
	}
	for i := range p.pairs {
		pair := &p.pairs[i]
		a, b := pair.a.Bytes(l.Args), pair.b.Bytes(l.Args)
		if !driver.Overlap(a, b) || pair.inPlace && unsafe.SliceData(a) == unsafe.SliceData(b) && l.Rows() == 1 {
			continue
		}
		if written, other, found := l.Conflict(); found {
			return p.errOverlap(written, other)
		}
		break
	}
	return nil
}

func (p *prepared) errDstOverlap(buffer int) error {
	return fmt.Errorf("%w: dst holds elements that items touch through %s", volley.ErrOverlap, p.kernel.Buffers[buffer].Name)
}

func (p *prepared) errOverlap(written, other int) error {
	return fmt.Errorf("%w: one item may write through %s what another touches through %s",
		volley.ErrOverlap, p.kernel.Buffers[written].Name, p.kernel.Buffers[other].Name)
}
