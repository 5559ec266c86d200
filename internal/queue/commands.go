package queue

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/volley-hpc/volley/driver"
	"github.com/volley-hpc/volley/internal/place"
)

// Bind makes an array the view of one of a launch's buffers.
func Bind(l *place.Launch, buffer int, h *Handle) { l.Bind(buffer, h.view(), h.Len()) }

// BindRows makes an array receive the results of a launch's rows. It must have room.
func BindRows(l *place.Launch, h *Handle) {
	l.Dst = h.view()
	l.Dst.Span.End = l.Dst.Span.Start + int64(l.Rows())*int64(l.Kernel.Reduction.ResultSize)
}

// Launch takes over a surveyed launch. Arrays has the array of each buffer, or nil,
// and explain turns an error into the one that the user sees.
func (q *Queue) Launch(l *place.Launch, arrays []*Handle, dst *Handle, explain func(error) error) Event {
	c, brief := &command{launch: l, explain: explain}, q.device.Brief(l)
	graph.Lock()
	err := dst.check()
	for i, h := range arrays {
		if problem := h.check(); problem != nil {
			err = fmt.Errorf("%s: %w", l.Kernel.Buffers[i].Name, problem)
		}
	}
	if err != nil {
		graph.Unlock()
		l.Release()
		return q.Refuse(explain(err))
	}
	for i, h := range arrays {
		switch e := l.Extents[i]; {
		case h == nil || h.data == nil:
		case e.Touched.Empty():
			c.reads(h.data, existence)
		default:
			if c.writes(h.data, e.Written); e.Touched != e.Written {
				c.reads(h.data, e.Touched)
			}
		}
	}
	if dst != nil {
		c.writes(dst.data, l.Dst.Span)
	}
	return q.submit(c, brief)
}

// A Use is an access to all of an array.
type Use struct {
	Array  *Handle
	Access place.Access
}

// command enqueues a function of some arrays.
func (q *Queue) command(name string, uses []Use, mayBeBrief bool, run func(context.Context, []place.View) error) Event {
	explain := func(err error) error { return fmt.Errorf("volley: %s: %w", name, err) }
	if err := q.Err(); err != nil {
		return q.Refuse(explain(err))
	}
	views := make([]place.View, len(uses))
	for i, u := range uses {
		views[i] = u.Array.view()
	}
	c := &command{run: func(ctx context.Context) error {
		err := ctx.Err()
		if err == nil {
			err = run(ctx, views)
		}
		if err == nil {
			return nil
		}
		for i, u := range uses {
			if u.Access != place.Reads && ctx.Err() != nil {
				views[i].Spoil(explain(err))
			}
		}
		return explain(err)
	}}
	brief := mayBeBrief && q.device.BriefOn(views)
	graph.Lock()
	for _, u := range uses {
		if err := u.Array.check(); err != nil {
			graph.Unlock()
			return q.Refuse(explain(err))
		}
	}
	for _, u := range uses {
		c.uses(u.Array, u.Access)
	}
	return q.submit(c, brief)
}

// Fill enqueues the repetition of an element's bytes.
func (q *Queue) Fill(dst *Handle, element []byte) Event {
	element = slices.Clone(element)
	return q.command("Fill", []Use{{dst, place.Overwrites}}, true, func(ctx context.Context, views []place.View) error {
		return q.device.Fill(ctx, views[0], element)
	})
}

// Copy enqueues a copy.
func (q *Queue) Copy(dst, src *Handle) Event {
	if dst.Len() != src.Len() && dst.Err() == nil && src.Err() == nil {
		return q.Refuse(fmt.Errorf("volley: Copy: dst has %d elements, but src has %d", dst.Len(), src.Len()))
	}
	return q.command("Copy", []Use{{dst, place.Overwrites}, {src, place.Reads}}, true, func(ctx context.Context, views []place.View) error {
		return q.device.Copy(ctx, views[0], views[1])
	})
}

// Custom enqueues a function that works on arrays in the memory of the queue's engine.
func (q *Queue) Custom(name string, uses []Use, run func(context.Context, driver.Engine, []driver.Binding) error) Event {
	accesses := make([]place.Access, len(uses))
	for i, u := range uses {
		accesses[i] = u.Access
	}
	return q.command(name, slices.Clone(uses), false, func(ctx context.Context, views []place.View) error {
		return q.device.Custom(ctx, name, views, accesses, run)
	})
}

// A Future is an Event with a result.
type Future[T any] struct{ promise *promise[T] }

type promise[T any] struct {
	event Event
	once  sync.Once
	array *Array[T]
}

// NewFuture returns the future of a launch whose result is a T.
func NewFuture[T any](e Event) Future[T] { return Future[T]{&promise[T]{event: e}} }

// Wait returns the result. That of the zero Future is zero.
func (f Future[T]) Wait(ctx context.Context) (T, error) {
	var result [1]T
	if f.promise == nil {
		return result[0], nil
	}
	err := f.promise.event.Wait(ctx)
	if err == nil {
		copy(Bytes(result[:]), f.promise.event.command.result)
	}
	return result[0], err
}

// Array returns an array that receives the result, the same one each time.
func (f Future[T]) Array() *Array[T] {
	p := f.promise
	if p == nil {
		return NewArray[T](1)
	}
	p.once.Do(func() {
		p.array = NewArray[T](1)
		p.array.handle.receive(p.event.command)
	})
	return p.array
}

// receive makes a new array wait for a launch's result.
func (h *Handle) receive(launch *command) {
	v := h.view()
	c := &command{run: func(context.Context) error {
		if launch.err != nil {
			v.Spoil(launch.err)
			return nil
		}
		host, err := v.OnHost(context.Background(), place.Overwrites)
		copy(host, launch.result)
		return err
	}}
	graph.Lock()
	c.uses(h, place.Overwrites)
	c.after(launch)
	due := c.waiting == 0
	graph.Unlock()
	if due {
		c.serve()
	}
}
