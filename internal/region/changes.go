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
	const stretch = 256 // bytes that are compared at once, to pass quickly over what is unchanged
	size, all := c[len(c)-1], Span{0, int64(len(before))}
	step := size * max(stretch/size, 1)
	differs := func(s Span) bool { return !s.Empty() && !bytes.Equal(s.Of(before), s.Of(after)) }
	var run Span
	for first := -(offset % size); first < all.End; first += step {
		if !differs(all.Intersect(Span{first, first + step})) {
			continue
		}
		for element := first; element < first+step; element += size {
			start := element
			for _, end := range c {
				if cell := all.Intersect(Span{start, element + end}); differs(cell) {
					if run.End != cell.Start {
						if !run.Empty() {
							visit(run)
						}
						run.Start = cell.Start
					}
					run.End = cell.End
				}
				start = element + end
			}
		}
	}
	if !run.Empty() {
		visit(run)
	}
}
