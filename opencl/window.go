package opencl

import (
	"fmt"
	"slices"

	"github.com/volley-hpc/volley"
	"github.com/volley-hpc/volley/driver"
	"github.com/volley-hpc/volley/internal/accel"
	"github.com/volley-hpc/volley/internal/ocl"
)

// A window is where an array lies. A kernel's pointer is always to the start of a buffer, so
// an array that starts further in is copied. A sub-buffer would need alignment, and would
// forbid other commands on the rest of its parent.
type window struct {
	extent
	written bool
	memory  driver.Memory // what the kernel gets: the parent, or a copy
}

type extent struct {
	parent       driver.Memory // nil if the array is empty
	offset, size int
}

func (a extent) overlaps(b extent) bool {
	return a.parent == b.parent && a.offset < b.offset+b.size && b.offset < a.offset+a.size
}

func (w *window) copied() bool { return w.parent == nil || w.offset != 0 }

type windows struct {
	distinct []*window
	of       []*window // by argument
}

func (c *call) windows(bindings []driver.Binding) (windows, error) {
	all := windows{of: make([]*window, len(c.args))}
	for i, arg := range c.args {
		if arg.space != ocl.Global {
			continue
		}
		var e extent
		if b := bindings[0]; b.Memory != nil {
			e = extent{accel.MemoryOf(b.Memory), int(b.Offset), int(arg.reads.Size())}
		}
		bindings = bindings[1:]
		at := slices.IndexFunc(all.distinct, func(w *window) bool { return w.extent == e })
		if at < 0 {
			at, all.distinct = len(all.distinct), append(all.distinct, &window{extent: e})
		}
		all.of[i] = all.distinct[at]
		all.of[i].written = all.of[i].written || !c.parameters[i].ReadOnly
	}
	for i, a := range all.of {
		for j, b := range all.of {
			if a != nil && b != nil && a != b && a.written && a.overlaps(b.extent) && (a.copied() || b.copied()) {
				return windows{}, fmt.Errorf("%w: %s may be written, and shares only some elements with %s", volley.ErrOverlap, c.parameters[i].Name, c.parameters[j].Name)
			}
		}
	}
	return all, nil
}

func (all windows) open(s driver.Session, stream driver.Stream) (err error) {
	for _, w := range all.distinct {
		if !w.copied() {
			w.memory = w.parent
			continue
		}
		if w.memory, err = s.Alloc(w.size); err == nil && w.size > 0 {
			err = stream.Copy(w.memory, 0, w.parent, w.offset, w.size)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (all windows) writeBack(stream driver.Stream) error {
	for _, w := range all.distinct {
		if w.copied() && w.written && w.size > 0 {
			if err := stream.Copy(w.parent, w.offset, w.memory, 0, w.size); err != nil {
				return err
			}
		}
	}
	return nil
}

func (all windows) free() {
	for _, w := range all.distinct {
		if w.copied() && w.memory != nil {
			w.memory.Free()
		}
	}
}
