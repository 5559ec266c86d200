package spread

import (
	"maps"
	"math/bits"
	"slices"

	"github.com/volley-hpc/volley/internal/region"
)

const (
	// smallArray is the size below which an array that no launch has placed lives on rank 0.
	smallArray = 64 << 10
	// fewRanks can all send to each other sooner than they could relay.
	fewRanks = 4
)

func blank(h region.Holders) bool { return len(h) == 0 }

// nearest returns the holder that is closest to a rank in the split, and so in the network.
func nearest(h region.Holders, rank int) int {
	i, _ := slices.BinarySearch(h, rank)
	if i == len(h) || i > 0 && rank-h[i-1] < h[i]-rank {
		i--
	}
	return h[i]
}

// sources divides a set among the holders that are nearest to a rank. It leaves out blank bytes.
func (b *builder) sources(slot int, set region.Set, rank int, visit func(holder int, set region.Set)) {
	found := map[int]region.Set{}
	for _, span := range set {
		for piece, holders := range b.tables[slot].Pieces(span) {
			if !blank(holders) {
				holder := nearest(holders, rank)
				found[holder] = found[holder].Append(piece)
			}
		}
	}
	for _, holder := range slices.Sorted(maps.Keys(found)) {
		visit(holder, found[holder])
	}
}

// fetch brings to each rank the bytes of a slot that it needs.
func (b *builder) fetch(slot int, needs []region.Set) {
	table := &b.tables[slot]
	var common region.Set
	if len(needs) > fewRanks {
		common = table.Select(needs[0], func(h region.Holders) bool { return !blank(h) && len(h) < len(needs) })
		for _, need := range needs {
			common = common.Intersect(need)
		}
	}
	missing := make([]region.Set, len(needs))
	for rank, need := range needs {
		b.claim(rank, Piece{slot, need})
		missing[rank] = table.Stale(need.Subtract(common), rank)
		b.zero(rank, Piece{slot, table.Select(missing[rank], blank)})
		b.sources(slot, missing[rank], rank, func(holder int, set region.Set) {
			b.move(before, 0, Move{From: holder, To: rank, Piece: Piece{slot, set}, Into: slot})
		})
	}
	if len(common) > 0 {
		b.disseminate(slot, common)
	}
	for rank, set := range missing {
		table.Copied(set, rank)
	}
}

// disseminate gives a set to every rank in log(ranks) rounds, whoever holds it. In each,
// a rank passes what it has to the one at some distance, less what that one has. With one
// holder this is a binomial broadcast, and with a block on each rank it is Bruck's
// all-gather. The longest distance comes first, when there is least to send.
func (b *builder) disseminate(slot int, set region.Set) {
	ranks := len(b.weights)
	has, all := make([]region.Set, ranks), make(region.Holders, ranks)
	for _, span := range set {
		for piece, holders := range b.tables[slot].Pieces(span) {
			for _, rank := range holders {
				has[rank] = has[rank].Append(piece)
			}
		}
	}
	rounds := bits.Len(uint(ranks - 1))
	for round := range rounds {
		had := slices.Clone(has)
		for from := range ranks {
			to := (from + 1<<(rounds-1-round)) % ranks
			news := had[from].Subtract(had[to])
			b.move(before, round, Move{From: from, To: to, Piece: Piece{slot, news}, Into: slot})
			has[to], all[from] = had[to].Union(news), from
		}
	}
	b.tables[slot].Assign(set, all)
}

// A lattice is where the elements of a buffer begin in its array.
type lattice struct{ offset, size int64 }

var anyByte = lattice{0, 1}

func (l lattice) down(at int64) int64 { return at - ((at-l.offset)%l.size+l.size)%l.size }
func (l lattice) up(at int64) int64   { return l.down(at + l.size - 1) }

// cover returns the elements that a set touches.
func (l lattice) cover(set region.Set) (whole region.Set) {
	for _, span := range set {
		whole = whole.Append(region.Span{Start: l.down(span.Start), End: l.up(span.End)})
	}
	return whole
}

// homes divides a set of whole elements among the ranks. An element stays with a holder
// of its first byte; where there is a choice, the array is dealt in blocks by weight.
func (b *builder) homes(slot int, set region.Set, elements lattice) []region.Set {
	a, homes := b.arrays[slot], make([]region.Set, len(b.weights))
	if a.Borrowed {
		homes[0] = set
		return homes
	}
	for rank, block := range b.blocks(a.Size) {
		for _, span := range set.Intersect(region.SetOf(block)) {
			for piece, holders := range b.tables[slot].Pieces(span) {
				home := rank
				if !blank(holders) {
					home = nearest(holders, rank)
				}
				homes[home] = homes[home].Append(region.Span{Start: elements.up(piece.Start), End: elements.up(piece.End)})
			}
		}
	}
	return homes
}

func (p *Planner) blocks(size int64) []region.Span {
	if size < smallArray {
		return []region.Span{{End: size}}
	}
	var total, sum float64
	for _, w := range p.weights {
		total += w
	}
	blocks := make([]region.Span, len(p.weights))
	var start int64
	for rank, w := range p.weights {
		sum += w
		blocks[rank] = region.Span{Start: start, End: min(int64(sum/total*float64(size)), size)}
		start = blocks[rank].End
	}
	blocks[len(blocks)-1].End = size
	return blocks
}
