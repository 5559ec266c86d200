package cpu

import (
	"context"
	"math"
	"time"
	"unsafe"

	"github.com/volley-hpc/volley/driver"
	"github.com/volley-hpc/volley/internal/abi"
	"github.com/volley-hpc/volley/internal/escape"
)

// A runner is one goroutine's part in a launch. Its methods that return a bool
// give false when it must stop, with the reason, if it is the runner's own, in err.
type runner struct {
	task   abi.Task // its Control points back to the runner
	ctx    context.Context
	launch *driver.Launch
	entry  *driver.Entry
	args   unsafe.Pointer
	seat   *seat // nil outside a job
	err    error

	tasks   uint          // run so far
	yielded time.Duration // when the scheduler last had a turn; 0 before the first pause
}

// runAlone runs a whole launch on the calling goroutine.
func runAlone(ctx context.Context, l *driver.Launch, entry *driver.Entry) error {
	var local runner
	r := escape.Hide(&local)
	r.start(ctx, l, entry)
	width, height, depth := grid(l)
	whole := tile{0, width, 0, height * depth}
	if l.Kernel.Reduction == nil {
		r.runTile(whole)
	} else {
		r.reduceAlone(whole)
	}
	return r.err
}

// Magnification is how many times larger than they are launches look. Tests raise it
// to reach, with little data, the code for launches that do not fit the caches, or whose items are long.
var Magnification = 1.0

// start prepares a zero runner.
func (r *runner) start(ctx context.Context, l *driver.Launch, entry *driver.Entry) {
	r.ctx, r.launch, r.entry, r.args = ctx, l, entry, l.Args
	for axis := range l.Size {
		r.task.Size[axis], r.task.Origin[axis] = l.Size[axis], l.Origin[axis]
	}
	width, height, depth := grid(l)
	seeming := func(rows int) int { return int(min(float64(width)*float64(rows)*Magnification, math.MaxInt32)) }
	r.task.Control, r.task.Items, r.task.Width = unsafe.Pointer(r), seeming(height*depth), seeming(1)
	if entry.Rivals > 0 {
		r.task.Body = leadingBody(l, entry)
	}
	if reduction := l.Kernel.Reduction; reduction != nil && reduction.Lanes > 0 {
		r.task.Block = abi.BlockSize(l.Size[0], reduction.Lanes)
	}
}

// runTile runs a tile of a kernel that returns nothing.
func (r *runner) runTile(t tile) bool {
	const turningWidth = 128
	width := r.entry.GangX
	switch {
	case inStrips(r.launch, &r.entry.Traits):
	case r.entry.Turns && !r.launch.Kernel.HasGroups():
		width = turningWidth
	default:
		return r.runRows(t, nil)
	}
	for x := t.x0; x < t.x1; x += width {
		if !r.runRows(tile{x, min(x+width, t.x1), t.row0, t.row1}, nil) {
			return false
		}
	}
	return true
}

// runRows runs a tile as one task for each plane. If the kernel reduces, totals
// receives one for each row.
func (r *runner) runRows(t tile, totals unsafe.Pointer) bool {
	task := &r.task
	origin, height, y, z := &task.Origin, task.Size[1], t.row0, 0
	if k := r.launch.Kernel; k.HasGroups() {
		origin, height = &[3]int{}, height/k.Group[1]
	}
	if r.launch.Part != nil {
		corner := partOrigin(r.launch)
		origin = &corner
		_, height, _ = grid(r.launch)
	}
	if y >= height {
		y, z = y%height, y/height
	}
	for row := t.row0; row < t.row1; y, z = 0, z+1 {
		rows := min(height-y, t.row1-row)
		task.X0, task.X1 = origin[0]+t.x0, origin[0]+t.x1
		task.Y0, task.Y1 = origin[1]+y, origin[1]+y+rows
		task.Z = origin[2] + z
		if totals != nil {
			task.Totals = r.total(totals, row-t.row0)
		}
		if !r.call(r.entry.Run) {
			return false
		}
		row += rows
	}
	return true
}

// tasksPerPause keeps a run of tasks that are each too short to pause responsive.
const tasksPerPause = 16

func (r *runner) call(entry driver.EntryFunc) bool {
	status := entry(&r.task, r.args)
	if status >= abi.FirstSite {
		r.err = r.launch.Kernel.Fault(status, &r.task)
	}
	r.tasks++
	return status == abi.Done && (r.tasks%tasksPerPause != 0 || !r.pause())
}
