// Package abi is the contract between compiled kernels and the code that
// launches them.
//
// A kernel has one entry for each instruction set, an assembly function
//
//	func(task *Task, args *Args) Status
//
// that runs the items of a Task. Args is the kernel's argument block. The entry
// keeps its scratch in its own stack frame and retains neither pointer.
//
// Go cannot preempt assembly, so every few microseconds a running entry pauses:
// it saves its registers and calls a Go function of its package,
//
//	func(task *Task) (stop bool)
//
// The goroutine may be descheduled there, and its stack may move, with the task,
// the arguments and their slices on it.
//
// A reducing kernel also has a fold entry of the same type. It combines the
// task.X1 totals at task.Totals, at least one, in pairs, and leaves the result in
// the first. It may overwrite the others.
//
// A small kernel also has a brief entry, which takes a Brief in place of the task. It runs
// every item and returns Done, or else touches nothing and returns Stopped.
package abi

import "unsafe"

// A Task is a box of items in one plane, and what an entry needs to run it.
type Task struct {
	// The items are X0 <= X < X1 and Y0 <= Y < Y1 in plane Z, the range's origin
	// included. The box is not empty. For a kernel with work-groups, the box is
	// of groups, numbered from 0 along each axis; a fault still names its item.
	X0, X1, Y0, Y1, Z int
	Size, Origin      [3]int // of the whole range

	// Totals receives one total for each row of the box, from a reducing kernel.
	Totals unsafe.Pointer
	// Block is BlockSize, for an ordered reduction. X0 is at the start of a block.
	Block int
	// Atomic makes accumulations safe against other threads, at a price.
	Atomic bool
	// Control is for the pause function; entries do not read it.
	Control unsafe.Pointer

	// After a fault: the item, and the operands of the message.
	FaultX, FaultY int
	FaultOperands  [2]int64
	FaultZ         int // set only by an entry that runs work-groups

	// Items is how many the launch runs on this machine, and Width how many of them
	// make a row, or 0. They only guide prefetching and streaming.
	Items, Width int
	// Panel is nil, or PanelBytes that the entry may keep columns in from one task of a launch to the
	// next. With one, the box is a gang wide at most and no slice is on a stack. The entry notes
	// what it holds in the other two fields, which start as zero.
	Panel                   unsafe.Pointer
	PanelStart, PanelStride int
	// Body chooses among an entry's rival bodies, from 0.
	Body int
	// Each is nil, or an array for the whole range, X first, in which an Itemwise entry puts each item's own total.
	// X0 may then be anywhere, and what Totals receives means nothing.
	Each unsafe.Pointer
	// Sink takes the stores that an item skips without a branch.
	Sink uint64
}

// Offsets of Task's fields on 64-bit machines.
const (
	TaskX0            = 0
	TaskX1            = 8
	TaskY0            = 16
	TaskY1            = 24
	TaskZ             = 32
	TaskSize          = 40
	TaskOrigin        = 64
	TaskTotals        = 88
	TaskBlock         = 96
	TaskAtomic        = 104
	TaskFaultX        = 120
	TaskFaultY        = 128
	TaskFaultOperands = 136
	TaskFaultZ        = 152
	TaskItems         = 160
	TaskWidth         = 168
	TaskPanel         = 176
	TaskPanelStart    = 184
	TaskPanelStride   = 192
	TaskBody          = 200
	TaskEach          = 208
	TaskSink          = 216
)

// A Brief is a whole range of one row, of at most MaxBrief items, and its total.
type Brief[T any] struct {
	Items int
	Total T
}

// Offsets of Brief's fields on 64-bit machines.
const (
	BriefItems = 0
	BriefTotal = 8
)

// MaxBrief is the size of the least block of a reduction's tree.
const MaxBrief = 256

// PanelBytes is the size of a task's Panel.
const PanelBytes = 1 << 20

// Status is how an entry ended. FirstSite+i is a fault at site i.
type Status int

// The statuses.
const (
	Done      Status = iota
	Stopped          // the pause function asked for it
	FirstSite        // the first fault
)

// Traits tell the launcher how to cut a range into tasks for one entry.
type Traits struct {
	// The entry is fastest on boxes whose sides are multiples of its gang's.
	GangX, GangY int
	// Cost estimates one item's time in picoseconds, if each loop runs 16 times.
	Cost int
	// Loops is set when an item holds a loop, so that Cost may be far off and
	// items may differ widely.
	Loops bool
	// Columns is set when a loop reads data that depends on X but not on Y. Tall,
	// narrow tasks then keep that data in the cache.
	Columns bool
	// Turns is set when some memory is contiguous along Y, as in a transpose. Tasks that are not wide then use each of its lines while it is in the cache.
	Turns bool
	// Rivals is how many bodies the entry has besides its first. All give the same results, and any may prove the fastest.
	Rivals int
	// RivalX is the widest of their gangs, if that is wider than GangX, and otherwise 0.
	RivalX int
	// Narrow, unless 0, is a part of a gang that takes much less time than the whole. Up to Lone items take the least one at a time,
	// but those of a reduction only if the task has Each.
	Narrow, Lone int
	// Itemwise is set when the entry heeds a task's Each.
	Itemwise bool
}
