package region

import (
	"fmt"
	"iter"
	"slices"
	"sort"
	"strings"
)

// Holders are the numbers of some memories, in rising order. They are never changed in place.
type Holders []int

// Has reports whether a memory is among the holders.
func (h Holders) Has(memory int) bool {
	_, found := slices.BinarySearch(h, memory)
	return found
}

// Only reports whether a memory is the sole holder.
func (h Holders) Only(memory int) bool { return len(h) == 1 && h[0] == memory }

// A Table says which memories hold a fresh copy of each byte of an array. What
// the numbers of memories stand for is up to its user.
type Table struct{ runs []run }

// A run is the bytes from the end of the one before. Neighbours have different holders.
type run struct {
	end     int64
	holders Holders
}

// NewTable returns the table of an array that is all fresh in the same memories.
func NewTable(size int64, holders Holders) Table { return Table{[]run{{size, holders}}} }

// Pieces yields the parts of a span, in order, with their holders. The table must
// not change meanwhile.
func (t *Table) Pieces(s Span) iter.Seq2[Span, Holders] {
	return func(yield func(Span, Holders) bool) {
		for i := t.find(s.Start); !s.Empty(); i++ {
			r := &t.runs[i]
			if !yield(Span{s.Start, min(r.end, s.End)}, r.holders) {
				return
			}
			s.Start = r.end
		}
	}
}

// find returns the run that holds a byte.
func (t *Table) find(at int64) int {
	if len(t.runs) == 1 {
		return 0
	}
	return sort.Search(len(t.runs), func(i int) bool { return t.runs[i].end > at })
}

// Select returns the bytes of a set whose holders match.
func (t *Table) Select(set Set, match func(Holders) bool) (selected Set) {
	for _, span := range set {
		for piece, holders := range t.Pieces(span) {
			if match(holders) {
				selected = selected.Append(piece)
			}
		}
	}
	return selected
}

// Stale returns the bytes of a set that a memory lacks.
func (t *Table) Stale(set Set, memory int) Set {
	return t.Select(set, func(h Holders) bool { return !h.Has(memory) })
}

// Wrote records that a memory is now the only holder of a set.
func (t *Table) Wrote(set Set, memory int) {
	t.update(set, func(h Holders) Holders {
		if h.Only(memory) {
			return h
		}
		return Holders{memory}
	})
}

// Assign records that some memories, and no others, hold a set.
func (t *Table) Assign(set Set, holders Holders) {
	t.update(set, func(Holders) Holders { return holders })
}

// Clone returns a table that changes apart from t.
func (t *Table) Clone() Table { return Table{slices.Clone(t.runs)} }

// Equal reports whether two tables say the same.
func (t *Table) Equal(other *Table) bool {
	return slices.EqualFunc(t.runs, other.runs, func(a, b run) bool { return a.end == b.end && slices.Equal(a.holders, b.holders) })
}

// Copied records that a memory now holds a set too.
func (t *Table) Copied(set Set, memory int) {
	t.update(set, func(h Holders) Holders {
		if i, found := slices.BinarySearch(h, memory); !found {
			return slices.Insert(slices.Clip(h), i, memory)
		}
		return h
	})
}

// Dropped records that a memory no longer holds a set.
func (t *Table) Dropped(set Set, memory int) {
	t.update(set, func(h Holders) Holders {
		if i, found := slices.BinarySearch(h, memory); found {
			return slices.Concat(h[:i], h[i+1:])
		}
		return h
	})
}

// update applies a change to the holders of a set. It rebuilds the runs that the
// set reaches, and one more on each side so that equal neighbours join.
func (t *Table) update(set Set, change func(Holders) Holders) {
	if len(set) == 0 {
		return
	}
	hull := set.Hull()
	first, last := t.find(hull.Start), t.find(hull.End-1)
	if first == last && slices.Equal(change(t.runs[first].holders), t.runs[first].holders) {
		return
	}
	first, last = max(first-1, 0), min(last+1, len(t.runs)-1)
	var at int64
	if first > 0 {
		at = t.runs[first-1].end
	}
	var rebuilt []run
	extend := func(end int64, change func(Holders) Holders) {
		for piece, holders := range t.Pieces(Span{at, end}) {
			holders = change(holders)
			if n := len(rebuilt); n > 0 && slices.Equal(rebuilt[n-1].holders, holders) {
				rebuilt = rebuilt[:n-1]
			}
			rebuilt = append(rebuilt, run{piece.End, holders})
		}
		at = end
	}
	keep := func(h Holders) Holders { return h }
	for _, span := range set {
		extend(span.Start, keep)
		extend(span.End, change)
	}
	extend(t.runs[last].end, keep)
	t.runs = slices.Replace(t.runs, first, last+1, rebuilt...)
}

func (t *Table) String() string {
	var parts []string
	for piece, holders := range t.Pieces(Span{0, t.runs[len(t.runs)-1].end}) {
		parts = append(parts, fmt.Sprint(piece, "@", holders))
	}
	return strings.Join(parts, " ")
}
