package spread

import "github.com/volley-hpc/volley/internal/region"

// Copy plans a copy of a span of src to an offset in dst. The two do not overlap.
// Bytes go to where a borrowed array needs them, and otherwise stay on their ranks.
func (p *Planner) Copy(dst *Array, offset int64, src *Array, span region.Span) Command {
	b := p.newBuilder()
	to, from, shift := b.add(dst), b.add(src), offset-span.Start
	var homes []region.Set
	if dst.Borrowed || src.Borrowed {
		homes = b.homes(to, region.SetOf(span.Shift(shift)), anyByte)
	} else {
		homes = b.homes(from, region.SetOf(span), anyByte)
		for rank := range homes {
			homes[rank] = homes[rank].Shift(shift)
		}
	}
	for rank, home := range homes {
		wanted := home.Shift(-shift)
		b.zero(rank, Piece{to, b.tables[from].Select(wanted, blank).Shift(shift)})
		b.sources(from, wanted, rank, func(holder int, set region.Set) {
			b.move(before, 0, Move{From: holder, To: rank, Piece: Piece{from, set}, Into: to, Shift: shift})
		})
		b.tables[to].Wrote(home, rank)
	}
	return b.finish()
}

// Blank makes a span zeros. No rank does anything until they are read.
func (p *Planner) Blank(a *Array, span region.Span) {
	table := a.layout.table.Clone()
	table.Assign(region.SetOf(span), nil)
	a.layout = p.intern(a.Size, table)
}

// Overwrite plans for each rank to store its own part of a span, in whole units.
func (p *Planner) Overwrite(a *Array, span region.Span, unit int64) Command {
	b := p.newBuilder(a)
	for rank, home := range b.homes(0, region.SetOf(span), lattice{span.Start, unit}) {
		b.own(rank, Piece{0, home})
		b.tables[0].Wrote(home, rank)
	}
	return b.finish()
}

// Visit plans for each byte of a span to be owned by one rank that holds it, unless it is blank.
func (p *Planner) Visit(a *Array, span region.Span) Command {
	b := p.newBuilder(a)
	held := b.tables[0].Select(region.SetOf(span), func(h region.Holders) bool { return !blank(h) })
	for rank, home := range b.homes(0, held, anyByte) {
		b.own(rank, Piece{0, home})
	}
	return b.finish()
}

func (b *builder) own(rank int, piece Piece) {
	b.claim(rank, piece)
	b.plan.Rows[rank].Own = piece
}
