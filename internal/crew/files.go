package crew

import (
	"context"
	"errors"
	"time"

	"github.com/volley-hpc/volley/driver"
	"github.com/volley-hpc/volley/internal/npyfile"
	"github.com/volley-hpc/volley/internal/region"
	"github.com/volley-hpc/volley/internal/spread"
	"github.com/volley-hpc/volley/internal/trace"
)

// Load has each rank read its own part of a file into so many bytes of an allocation.
// If some rank cannot see the file, it all passes through rank 0, a little at a time.
func (e *Engine) Load(ctx context.Context, to driver.Binding, size int64, f *npyfile.File) error {
	a, span := to.Memory.(*allocation), region.Span{End: size}.Shift(to.Offset)
	err := e.perform(ctx, &command{header: header{kind: load}}, Extra{Source: f.Identity, Start: to.Offset}, func() spread.Command {
		return e.planner.Overwrite(a.array, span, int64(f.Type.Size))
	})
	if !errors.Is(err, errUnseen) {
		return err
	}
	return npyfile.InChunks(size, func(offset int64, chunk []byte) error {
		if err := f.Read(ctx, offset, chunk); err != nil {
			return err
		}
		return a.Write(ctx, to.Offset+offset, chunk)
	})
}

func (m *member) load(ctx context.Context, c *command) error {
	if len(c.Row.Own.Set) == 0 {
		return nil
	}
	defer trace.Within("file", "read", time.Now())
	f, err := npyfile.Open(c.Source.Path)
	if err != nil {
		return errUnseen
	}
	defer f.Close()
	if f.Identity != c.Source {
		return errUnseen
	}
	return m.overwrite(c, func(offset int64, bytes []byte) error { return f.Read(ctx, offset-c.Start, bytes) })
}

// SpansHosts reports whether a draft must have a name for all ranks to find it.
func (e *Engine) SpansHosts() bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.roster.hosts > 1
}

// Save is the reverse of Load. The ranks sync what they write.
func (e *Engine) Save(ctx context.Context, from driver.Binding, size int64, d *npyfile.Draft) error {
	a, span := from.Memory.(*allocation), region.Span{End: size}.Shift(from.Offset)
	mark, err := d.Mark(size)
	if err != nil {
		return err
	}
	err = e.perform(ctx, &command{header: header{kind: save}}, Extra{Draft: mark, Start: from.Offset}, func() spread.Command {
		return e.planner.Visit(a.array, span)
	})
	if !errors.Is(err, errUnseen) {
		return err
	}
	return npyfile.InChunks(size, func(offset int64, chunk []byte) error {
		if err := a.Read(ctx, from.Offset+offset, chunk); err != nil {
			return err
		}
		return d.Write(ctx, offset, chunk)
	})
}

func (m *member) save(ctx context.Context, c *command) error {
	own := c.Row.Own
	if c.Draft.Named {
		m.draft = c.Draft.Name
	}
	if len(own.Set) == 0 {
		return nil
	}
	defer trace.Within("file", "write", time.Now())
	d, err := c.Draft.Open()
	if err != nil {
		return errUnseen
	}
	memory := c.memories[own.Slot]
	err = m.use(memory, own.Set, nil)
	for i := 0; i < len(own.Set) && err == nil; i++ {
		err = d.Write(ctx, own.Set[i].Start-c.Start, own.Set[i].Of(memory.bytes))
	}
	return errors.Join(err, d.Close())
}
