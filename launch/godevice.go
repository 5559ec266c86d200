package launch

import (
	"math/bits"
	"reflect"
	"unsafe"

	"github.com/volley-hpc/volley"
	"github.com/volley-hpc/volley/driver"
	"github.com/volley-hpc/volley/internal/abi"
	"github.com/volley-hpc/volley/internal/cpu"
)

// A goBody makes entries out of a Go function whose totals have type U.
type goBody[U any] struct {
	item     itemFunc[U]
	combine  func(a, b U) U              // nil if the kernel returns nothing
	rank     func(total U, rank int64) U // puts the item's rank into a total that has one
	fromZero bool                        // a lane starts as zero instead of as its first item's total
	returns  reflect.Type
	totals   driver.Reduction
}

func (b *goBody[U]) itemType() reflect.Type { return b.returns }

func (b *goBody[U]) reduction() *driver.Reduction {
	if b.combine == nil {
		return nil
	}
	return new(b.totals)
}

func (b *goBody[U]) entry(s source, lanes int) *driver.Entry {
	const callCost = 2000
	e := &goEntry[U]{b, s, lanes}
	return &driver.Entry{Run: e.run, Fold: e.fold, Traits: Traits{GangX: 1, GangY: 1, Cost: callCost}}
}

type goEntry[U any] struct {
	*goBody[U]
	source source
	lanes  int
}

// A walk is the state of one task.
type walk[U any] struct {
	*goEntry[U]
	task    *Task
	args    unsafe.Pointer
	it      volley.Item
	pacer   cpu.Pacer
	stopped bool
}

func (e *goEntry[U]) run(task *Task, args unsafe.Pointer) (status Status) {
	w := walk[U]{goEntry: e, task: task, args: args, pacer: cpu.NewPacer(task)}
	w.it = volley.Over(task.Size[:]...).From(task.Origin[:]...).Item(task.X0, task.Y0, task.Z)
	defer e.source.catch(task, &w.it, &status)
	for ; w.it.Y < task.Y1 && !w.stopped; w.it.Y++ {
		if e.combine == nil {
			w.each()
		} else {
			unsafe.Slice((*U)(task.Totals), task.Y1-task.Y0)[w.it.Y-task.Y0] = w.reduce(task.X0, task.X1)
		}
	}
	if w.stopped {
		return abi.Stopped
	}
	return Done
}

func (w *walk[U]) each() {
	item, args, end := w.item, w.args, w.task.X1
	for x := w.task.X0; x < end; x++ {
		if w.pacer.Stop() {
			w.stopped = true
			return
		}
		w.it.X = x
		item(w.it, args)
	}
}

// reduce returns the total of part of the current row, by the tree that package
// abi describes. The total is meaningless once the walk has stopped.
func (w *walk[U]) reduce(x0, x1 int) U {
	if w.lanes == 0 || x1-x0 <= w.task.Block {
		return w.reduceBlock(x0, x1)
	}
	blocks := (x1-x0-1)/w.task.Block + 1
	middle := x0 + w.task.Block<<(bits.Len(uint(blocks-1))-1)
	left := w.reduce(x0, middle)
	if w.stopped {
		return left
	}
	right := w.reduce(middle, x1)
	if w.stopped {
		return right
	}
	return w.combine(left, right)
}

const mostLanes = 32

// reduceBlock needs no identity: it leaves out the lanes that no item joins.
func (w *walk[U]) reduceBlock(x0, x1 int) U {
	var lanes [mostLanes]U
	task, count := w.task, max(w.lanes, 1)
	row := int64(w.it.Y-task.Origin[1]) + int64(task.Z-task.Origin[2])*int64(task.Size[1])
	firstRank := row*int64(task.Size[0]) + int64(x0-task.Origin[0])
	for i := range x1 - x0 {
		if w.pacer.Stop() {
			w.stopped = true
			return lanes[0]
		}
		w.it.X = x0 + i
		total := w.item(w.it, w.args)
		if w.rank != nil {
			total = w.rank(total, firstRank+int64(i))
		}
		lane := &lanes[i&(count-1)]
		if i >= count || w.fromZero {
			total = w.combine(*lane, total)
		}
		*lane = total
	}
	for used, half := min(x1-x0, count), count/2; half > 0; used, half = min(used, half), half/2 {
		for j := half; j < used; j++ {
			lanes[j-half] = w.combine(lanes[j-half], lanes[j])
		}
	}
	return lanes[0]
}

func (e *goEntry[U]) fold(task *Task, _ unsafe.Pointer) (status Status) {
	defer e.source.catch(task, &volley.Item{X: task.FaultX, Y: task.FaultY, Z: task.Z}, &status)
	totals := unsafe.Slice((*U)(task.Totals), task.X1)
	for step := 1; step < len(totals); step *= 2 {
		for i := 0; i+step < len(totals); i += 2 * step {
			totals[i] = e.combine(totals[i], totals[i+step])
		}
	}
	return Done
}
