package region

import (
	"cmp"
	"slices"

	"github.com/volley-hpc/volley/driver/footprint"
)

// A Precision says how closely a set follows the bytes that are touched.
type Precision struct {
	// Gap is the longest run of untouched bytes that is taken in, to save a span.
	Gap int64
	// Spans is the most that one access may have. Beyond that, the shortest gaps are taken in.
	Spans int64
}

// Exact takes in no gap, unless a set would need tens of megabytes.
var Exact = Precision{Spans: 1 << 21}

// spans returns a set that holds a box, and whether it holds nothing else.
func (p Precision) spans(b *footprint.Box) (_ Set, exact bool) {
	if b.Empty() {
		return nil, true
	}
	var room [len(b.Items) + len(b.Inner)]footprint.Axis
	axes, first := room[:0], b.Offset
	for _, group := range [][]footprint.Axis{b.Items[:], b.Inner[:b.Depth]} {
		for _, axis := range group {
			if axis.Stride < 0 {
				first, axis.Stride = first+axis.Stride*(axis.Count-1), -axis.Stride
			}
			if axis.Stride > 0 && axis.Count > 1 {
				axes = append(axes, axis)
			}
		}
	}
	slices.SortFunc(axes, func(a, b footprint.Axis) int { return cmp.Compare(a.Stride, b.Stride) })

	length, exact := b.Size, true
	for len(axes) > 0 && (axes[0].Stride <= length+p.Gap || places(axes) > float64(p.Spans)) {
		exact = exact && axes[0].Stride <= length
		length, axes = length+axes[0].Stride*(axes[0].Count-1), axes[1:]
	}
	spans := append(make([]Span, 0, int(places(axes))), Span{first, first + length})
	for _, axis := range axes {
		for i, line := int64(1), spans; i < axis.Count; i++ {
			for _, s := range line {
				spans = append(spans, s.Shift(i*axis.Stride))
			}
		}
	}
	for i := range spans {
		spans[i] = spans[i].Intersect(Span{b.Start, b.End})
	}
	return SetOf(spans...), exact
}

func places(axes []footprint.Axis) float64 {
	count := 1.0
	for _, axis := range axes {
		count *= float64(axis.Count)
	}
	return count
}

// volume bounds the number of bytes in a box.
func volume(b *footprint.Box) float64 {
	if b.Empty() {
		return 0
	}
	bytes := float64(b.Size) * places(b.Inner[:b.Depth])
	for _, axis := range b.Items {
		if axis.Stride != 0 {
			bytes *= float64(axis.Count)
		}
	}
	return min(bytes, float64(b.End-b.Start))
}
