// Package region plans launches over several memories, without doing any I/O.
//
// A [Set] is some of an array's bytes. A [Survey] gives the sets that a box of a
// launch touches, [Cut] divides a launch into such boxes, and a [Table] records
// which memories hold fresh copies of which bytes. Several devices on one host and
// the ranks of a cluster are planned alike.
package region

import (
	"cmp"
	"fmt"
	"slices"
	"sort"
)

// A Span is the bytes from Start up to End.
type Span struct{ Start, End int64 }

// Empty reports whether the span has no bytes.
func (s Span) Empty() bool { return s.Start >= s.End }

// Size returns the number of bytes.
func (s Span) Size() int64 { return max(s.End-s.Start, 0) }

// Intersect returns the bytes of both spans.
func (s Span) Intersect(t Span) Span { return Span{max(s.Start, t.Start), min(s.End, t.End)} }

// Meets reports whether the spans share a byte.
func (s Span) Meets(t Span) bool { return !s.Intersect(t).Empty() }

// Contains reports whether every byte of t is in s.
func (s Span) Contains(t Span) bool { return t.Empty() || s.Start <= t.Start && t.End <= s.End }

// Hull returns the least span that contains both.
func (s Span) Hull(t Span) Span {
	switch {
	case s.Empty():
		return t
	case t.Empty():
		return s
	}
	return Span{min(s.Start, t.Start), max(s.End, t.End)}
}

// Shift returns the span moved by so many bytes.
func (s Span) Shift(by int64) Span { return Span{s.Start + by, s.End + by} }

// Of returns the span's bytes in memory.
func (s Span) Of(memory []byte) []byte { return memory[s.Start:s.End:s.End] }

func (s Span) String() string { return fmt.Sprintf("%d:%d", s.Start, s.End) }

// A Set is spans in rising order that are not empty and do not touch. Sets are
// values: no operation changes its operands.
type Set []Span

// SetOf returns the union of any spans. It takes over the slice.
func SetOf(spans ...Span) Set {
	slices.SortFunc(spans, func(a, b Span) int { return cmp.Compare(a.Start, b.Start) })
	set := Set(spans[:0])
	for _, s := range spans {
		set = set.Append(s)
	}
	return set
}

// Append adds a span that starts no earlier than the last. Like the built-in
// function, it may change the set's memory.
func (s Set) Append(t Span) Set {
	switch {
	case t.Empty():
	case len(s) > 0 && t.Start <= s[len(s)-1].End:
		s[len(s)-1].End = max(s[len(s)-1].End, t.End)
	default:
		s = append(s, t)
	}
	return s
}

// Size returns the number of bytes.
func (s Set) Size() (size int64) {
	for _, span := range s {
		size += span.Size()
	}
	return size
}

// Hull returns the least span that contains the set.
func (s Set) Hull() Span {
	if len(s) == 0 {
		return Span{}
	}
	return Span{s[0].Start, s[len(s)-1].End}
}

// Shift returns the set moved by so many bytes.
func (s Set) Shift(by int64) Set {
	if by == 0 {
		return s
	}
	moved := make(Set, len(s))
	for i, span := range s {
		moved[i] = span.Shift(by)
	}
	return moved
}

// Union returns the bytes of either set.
func (s Set) Union(t Set) Set {
	if len(s) == 0 {
		return t
	} else if len(t) == 0 {
		return s
	}
	var both Set
	for len(s) > 0 {
		if len(t) > 0 && t[0].Start < s[0].Start {
			s, t = t, s
		}
		if both, s = both.Append(s[0]), s[1:]; len(s) == 0 {
			s, t = t, nil
		}
	}
	return both
}

// Intersect returns the bytes of both sets.
func (s Set) Intersect(t Set) (both Set) {
	if len(s) > len(t) {
		s, t = t, s
	}
	for _, a := range s {
		for _, b := range t.around(a) {
			both = append(both, a.Intersect(b))
		}
	}
	return both
}

// Meets reports whether the sets share a byte.
func (s Set) Meets(t Set) bool {
	if len(s) > len(t) {
		s, t = t, s
	}
	return slices.ContainsFunc(s, func(a Span) bool { return len(t.around(a)) > 0 })
}

// Subtract returns the bytes of s that are not in t.
func (s Set) Subtract(t Set) (rest Set) {
	if len(t) == 0 {
		return s
	}
	for _, a := range s {
		for _, b := range t.around(a) {
			rest, a.Start = rest.Append(Span{a.Start, b.Start}), b.End
		}
		rest = rest.Append(a)
	}
	return rest
}

// around returns the spans that meet one that is not empty.
func (s Set) around(t Span) Set {
	s = s[sort.Search(len(s), func(i int) bool { return s[i].End > t.Start }):]
	return s[:sort.Search(len(s), func(i int) bool { return s[i].Start >= t.End })]
}

// closeGaps returns the set with every gap of up to so many bytes filled.
func (s Set) closeGaps(gap int64) (closed Set) {
	for _, span := range s {
		if n := len(closed); n > 0 && span.Start-closed[n-1].End <= gap {
			span.Start = closed[n-1].End
		}
		closed = closed.Append(span)
	}
	return closed
}
