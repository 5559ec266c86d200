package vectorize

import (
	"slices"

	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/machine"
)

// merge makes one store of several to a record or a piece, with only arithmetic
// between them. It reports whether it has taken care of the first node of rest.
func (g *gang) merge(rest []*ir.Node) bool {
	n := rest[0]
	if _, planned := g.postponed[n]; !planned && slices.Equal(g.activeIn(0).regs, g.present.regs) && g.size.Lanes > 1 {
		g.planMerging(rest)
	}
	stores, planned := g.postponed[n]
	for row := 0; row < g.size.Rows && stores != nil; row++ {
		fields := make([]*ir.Node, len(stores))
		for j, store := range stores {
			if store != nil {
				fields[j] = store.Args[1]
			}
		}
		a := g.access(stores[0], row)
		a.storer(stores)(a, fields)
	}
	delete(g.postponed, n)
	return planned
}

// planMerging postpones the longest run of stores that can be merged until its last.
func (g *gang) planMerging(rest []*ir.Node) {
	first := g.access(rest[0], 0)
	kind, lo := g.familyOf(rest[0])
	placed := rest[:1:1] // by offset from lo, with gaps
	var run, best []*ir.Node
	longest := 0
	for _, n := range rest {
		if n.Op.IsPure() {
			continue
		}
		if n.Op != ir.Store {
			break
		}
		other, offset := g.familyOf(n)
		if other != kind || g.spread(n.Args[0]) != g.spread(rest[0].Args[0]) || max(offset+1, lo+len(placed))-min(offset, lo) > 4*maxRecordWords {
			break
		}
		placed = slices.Concat(make([]*ir.Node, max(lo-offset, 0)), placed, make([]*ir.Node, max(offset+1-lo-len(placed), 0)))
		if lo = min(lo, offset); placed[offset-lo] != nil && n != rest[0] {
			break
		}
		if placed[offset-lo], run = n, append(run, n); len(run) > 1 && first.storer(placed) != nil {
			best, longest = slices.Clone(placed), len(run)
		}
	}
	for _, store := range run[:longest] {
		g.postponed[store] = nil
	}
	if longest > 0 {
		g.postponed[run[longest-1]] = best
	}
}

// storer returns the way to make some stores at once, which are listed by offset with nil for gaps, or else nil.
func (a access) storer(stores []*ir.Node) func(access, []*ir.Node) {
	_, _, inRecords := a.rising().record()
	gaps, width := slices.Contains(stores, nil), int64(len(stores))
	switch whole := !gaps && width == a.stride; {
	case a.space == ir.Private, a.mask.regs != nil && (!whole || !a.inFirstRecords()):
	case !gaps && width == a.rising().stride && inRecords:
		return access.storeRecords
	case a.shuffles() && width <= a.stride && (whole || a.supports(machine.Masked)):
		return access.storePermuted
	case !gaps && len(stores)*a.typ.Size() == machine.PieceBytes && a.inPieces() && (a.scattered != nil || max(a.stride, -a.stride) >= width):
		return access.storePieces
	}
	return nil
}
