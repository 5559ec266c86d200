package region

import (
	"bytes"
	"slices"
)

// Cells cut each element of a buffer into the runs of bytes that its kernel stores
// together. They are the offsets at which the runs end, the element's size last.
//
// Where only the data can tell what a part of a launch writes, the part works on a
// copy, and the cells that have changed are taken from it. Of two values that race
// for a cell one then wins whole, and a cell that no item writes is left alone.
type Cells []int64

// Cells returns those of a buffer.
func (s *Survey) Cells(buffer int) Cells {
	size := s.Numbers.Buffers[buffer].ElemSize
	cells := Cells{int64(size)}
	for a := range s.accesses(buffer) {
		if !a.Kind.Writes() || s.Kernel.Footprint.ElemSizes[buffer] != size {
			continue
		}
		for at := a.Offset; at < size; at += a.Stride {
			cells = append(cells, int64(at), int64(min(at+a.Size, size)))
		}
	}
	slices.Sort(cells)
	return slices.DeleteFunc(slices.Compact(cells), func(end int64) bool { return end == 0 })
}

// Changed visits the runs of cells that differ between two versions of some bytes,
// which lie at an offset in their buffer. The runs count from the start of the versions.
func (c Cells) Changed(before, after []byte, offset int64, visit func(Span)) {
	runs, size := runJoiner{visit: visit}, c[len(c)-1]
	changedIn := c.changedIn
	if len(c) == 1 && offset%size == 0 && int64(len(before))%size == 0 && size <= 8 && words[size] != nil {
		changedIn = words[size]
	}
	const stretch = 512 // bytes that are compared at once, to pass quickly over what is unchanged
	all, step := Span{0, int64(len(before))}, size*max(stretch/size, 1)
	for first := -(offset % size); first < all.End; first += step {
		if s := all.Intersect(Span{first, first + step}); !bytes.Equal(s.Of(before), s.Of(after)) {
			changedIn(before, after, Span{first, s.End}, &runs)
		}
	}
	runs.flush()
}

// changedIn compares the elements in a span, which may start before the bytes do.
func (c Cells) changedIn(before, after []byte, elements Span, runs *runJoiner) {
	for element := elements.Start; element < elements.End; element += c[len(c)-1] {
		start := element
		for _, end := range c {
			cell := Span{max(start, 0), min(element+end, elements.End)}
			if !cell.Empty() && !bytes.Equal(cell.Of(before), cell.Of(after)) {
				runs.add(cell)
			}
			start = element + end
		}
	}
}

// words holds changedIn for elements that are one cell, by their size.
var words = [9]func(before, after []byte, elements Span, runs *runJoiner){
	1: changedWords[[1]byte], 2: changedWords[[2]byte], 4: changedWords[[4]byte], 8: changedWords[[8]byte],
}

func changedWords[W [1]byte | [2]byte | [4]byte | [8]byte](before, after []byte, elements Span, runs *runJoiner) {
	size := int64(len(*new(W)))
	for at := elements.Start; at < elements.End; at += size {
		start := at
		for at < elements.End && W(before[at:]) != W(after[at:]) {
			at += size
		}
		if at > start {
			runs.add(Span{start, at})
		}
	}
}

// A runJoiner visits spans, having joined those that touch.
type runJoiner struct {
	run   Span
	visit func(Span)
}

func (j *runJoiner) add(s Span) {
	if j.run.End != s.Start {
		j.flush()
		j.run.Start = s.Start
	}
	j.run.End = s.End
}

func (j *runJoiner) flush() {
	if !j.run.Empty() {
		j.visit(j.run)
	}
}
