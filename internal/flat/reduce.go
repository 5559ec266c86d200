package flat

import (
	"context"
	"math"

	"github.com/volley-hpc/volley/internal/fabric"
	"github.com/volley-hpc/volley/internal/pages"
	"github.com/volley-hpc/volley/internal/schedule"
)

// alignment is that of the pieces within a long post: a cache line, and so enough for any type.
const alignment = 64

// chooseReduction weighs the adding that a split spreads or saves against its extra turn for every rank.
func (p *Plan) chooseReduction() func(p *Plan, ctx context.Context, dst, src []byte) error {
	const wholeForAll, wholeForRoot = 64 << 10, 1 << 20 // the most bytes that one rank adds up
	if terms := p.bytes * p.team.size; terms <= wholeForAll || p.root != everyone && terms <= wholeForRoot {
		return (*Plan).reduceWhole
	}
	if p.bytes >= longPart*p.team.size {
		return (*Plan).reduceBorrowed
	}
	return (*Plan).reduceSplit
}

func (p *Plan) wantsResult() bool { return p.root == everyone || p.root == p.team.me }

// whole returns the size of the pieces, of up to most bytes, in which to take some bytes.
// It is whole elements, and whole cache lines if there is room for that.
func (p *Plan) whole(bytes, most int) int {
	switch lines := alignment * p.unit; {
	case bytes <= most:
		return bytes
	case most >= lines:
		return most - most%lines
	}
	return most - most%p.unit
}

// part returns the size of the parts, of up to most bytes, in which the ranks share out a vector.
func (p *Plan) part(bytes, most int) int {
	return p.whole(math.MaxInt, min(most, (bytes-1)/p.team.size+alignment*p.unit))
}

// reduceWhole has each rank that wants the result add up all the terms.
func (p *Plan) reduceWhole(ctx context.Context, dst, src []byte) error {
	t, size := p.team, p.whole(len(src), earlyPiece)
	for at := 0; at < len(src); at += size {
		piece := window(src, at, size)
		posted, awaited := piece, fabric.RankSet(0)
		if p.wantsResult() {
			awaited = t.commons.Others()
		}
		if p.root == t.me {
			posted = nil
		}
		if err := t.post(ctx, posted, awaited); err != nil {
			return err
		}
		if p.wantsResult() {
			p.addUp(dst[at:][:len(piece)], piece, 0)
		}
	}
	return nil
}

// reduceSplit has each rank add up one part of each segment. A post holds a place for each rank's part: the terms
// of a segment for the others, and in its writer's own place the total of the segment before. So a segment takes one step.
func (p *Plan) reduceSplit(ctx context.Context, dst, src []byte) error {
	t := p.team
	part := p.part(len(src), t.commons.MaxPost()/t.size)
	segment, mine := part*t.size, part*t.me
	for at := 0; at-segment < len(src); at += segment {
		draft, err := t.commons.Draft(ctx, segment)
		if err != nil {
			return err
		}
		if at > 0 {
			t.commons.Fill(draft[mine:], p.addUpPart(dst, src, at-segment+mine, part))
		}
		terms := window(src, at, segment)
		t.commons.Fill(draft, window(terms, 0, mine))
		t.commons.Fill(draft[mine+part:], window(terms, mine+part, segment))

		awaited := t.commons.Others()
		if len(terms) == 0 && !p.wantsResult() {
			awaited = 0
		}
		if err := t.publish(ctx, awaited); err != nil {
			return err
		}
		for i := 1; i < t.size && at > 0 && p.wantsResult(); i++ {
			place := t.other(i) * part
			total := window(dst, at-segment+place, part)
			copy(total, t.commons.Read(t.other(i), place, len(total)))
		}
	}
	return nil
}

// addUpPart returns the total of this rank's part of a segment, which is in its place in dst if the rank wants the result.
func (p *Plan) addUpPart(dst, src []byte, at, part int) []byte {
	t, own := p.team, window(src, at, part)
	total := window(dst, at, part)
	if !p.wantsResult() {
		if len(t.total) < part {
			t.total = pages.Aligned(int64(part))
		}
		total = t.total[:len(own)]
	}
	p.addUp(total, own, part*t.me)
	return total
}

// addUp sets dst, which may be own, to the total of own and of what the others have posted from an offset on.
func (p *Plan) addUp(dst, own []byte, offset int) {
	t := p.team
	f := &t.folder
	for rank := range t.size {
		if f.terms[rank] = own; rank != t.me {
			f.terms[rank] = t.commons.Read(rank, offset, len(own))
		}
	}
	size := p.whole(len(dst), tileSize)
	for at := 0; at < len(dst); at += size {
		f.fold(p, window(dst, at, size), at)
	}
	f.terms[t.me] = nil
}

// tileSize keeps a folder's subtotals in the nearest cache.
const tileSize = 8 << 10

// A folder adds terms along the tree that the tables use, so that both give the same bits.
type folder struct {
	terms [][]byte // by rank; then the subtotals
	sums  []sum    // the last gives the total
}

// A sum is one addition. Its fields index the terms.
type sum struct{ to, left, right int }

func newFolder(ranks int) folder {
	f := folder{terms: make([][]byte, ranks)}
	// node adds the sums of some ranks, and returns their subtotal. It may use those from free on.
	var node func(from, to, free int) int
	node = func(from, to, free int) int {
		if to-from == 1 {
			return from
		}
		if free == len(f.terms) {
			f.terms = append(f.terms, pages.Aligned(tileSize))
		}
		middle := schedule.Middle(ranks, from, to)
		left := node(from, middle, free)
		right := node(middle, to, free+1)
		f.sums = append(f.sums, sum{free, left, right})
		return free
	}
	node(0, ranks, ranks)
	return f
}

// fold sets dst to the total of one tile of the terms.
func (f *folder) fold(p *Plan, dst []byte, at int) {
	tile := func(term int) []byte {
		if term < p.team.size {
			return f.terms[term][at:][:len(dst)]
		}
		return f.terms[term][:len(dst)]
	}
	last := len(f.sums) - 1
	for _, s := range f.sums[:last] {
		p.combiner.Combine(tile(s.to), tile(s.left), tile(s.right))
	}
	p.combiner.Combine(dst, tile(f.sums[last].left), tile(f.sums[last].right))
}
