package vectorize

import (
	"slices"

	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/machine"
)

// Where each item walks along a place of its own, such as its string, and may stop at any trip, a gather in every
// trip would be slow. So each lane takes a piece at once, and the transposed pieces serve the trips that follow.

// A cursor is how far a loop has come in the pieces of one of its loads.
type cursor struct {
	at    machine.Var // in bytes
	words variable    // for elements shorter than a word: what is left of the word in hand
}

// walks returns the loads that every trip of a loop makes one element further on, each lane at a place of its own.
func (l *layout) walks(loop *ir.Node) (loads []*ir.Node) {
	if l.size.Lanes == 1 || ir.Contains(loop.Body, func(n *ir.Node) bool {
		return n.Op.ChangesMemory() && (!n.Op.IsWrite() || l.of.Buffers[n.Imm].Space == ir.Global)
	}) {
		return nil
	}
	inside := ir.RegionOf(loop)
	for _, n := range loop.Body {
		if n.Op != ir.Load || l.of.Buffers[n.Imm].Space != ir.Global || l.rows(n) > 1 {
			continue
		}
		s, k := l.spread(n.Args[0]), l.kin[n]
		if (s.varying || magnitude(s.stride) > maxShuffledStride) && (k.hi-k.lo+1)*n.Type.Size() < machine.PieceBytes && l.stepsByOne(n.Args[0], loop, inside) {
			loads = append(loads, n)
		}
	}
	return loads
}

// stepsByOne reports whether an index is one greater in each trip of a loop than in the last.
func (l *layout) stepsByOne(index, loop *ir.Node, inside ir.Region) bool {
	next, moves := ir.Last(loop.Body), inside.Defines
	param := l.polys.Of(index).Find(moves)
	if next.Op != ir.Continue || param == nil || param.Type != ir.I64 || !slices.Contains(loop.Params, param) {
		return false
	}
	slope, rest := l.polys.Of(index).Split(param)
	base, step := ir.SplitOffset(next.Args[param.Imm])
	return base == param && step == 1 && len(slope.Plus(-1)) == 0 && rest.Find(moves) == nil
}

// startCursors must precede a loop.
func (g *gang) startCursors(loop *ir.Node) {
	for _, n := range g.walks(loop) {
		if whole := g.whole(ir.IntOfSize(max(n.Type.Size(), 4))); whole.Lanes >= g.lanesIn(whole.Type) {
			g.cursors[n] = cursor{g.b.NewVar(g.number(0)), g.newVariable(g.constant(whole, 0))}
		}
	}
}

// loadAhead returns this trip's elements, and moves the cursor on.
func (a access) loadAhead(c cursor) value {
	size, whole := a.typ.Size(), a.whole(a.wordType())
	at, pieces := a.b.Get(c.at), a.b.Scratch(whole.Lanes*machine.PieceBytes)
	every := func(bytes int, do func()) {
		if bytes == size {
			do()
			return
		}
		skip := a.b.NewLabel()
		a.branchIf(ir.Ne, a.wordOp(ir.And, at, a.number(int64(bytes-1))), a.number(0), skip)
		a.b.Scope(0.25*float64(max(size/4, 1)), do)
		a.b.Mark(skip)
	}
	every(whole.Type.Size(), func() {
		every(machine.PieceBytes, func() {
			a.prefetchRows()
			a.fillPieces(pieces)
		})
		a.set(c.words, a.loadRun(whole, a.locate(pieces, inReg(at).scaled(int64(whole.Lanes)), 1), bundle{}))
	})
	words := a.get(c.words)
	if size < whole.Type.Size() {
		a.set(c.words, a.with(ir.ShrU, words, a.typ.Bits()))
	}
	a.b.Set(c.at, a.wordOp(ir.And, a.offsetBy(at, size), a.number(machine.PieceBytes-1)))
	return a.field(words, 0, a.typ)
}

// fillPieces stores the active lanes' pieces as [access.gatherPieces] gives them.
func (a access) fillPieces(to machine.Address) {
	atEnd, done := a.b.NewLabel(), a.b.NewLabel()
	a.b.Scope(1, func() {
		base, indexes, last := a.indexesWithRoom(machine.PieceBytes/a.typ.Size(), atEnd)
		indexes = a.blend(a.mask, indexes, last)
		a.branchAny(true, atEnd, a.compare(ir.Lt, last, indexes))
		a.storeRun(a.gatherPieces(base, indexes), to, bundle{})
	})
	a.b.Cold(atEnd, func() {
		a.fillPiecesAtEnd(to)
		a.b.Jump(done)
	})
	a.b.Mark(done)
}

// fillPiecesAtEnd is fillPieces element by element, with the slice's last in place of any beyond.
func (a access) fillPiecesAtEnd(to machine.Address) {
	size, wordSize, element := a.typ.Size(), int64(a.wordType().Size()), machine.Scalar(ir.IntOfSize(a.typ.Size()))
	index, last := a.indexReader(), a.offsetBy(a.length(), -1)
	a.eachLane(a.mask, func(lane linear) {
		first, step := index(lane), a.b.NewVar(a.number(0))
		a.b.ShortLoop(machine.PieceBytes/size, func(top machine.Label) {
			i := a.b.Get(step)
			v := a.e.Load(element, a.at(inReg(a.wordOp(ir.Min, a.compute(ir.I64, first.add(inReg(i))), last))), 0)
			offset := inReg(i).scaled(int64(size))
			words := inReg(a.wordOp(ir.And, a.compute(ir.I64, offset), a.number(-wordSize)))
			a.e.Store(element, a.locate(to, offset.add(words.scaled(int64(a.size.Lanes-1))).add(lane.scaled(wordSize)), 1), v, 0)
			a.b.Set(step, a.offsetBy(i, 1))
			a.branchIf(ir.Lt, a.b.Get(step), a.number(int64(machine.PieceBytes/size)), top)
		})
	})
}
