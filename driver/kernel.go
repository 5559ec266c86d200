package driver

import (
	"fmt"
	"reflect"
	"strings"
	"sync/atomic"
	"unsafe"

	"github.com/volley-hpc/volley/driver/footprint"
	"github.com/volley-hpc/volley/internal/abi"
	"github.com/volley-hpc/volley/internal/contest"
)

// A Kernel is what devices know of a compiled function. Its arguments lie in one
// Go struct, the argument block; offsets and sizes are those of this machine.
type Kernel struct {
	Name string
	// ID is the same in every process of one program, and differs between its kernels.
	ID string
	// Text is nil if the kernel can run only on the CPU.
	Text   *Text
	Blocks Blocks
	// Numbers are the runs of the block that hold numbers and bools: the scalars, and
	// whatever else the Go function reads. With the buffers, they are all of a launch's arguments.
	Numbers   []Run
	Scalars   []Scalar
	Buffers   []Buffer
	Sites     []Site
	Footprint *footprint.Footprint
	Reduction *Reduction // nil if the kernel returns nothing
	// Group is the shape of a work-group, or zero. It divides the range of every launch.
	Group [3]int
	// Window is the offset of the block's abi.Window, with both groups and a reduction.
	Window uintptr
	// Accumulations is how many of them one item makes, if each loop runs 16 times.
	Accumulations int
	// OneMemory is set if items may communicate, through atomics or fences.
	OneMemory bool
	// Variables is set if the Go function reads package variables, which it does not
	// take from the argument block.
	Variables bool
	// Link, unless it is nil, aims the pointer parameters in a copy of a block at the
	// values that the copy holds, so that the Go function sees those.
	Link func(block unsafe.Pointer)
	// Entries has no entry for an instruction set that the kernel cannot use.
	// The Go function then serves.
	Entries [ISACount]*Entry
}

// HasGroups reports whether the kernel's tasks are boxes of work-groups.
func (k *Kernel) HasGroups() bool { return k.Group[0] != 0 }

// Blocks copies a kernel's argument blocks to the heap.
type Blocks interface {
	// Clone returns a zero block if it is given nil.
	Clone(block unsafe.Pointer) unsafe.Pointer
	// Release takes back a clone that is no longer in use.
	Release(clone unsafe.Pointer)
}

// A Run is some bytes of the argument block.
type Run struct{ Offset, Size uintptr }

// A Scalar is a number or a bool in the argument block.
type Scalar struct {
	Offset, Size uintptr
	SignExtend   bool
}

// A Buffer is a slice or a string in the argument block.
type Buffer struct {
	Name             string
	Offset, ElemSize uintptr
	String           bool
	Use              Use
	// Merger is nil unless the buffer allows copies: it is Accumulated in one way, or touched only by atomics of
	// one operation whose results are unused.
	Merger Merger
}

// Use is a set of facts about how a kernel treats a buffer.
type Use uint8

// The uses.
const (
	Read        Use = 1 << iota
	Written         // by a store or an accumulation
	Accumulated     // in some fields, or in all
	ByX             // every access is to element X
	Resliced        // accesses may pass the length, up to the capacity
	Indirect        // the Go function finds it through a pointer or a package variable
	Narrowed        // by a directive that compiled code checks, and the Go function does not
)

// MayConflict reports whether items could race if two buffers with these uses
// overlapped. If so, inPlace says that they still could not in a range of one row,
// with the buffers starting together and having elements of one size.
func MayConflict(a, b Use) (may, inPlace bool) {
	const touched = Read | Written
	return a&touched != 0 && b&touched != 0 && (a|b)&Written != 0, a&b&ByX != 0
}

// A Merger lets threads accumulate into copies of a buffer.
type Merger interface {
	// Clear fills a copy with the identity.
	Clear(private []byte)
	// Merge combines a copy into dst, storing only where the copy has changed.
	Merge(dst, private []byte)
}

// A Reduction says how totals become a launch's results.
type Reduction struct {
	TotalSize, ResultSize uintptr
	// Lanes is 0 if totals may combine in any order.
	Lanes  int
	AlongX bool
	// Convert makes a result from a total. It is nil if they are the same.
	Convert func(result, total unsafe.Pointer, l *Launch)
}

// ISA is an instruction set.
type ISA uint32

// The instruction sets. Go stands for the kernel's own function.
const (
	Go ISA = iota
	AVX2
	AVX512
	NEON
	// AVX512VNNI adds VNNI, VBMI and VPOPCNTDQ. Only the kernels that gain have code for it, and an AVX512 device runs that where it can.
	AVX512VNNI
	ISACount
)

func (isa ISA) String() string {
	return [ISACount]string{"go", "avx2", "avx512", "neon", "avx512vnni"}[isa]
}

// An EntryFunc runs a task, as package abi describes. It retains neither pointer.
type EntryFunc func(task *abi.Task, args unsafe.Pointer) abi.Status

// An Entry is a kernel's code for one instruction set.
type Entry struct {
	Run, Fold EntryFunc
	// Collect reduces the totals that Run leaves in the window, if there is one.
	Collect EntryFunc
	abi.Traits
	// Contests is nil unless the entry has Rivals.
	Contests *contest.Contests
	_        [64]byte // workers read the rest, and need not fetch it again when Measured changes
	// Measured is an item's or a group's time in picoseconds when it was last timed, or 0.
	Measured atomic.Int64
}

// A Site is a place that can fault.
type Site struct {
	File string
	Line int
	// Format is Go's panic message, with a %d for each operand.
	Format   string
	Operands int
	Unsigned bool // the first operand
	// Type is a nil pointer to the type of a panic's value, if that has an Error or a String
	// method. The value is then the first operand, or the text if the type is a string.
	Type any
}

// Message returns what Go prints for a panic at the site.
func (s Site) Message(first, second int64) string {
	operands := []any{first, second}
	if s.Unsigned {
		operands[0] = uint64(first)
	} else if first < 0 && s.Operands == 2 && strings.HasPrefix(s.Format, "runtime error: slice bounds") {
		// Go does not say what a negative bound was compared with.
		format, _, _ := strings.Cut(s.Format, " with ")
		before, after, _ := strings.Cut(format, "%d")
		return fmt.Sprint(before, first, strings.Replace(after, "%d", "", 1))
	}
	text := fmt.Sprintf(s.Format, operands[:s.Operands]...)
	if s.Type == nil {
		return text
	}
	value, t := reflect.ValueOf(first), reflect.TypeOf(s.Type).Elem()
	if t.Kind() == reflect.String {
		value = reflect.ValueOf(text)
	}
	return fmt.Sprint(value.Convert(t).Interface())
}

// A Fault is an item that did what would panic in Go.
type Fault struct {
	File    string
	Line    int
	Item    [3]int
	Message string
}

func (f *Fault) Error() string { return f.Message }

// Fault explains the status with which an entry left the task.
func (k *Kernel) Fault(status abi.Status, task *abi.Task) *Fault {
	site := k.Sites[status-abi.FirstSite]
	z := task.Z
	if k.HasGroups() {
		z = task.FaultZ
	}
	return &Fault{
		File:    site.File,
		Line:    site.Line,
		Item:    [3]int{task.FaultX, task.FaultY, z},
		Message: site.Message(task.FaultOperands[0], task.FaultOperands[1]),
	}
}
