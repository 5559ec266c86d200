package driver

import (
	"slices"
	"sync"
	"unsafe"

	"github.com/volley-hpc/volley/driver/footprint"
)

// A Launch is a kernel, its arguments and a range that is not empty. Arguments
// do not overlap in a way that would race.
//
// The Launch, its argument block and a single result may lie on the caller's
// stack, so only copies of them may be stored in the heap. Unless the launch is
// Serial, the slices in the block and the results of rows are in the heap.
type Launch struct {
	Kernel       *Kernel
	Origin, Size [3]int
	Args         unsafe.Pointer
	// Results receives a reduction's result, or one for each row.
	Results unsafe.Pointer
	// Serial keeps the launch on the calling goroutine.
	Serial bool
	// Part, which only the CPU's own code sets, narrows the launch.
	Part *Part
}

// A Part is a [Job]'s box, by its corner and its sizes, and the width of its grains.
type Part struct {
	Min, Size  [3]int
	GrainWidth int
}

// Rows is the number of rows in the range. They are numbered Y + Z*height.
func (l *Launch) Rows() int { return l.Size[1] * l.Size[2] }

// A Header is the layout of a slice. A string's has no Cap.
type Header struct {
	Data     unsafe.Pointer
	Len, Cap int
}

// Header finds the buffer in an argument block.
func (b *Buffer) Header(args unsafe.Pointer) Header {
	field := unsafe.Add(args, b.Offset)
	if b.String {
		s := *(*string)(field)
		return Header{unsafe.Pointer(unsafe.StringData(s)), len(s), len(s)}
	}
	return *(*Header)(field)
}

// Bytes returns the memory that the kernel can reach through the buffer.
func (b *Buffer) Bytes(args unsafe.Pointer) []byte {
	h := b.Header(args)
	count := h.Len
	if b.Use&Resliced != 0 {
		count = h.Cap
	}
	return *(*[]byte)(unsafe.Pointer(&Header{h.Data, count * int(b.ElemSize), count * int(b.ElemSize)}))
}

// Overlap reports whether a and b may have a byte in common.
func Overlap(a, b []byte) bool {
	distance := uintptr(unsafe.Pointer(unsafe.SliceData(a))) - uintptr(unsafe.Pointer(unsafe.SliceData(b)))
	return distance < uintptr(len(b)) || -distance < uintptr(len(a))
}

// Aliased reports whether another buffer's memory overlaps this one's.
func (l *Launch) Aliased(buffer int) bool {
	buffers := l.Kernel.Buffers
	for i := range buffers {
		if i != buffer && Overlap(buffers[i].Bytes(l.Args), buffers[buffer].Bytes(l.Args)) {
			return true
		}
	}
	return false
}

// Shared reports whether two items may touch one element of an accumulated buffer.
func (l *Launch) Shared(buffer int) bool {
	if l.Kernel.Buffers[buffer].Use&ByX != 0 && l.Rows() == 1 {
		return false
	}
	numbers, _ := l.numbers(nil)
	defer spareNumbers.Put(numbers)
	return l.Kernel.Footprint.Shared(numbers, buffer)
}

// Conflict finds buffers such that one item may write through a what another
// reads or writes through b.
func (l *Launch) Conflict() (a, b int, found bool) {
	numbers, _ := l.numbers(nil)
	defer spareNumbers.Put(numbers)
	return l.Kernel.Footprint.Conflict(numbers)
}

// Touches finds a buffer through which an item may touch the memory.
func (l *Launch) Touches(memory []byte) (buffer int, found bool) {
	if !slices.ContainsFunc(l.Kernel.Buffers, func(b Buffer) bool { return Overlap(b.Bytes(l.Args), memory) }) {
		return 0, false
	}
	numbers, start := l.numbers(memory)
	defer spareNumbers.Put(numbers)
	return l.Kernel.Footprint.Touches(numbers, start, start+uintptr(len(memory)))
}

var spareNumbers = sync.Pool{New: func() any { return new(footprint.Launch) }}

// numbers returns what the footprint depends on, and the address of memory.
func (l *Launch) numbers(memory []byte) (*footprint.Launch, uintptr) {
	n := spareNumbers.Get().(*footprint.Launch)
	l.Describe(n)
	return n, uintptr(unsafe.Pointer(unsafe.SliceData(memory)))
}

// Describe sets n to the numbers that the launch's footprint depends on.
func (l *Launch) Describe(n *footprint.Launch) {
	k := l.Kernel
	n.Origin, n.Size = l.Origin, l.Size
	n.Scalars = n.Scalars[:0]
	for _, s := range k.Scalars {
		n.Scalars = append(n.Scalars, s.Bits(l.Args))
	}
	// Nothing below may grow the stack, which would move slices that lie on it
	// between the taking of one address and the next.
	n.Buffers = slices.Grow(n.Buffers[:0], len(k.Buffers))[:len(k.Buffers)]
	for i := range k.Buffers {
		h := k.Buffers[i].Header(l.Args)
		n.Buffers[i] = footprint.Buffer{Address: uintptr(h.Data), Len: h.Len, Cap: h.Cap, ElemSize: int(k.Buffers[i].ElemSize)}
	}
}

// Bits returns the scalar's value in an argument block, widened to 64 bits.
func (s Scalar) Bits(args unsafe.Pointer) int64 {
	var value int64
	switch field := unsafe.Add(args, s.Offset); s.Size {
	case 1:
		value = int64(*(*uint8)(field))
	case 2:
		value = int64(*(*uint16)(field))
	case 4:
		value = int64(*(*uint32)(field))
	default:
		value = *(*int64)(field)
	}
	if spare := 64 - 8*s.Size; s.SignExtend {
		return value << spare >> spare
	}
	return value
}
