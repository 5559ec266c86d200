package accel

import (
	"slices"
	"unsafe"

	"github.com/volley-hpc/volley/driver"
)

// A header is the start of the struct of arguments in c/item.h, which explains its fields.
type header struct {
	size, origin, first       [3]int64
	from, to                  int64
	stride                    [2]int64
	zero                      uint64
	shared                    uint64
	count, inside, span, done [3]uint32
	run, per, across, copied  uint32
}

// A bufferCopy says where in local memory a group accumulates.
type bufferCopy struct{ start, count, identity int64 }

// arguments are the parts of that struct.
type arguments struct {
	*header
	start, lens, caps, scalars []int64
	copies                     []bufferCopy
	bytes                      []byte // all of it
}

const headerWords = int(unsafe.Sizeof(header{}) / 8)

func argumentBytes(t *driver.Text) int {
	return 8 * (headerWords + 3*max(t.Buffers, 1) + max(t.Scalars, 1) + 3*max(len(t.Copies), 1))
}

// fixedPointers come before a kernel's buffers: the status, the flag and two memories of totals.
const fixedPointers = 4

func pointerBytes(t *driver.Text) int { return 8 * (fixedPointers + t.Buffers) }

// newArguments fills in what is the same for all of a job's launches.
func newArguments(j *driver.Job) arguments {
	k, t := j.Kernel, j.Kernel.Text
	words := make([]int64, argumentBytes(t)/8)
	a := arguments{header: (*header)(unsafe.Pointer(&words[0])), bytes: bytesOf(words)}
	words = words[headerWords:]
	next := func(count int) (part []int64) {
		part, words = words[:count], words[max(count, 1):]
		return part
	}
	a.start, a.lens, a.caps, a.scalars = next(t.Buffers), next(t.Buffers), next(t.Buffers), next(t.Scalars)
	a.copies = unsafe.Slice((*bufferCopy)(unsafe.Pointer(&words[0])), len(t.Copies))

	for axis := range 3 {
		a.size[axis], a.origin[axis] = int64(j.Size[axis]), int64(j.Origin[axis])
	}
	for i := range k.Buffers {
		h := k.Buffers[i].Header(j.Args)
		a.start[i], a.lens[i], a.caps[i] = j.Bindings[i].Offset, int64(h.Len), int64(h.Cap)
	}
	for i, s := range k.Scalars {
		a.scalars[i] = s.Bits(j.Args)
		// The scalar at the start of a slice is its address, by which copy chooses its direction.
		if b := slices.IndexFunc(k.Buffers, func(b driver.Buffer) bool { return b.Offset == s.Offset }); b >= 0 {
			a.scalars[i] = address(j.Bindings[b])
		}
	}
	l := driver.Launch{Kernel: k, Origin: j.Origin, Size: j.Size, Args: j.Args}
	for i := range k.Buffers {
		if k.Buffers[i].Use&driver.Accumulated != 0 && l.Shared(i) {
			a.shared |= sharedBit(i)
		}
	}
	return a
}

func bytesOf(words []int64) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(&words[0])), 8*len(words))
}

func sharedBit(buffer int) uint64 { return 1 << min(buffer, 63) }

func address(b driver.Binding) int64 {
	if b.Memory == nil {
		return 0
	}
	return b.Memory.(*allocation).address + b.Offset
}

// locate describes a chunk, and the part of the interior in it, in cells of the given
// shape. The first cell of the range has the coordinates origin.
func (h *header) locate(chunk, interior driver.Box, cell, origin [3]int) {
	inside := intersect(chunk, interior)
	h.inside, h.span, h.done = [3]uint32{}, [3]uint32{}, [3]uint32{}
	for axis, size := range cell {
		h.first[axis], h.count[axis] = int64(origin[axis]+chunk.Min[axis]/size), uint32(chunk.Size(axis)/size)
		if inside != (driver.Box{}) {
			h.inside[axis], h.span[axis] = uint32((inside.Min[axis]-chunk.Min[axis])/size), uint32(inside.Size(axis)/size)
		}
	}
}
