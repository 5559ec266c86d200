package driver

// A Text is a kernel as C, for the compilers of accelerators: one text for OpenCL
// and CUDA. It holds the functions of one item. The runtime supplies the macros
// that they use, and the entries that call them.
type Text struct {
	Source string
	// Files are the Go files that Source's #line directives name by number.
	Files []string

	// Buffers and Scalars count the kernel's. Group is the shape of its work-groups, or zero.
	Buffers, Scalars int
	Group            [3]int
	// TotalSize and Lanes are those of its Reduction, or 0.
	TotalSize, Lanes int

	// What the kernel needs of a device. Sizes are in bytes.
	Float64, Atomics64         bool
	LocalMemory, PrivateMemory int

	// Fast is set if there is a second function, for the interior of the range.
	Fast bool
	// Interior is a formula for the stretch of X that the fast function may run, and
	// for the most operations that one item then takes.
	Interior string
	// Speculative lists the buffers in which the fast function may read any element.
	Speculative []int
	// Cost estimates the operations of one item, if each loop runs 16 times.
	Cost int
	// FastFaults is set if a check remains in the interior.
	FastFaults bool
	// Polls is set if a loop watches for cancellation, and FastPolls if one of the fast
	// function does. The formula's count of operations is then an estimate.
	Polls, FastPolls bool

	// Copies lists the accumulated buffers of which a group of items can keep a copy,
	// and CopiedSizes the size of the numbers in each.
	Copies, CopiedSizes []int
	// Staged is set if items store their totals, for another entry to reduce.
	Staged bool
	// CombineReads is set if combining totals reads a buffer.
	CombineReads bool

	// Serial takes the place of a text with work-groups on a CPU. Its functions run a
	// whole group, in loops, and have no barriers.
	Serial *Text
}

// LongestBlock is the most items that a Text's narrow lanes may add up.
const LongestBlock = 1 << 15
