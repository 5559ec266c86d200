package refine

import (
	"cmp"
	"slices"

	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/poly"
)

// A struct is copied field by field. Where the fields differ in type, each would be gathered or scattered on its own, so they go as words.

// A move is a store of what a load has brought.
type move struct {
	store, load *ir.Node
	to, from    spot
}

// joinCopies does that for each run of stores to one record, if they only copy what was loaded since the last write.
func (r *round) joinCopies() { r.Func.Body = r.withCopiesJoined(r.Func.Body) }

func (r *round) withCopiesJoined(body []*ir.Node) []*ir.Node {
	return r.Builder.Body(func() {
		var run, fresh []*ir.Node
		for _, n := range body {
			if run != nil && !n.Op.IsPure() && (n.Op != ir.Store || r.spotOf(n).family != r.spotOf(run[0]).family) {
				r.copyInWords(run, fresh)
				run, fresh = nil, nil
			}
			switch n.Body, n.Else = r.withCopiesJoined(n.Body), r.withCopiesJoined(n.Else); {
			case n.Op == ir.Store:
				run = append(run, n)
				continue
			case n.Op == ir.Load:
				fresh = append(fresh, n)
			case ir.Contains([]*ir.Node{n}, changesMemory):
				fresh = nil
			}
			r.Append(n)
		}
	})
}

// copyInWords appends some stores of one family, or wider ones in their place.
func (r *round) copyInWords(stores, fresh []*ir.Node) {
	moves := r.movesOf(stores, fresh)
	if moves != nil {
		stores, r.changed, r.Pos = nil, true, stores[0].Pos
	}
	for len(moves) > 0 {
		first, word := moves[0], ir.I64
		count := r.fillers(moves, word)
		for ; count == 0; count = r.fillers(moves, word) {
			word--
		}
		index := func(access *ir.Node) *ir.Node { return r.inWords(access, word).Build(r, itself) }
		store := r.New(ir.Store, ir.Void, index(first.store), r.Load(word, int(first.load.Imm), index(first.load)))
		store.Imm, stores, moves = first.store.Imm, append(stores, store), moves[count:]
	}
	for _, n := range stores {
		r.Append(n)
	}
}

// movesOf returns the stores by offset, if they copy fields of several types from one record to another, and otherwise nil.
func (r *round) movesOf(stores, fresh []*ir.Node) (moves []move) {
	for _, store := range stores {
		load := store.Args[1]
		if !slices.Contains(fresh, load) || !r.writesSlice(store) || r.kernel.Buffers[load.Imm].Space != ir.Global {
			return nil
		}
		moves = append(moves, move{store, load, r.spotOf(store), r.spotOf(load)})
	}
	slices.SortStableFunc(moves, func(a, b move) int { return cmp.Compare(a.to.offset, b.to.offset) })
	mixed := false
	for i, m := range moves[1:] {
		last := moves[i]
		if mixed = mixed || m.to.typ != last.to.typ; m.from.family != last.from.family || m.to.offset-m.from.offset != last.to.offset-last.from.offset || !m.to.misses(last.to) {
			return nil
		}
	}
	if !mixed {
		return nil
	}
	return moves
}

// fillers returns how many of the first moves fill an aligned word at both ends, or 0.
func (r *round) fillers(moves []move, word ir.Type) int {
	end := moves[0].to.offset
	for i, m := range moves {
		if m.to.offset != end || r.inWords(moves[0].store, word) == nil || r.inWords(moves[0].load, word) == nil {
			break
		}
		if end += int64(m.to.typ.Size()); end == moves[0].to.offset+int64(word.Size()) {
			return i + 1
		}
	}
	return 0
}

// inWords returns the index of an access in words, or nil if it may lie between two.
func (r *round) inWords(access *ir.Node, word ir.Type) poly.Poly {
	index := append(poly.Poly{}, r.polys.Bytes(access)...)
	for i, t := range index {
		if index[i].Coefficient /= int64(word.Size()); t.Coefficient%int64(word.Size()) != 0 {
			return nil
		}
	}
	return index
}
