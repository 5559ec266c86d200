package spread

import (
	"slices"

	"github.com/volley-hpc/volley/driver"
	"github.com/volley-hpc/volley/driver/footprint"
	"github.com/volley-hpc/volley/internal/region"
)

// writers returns the buffers through which a slot may be written.
func (s *splitter) writers(slot int) (buffers []int) {
	for i, o := range s.Operands {
		if o.Array == slot && s.Survey.Kernel.Buffers[i].Use&driver.Written != 0 {
			buffers = append(buffers, i)
		}
	}
	return buffers
}

func (s *splitter) elements(buffer int) lattice {
	size := max(int64(s.Survey.Kernel.Buffers[buffer].ElemSize), 1)
	return lattice{s.Operands[buffer].Offset % size, size}
}

// writersAgree reports whether all that write a slot cut it into the same cells.
func (s *splitter) writersAgree(slot int) bool {
	writers := s.writers(slot)
	return !slices.ContainsFunc(writers, func(b int) bool {
		return s.elements(b) != s.elements(writers[0]) || !slices.Equal(s.Survey.Cells(b), s.Survey.Cells(writers[0]))
	})
}

// overwritten returns bytes of a slot that a rank is sure to store to.
func (s *splitter) overwritten(slot, rank int) (sure region.Set) {
	written := s.split.Uses[rank][slot].Written
	if len(written) == 0 {
		return nil
	}
	for _, buffer := range s.writers(slot) {
		sure = sure.Union(s.Survey.Overwritten(buffer, s.split.Parts[rank], precision.Spans).Shift(s.Operands[buffer].Offset))
	}
	if sure = sure.Intersect(written); len(sure) > 2*len(written) {
		return nil // what lies between would have to be fetched in too many pieces
	}
	return sure
}

// contested returns the bytes of a slot that more than one rank may write.
func (s *splitter) contested(slot int) (twice region.Set) {
	if s.split.Sharing[slot] == region.Apart {
		return nil
	}
	var once region.Set
	for _, uses := range s.split.Uses {
		twice, once = twice.Union(once.Intersect(uses[slot].Written)), once.Union(uses[slot].Written)
	}
	return twice
}

// readAndWrite plans a slot that is not accumulated into across ranks.
//
// A rank keeps what it alone may write. Each element that several may write has a home,
// to which the others send the cells that they changed. All of a borrowed array has its
// home on rank 0, but what is sure to be written goes there as it is.
func (s *splitter) readAndWrite(slot int) {
	watch, elements := Watch{Cells: region.Cells{1}}, anyByte
	if writers := s.writers(slot); len(writers) > 0 && s.writersAgree(slot) && s.Survey.Kernel.Footprint != nil {
		elements = s.elements(writers[0])
		watch = Watch{Cells: s.Survey.Cells(writers[0]), Offset: elements.offset}
	}
	contested := elements.cover(s.contested(slot))
	homes := s.homes(slot, contested, elements)
	needs, kept := make([]region.Set, len(homes)), make([]region.Set, len(homes))
	for rank, uses := range s.split.Uses {
		use, sure := uses[slot], s.overwritten(slot, rank).Subtract(contested)
		needs[rank] = use.Read.Union(use.Written.Subtract(sure)).Union(homes[rank])
		kept[rank] = use.Written.Subtract(contested).Union(homes[rank])
		s.claim(rank, Piece{slot, sure})

		watch.Piece = Piece{slot, use.Written.Subtract(kept[rank])}
		if s.arrays[slot].Borrowed && rank > 0 {
			watch.Set = use.Written.Subtract(sure)
			s.move(after, 0, Move{From: rank, Piece: Piece{slot, sure}, Into: slot})
			s.move(after, 0, Move{Op: Patch, From: rank, Piece: watch.Piece, Into: slot})
		} else if len(watch.Set) > 0 {
			for home, set := range homes {
				s.move(after, 0, Move{Op: Patch, From: rank, To: home, Piece: Piece{slot, watch.Set.Intersect(set)}, Into: slot})
			}
		}
		if row := &s.plan.Rows[rank]; len(watch.Set) > 0 {
			row.Watches = append(row.Watches, watch)
		}
	}
	s.fetch(slot, needs)
	for rank, set := range kept {
		s.tables[slot].Wrote(set, rank)
	}
}

// keepAtomic has the atomics on a borrowed slot combined, even where the parts do not meet. The program
// may be updating the same elements meanwhile, and a copy that came back would undo that.
func (s *splitter) keepAtomic(slot int) {
	writers, k := s.writers(slot), s.Survey.Kernel
	if !slices.ContainsFunc(writers, func(buffer int) bool { return HasAtomics(k, buffer) }) {
		return
	}
	users := 0
	for _, o := range s.Operands {
		if o.Array == slot {
			users++
		}
	}
	if s.split.Sharing[slot] = region.Combined; users > 1 || k.Buffers[writers[0]].Merger == nil {
		s.split.Sharing[slot] = region.Inseparable
	}
}

// HasAtomics reports whether a kernel uses a buffer atomically.
func HasAtomics(k *driver.Kernel, buffer int) bool {
	return k.Footprint != nil && slices.ContainsFunc(k.Footprint.Accesses, func(a footprint.Access) bool {
		return a.Buffer == buffer && a.Kind == footprint.Atomic
	})
}

const (
	// smallSum is the most bytes that are combined up a tree, and not where they lie.
	smallSum = 256 << 10
	radix    = 8
)

// accumulate plans a slot whose ranks each accumulate into a private copy.
func (s *splitter) accumulate(slot int) {
	buffer := s.writers(slot)[0]
	private, elements := s.add(s.privateOf(s.arrays[slot])), s.elements(buffer)
	s.plan.Job.Buffers[buffer].Array = private
	var all region.Set
	var ranks []int
	touched := make([]region.Set, len(s.weights))
	for rank, uses := range s.split.Uses {
		if touched[rank] = elements.cover(uses[slot].Written); len(touched[rank]) > 0 {
			all, ranks = all.Union(touched[rank]), append(ranks, rank)
		}
	}
	merge := func(round, from, to, into int, set region.Set) {
		s.move(after, round, Move{Op: Merge, From: from, To: to, Piece: Piece{private, set}, Into: into, Buffer: buffer})
	}

	homes, round := make([]region.Set, len(s.weights)), 0
	if all.Size() > smallSum {
		homes = s.homes(slot, all, elements)
	} else {
		homes[0] = all
		for _, rank := range ranks {
			touched[rank] = all
		}
		for ; len(ranks) > radix; round++ {
			var leaders []int
			for group := range slices.Chunk(ranks, radix) {
				for _, rank := range group[1:] {
					merge(round, rank, group[0], private, all)
				}
				leaders = append(leaders, group[0])
			}
			ranks = leaders
		}
	}
	for _, rank := range ranks {
		for home, set := range homes {
			merge(round, rank, home, slot, touched[rank].Intersect(set))
		}
	}
	s.fetch(slot, homes)
	for rank, set := range touched {
		if s.tables[slot].Wrote(homes[rank], rank); len(set) > 0 {
			s.claim(rank, Piece{private, set})
			s.plan.Rows[rank].Clears = append(s.plan.Rows[rank].Clears, Clear{Piece{private, set}, buffer})
		}
	}
}
