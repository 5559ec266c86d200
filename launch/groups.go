package launch

import (
	"iter"
	"sync"
	"unsafe"

	"github.com/volley-hpc/volley"
	"github.com/volley-hpc/volley/driver"
	"github.com/volley-hpc/volley/internal/abi"
	"github.com/volley-hpc/volley/internal/cpu"
	"github.com/volley-hpc/volley/internal/escape"
)

// A Window is the last field in the block of a kernel with work-groups and a reduction.
type Window = abi.Window

// Zero returns p, cleared, or a new variable if it is nil.
func Zero[T any](p *T) *T {
	if p == nil {
		return new(T)
	}
	clear(unsafe.Slice(p, 1))
	return p
}

// Share moves what a block points to onto the heap, since the go device runs
// the items of a work-group on goroutines of their own.
func Share[A any](args *A) { escape.Contents(args) }

// groups is what the go device needs to run a kernel's work-groups.
type groups struct {
	shape       [3]int
	window      uintptr
	blocks      driver.Blocks
	clearLocals func(args unsafe.Pointer) // nil if there are none
	// together runs a group's items at once, instead of in turn, so that the race
	// detector sees a missing barrier.
	together bool
}

func (g *groups) items() int { return g.shape[0] * g.shape[1] * g.shape[2] }

// inWindow returns the place of an item's total.
func inWindow[U any](g *groups, args unsafe.Pointer, it volley.Item) *U {
	w := (*Window)(unsafe.Add(args, g.window))
	return &unsafe.Slice((*U)(w.Totals), w.Len)[(it.Z*g.shape[1]+it.Y)*w.Width+it.X-w.First]
}

func (b *goBody[U]) groupEntry(s source, lanes int, g *groups) *driver.Entry {
	const switchCost = 200_000
	collector := *b
	collector.item = func(it volley.Item, args unsafe.Pointer) U { return *inWindow[U](g, args, it) }
	e := collector.entry(s, lanes)
	e.Collect, e.Cost = e.Run, switchCost*g.items()
	e.Run = func(task *Task, args unsafe.Pointer) Status {
		c := &crew{groups: g, source: s, args: g.blocks.Clone(args), members: make([]member, g.items())}
		c.item = func(it volley.Item) {
			if total := b.item(it, c.args); b.combine != nil {
				*inWindow[U](g, c.args, it) = total
			}
		}
		return c.run(task)
	}
	return e
}

// A crew runs the groups of one task, with a coroutine for each place in a group.
// The task may be on a stack, so nothing here may point to it.
type crew struct {
	*groups
	source  source
	args    unsafe.Pointer
	item    func(volley.Item)
	members []member
}

type member struct {
	abi.Member
	it       volley.Item
	resume   func() (struct{}, bool) // runs it up to a barrier, or to the end of its item
	stop     func()
	finished bool
	fault    error
}

// dismissed is the panic that ends an item which is waiting at a barrier.
type dismissed struct{}

func (c *crew) run(task *Task) Status {
	defer c.dismiss()
	pacer := cpu.NewPacer(task)
	for y := task.Y0; y < task.Y1; y++ {
		for x := task.X0; x < task.X1; x++ {
			c.assign(volley.Over(task.Size[:]...).Item(), task.Origin, [3]int{x, y, task.Z})
			for waiting := true; waiting; {
				if !c.forEach(&pacer, c.advance) {
					return abi.Stopped
				}
				waiting = false
				for i := range c.members {
					m := &c.members[i]
					if m.fault != nil {
						cpu.Fail(task, m.fault)
						return abi.Stopped
					}
					waiting = waiting || !m.finished
				}
			}
		}
	}
	return Done
}

// assign gives each member its item of a group.
func (c *crew) assign(it volley.Item, origin, group [3]int) {
	if c.clearLocals != nil {
		c.clearLocals(c.args)
	}
	for i := range c.members {
		m := &c.members[i]
		m.Group, m.Local = group, [3]int{i % c.shape[0], i / c.shape[0] % c.shape[1], i / c.shape[0] / c.shape[1]}
		at := func(axis int) int { return origin[axis] + group[axis]*c.shape[axis] + m.Local[axis] }
		it.X, it.Y, it.Z = at(0), at(1), at(2)
		m.it, m.finished = it.As(&m.Member), false
	}
}

// forEach visits the members, unless the pacer, which may be nil, says to stop.
// A coroutine must be resumed from the kind of goroutine that made it, since the
// caller's may be locked to its thread.
func (c *crew) forEach(pacer *cpu.Pacer, visit func(*member)) (finished bool) {
	var running sync.WaitGroup
	defer running.Wait()
	for i := range c.members {
		switch m := &c.members[i]; {
		case pacer != nil && pacer.Stop():
			return false
		case c.together:
			running.Go(func() { visit(m) })
		default:
			if visit(m); m.fault != nil && pacer != nil {
				return true
			}
		}
	}
	return true
}

func (c *crew) advance(m *member) {
	if m.resume == nil {
		m.resume, m.stop = iter.Pull(func(pause func(struct{}) bool) { c.serve(m, pause) })
	}
	if !m.finished {
		m.resume()
	}
}

// serve is a member's coroutine.
func (c *crew) serve(m *member, pause func(struct{}) bool) {
	defer func() {
		value := recover()
		if _, ok := value.(dismissed); value != nil && !ok {
			m.fault = c.source.fault(value, m.it)
		}
	}()
	m.Barrier = func() {
		if !pause(struct{}{}) {
			panic(dismissed{})
		}
	}
	for wanted := true; wanted; wanted = pause(struct{}{}) {
		c.item(m.it)
		m.finished = true
	}
}

func (c *crew) dismiss() {
	c.forEach(nil, func(m *member) {
		if m.stop != nil {
			m.stop()
		}
	})
	c.blocks.Release(c.args)
}
