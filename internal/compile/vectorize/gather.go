package vectorize

import (
	"math"
	"math/bits"

	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/machine"
	"github.com/volley-hpc/volley/internal/compile/refine"
)

// A wordsKey names the words that one gather brings for several loads.
type wordsKey struct {
	family
	run               *ir.Node
	row, start, bytes int
	safe              bool
}

// loadScattered loads elements that are neither contiguous nor closely strided.
func (a access) loadScattered() value {
	entries := a.tableEntries()
	if a.space == ir.Local && entries > 0 && a.holdsTable(entries) {
		return value{lanes: retyped(a.lookUpHeld(entries), a.typ)}
	} else if a.space != ir.Global {
		return value{lanes: a.gather()}
	}
	if entries > 0 && a.flow != nil {
		return value{lanes: a.lookUp(entries)}
	} else if entries > 0 { // the wide body may have found the table shorter than its indexes allow
		return value{lanes: retyped(a.unlessSmall(1, func() bundle { return retyped(a.lookUp(entries), ir.IntOfSize(a.typ.Size())) }, a.concat), a.typ)}
	}
	if c, walks := a.cursors[a.node]; walks {
		return a.loadAhead(c)
	}
	a.prefetchFramed(a.node)
	k, size := a.kin[a.node], a.typ.Size()
	span, bytes := (k.hi-k.lo+1)*size, 4
	switch {
	case a.isNearby():
	case span >= machine.PieceBytes && a.inPieces():
		bytes = machine.PieceBytes
	case (span > 8 && size >= 4 || span >= machine.PieceBytes) && a.size.Lanes >= a.lanesIn(a.wordType()) && a.target.Supports(machine.Gather, a.wordType(), true):
		bytes = min(span, machine.PieceBytes)
	case span >= 8:
		bytes = 8
	case size == 1 && span > 1:
		bytes = min(span, 4)
	}
	if bytes <= size || span < bytes {
		return a.field(a.unlessSmall(1, a.gatherElements, a.concat), 0, a.typ)
	}
	start := min((k.offset-k.lo)*size/bytes*bytes, span-bytes)
	offset := (k.offset-k.lo)*size - start
	a.first = a.first.plus(int64(-offset / size))
	word, key := a.wordType().Size(), wordsKey{k.family, k.run, a.row, k.lo*size + start, bytes, a.node.Safe}
	if bytes == machine.PieceBytes && a.inPieces() && (a.scattered == nil || a.progresses(a.scattered)) {
		a.prefetchRows()
		a.prefetchRecords(start, span)
		return a.field(a.loadPieces(offset/word), offset%word, a.typ)
	}
	if bytes > 8 {
		if a.words[key].regs == nil && span <= machine.PieceBytes && size >= 4 {
			a.words[key] = a.unlessSmall(bytes/size, func() bundle {
				a.fillWords(key, start, span)
				return a.words[key]
			}, a.concat)
		} else if a.words[key].regs == nil {
			a.fillWords(key, start, span)
		}
		return a.field(a.slice(a.words[key], offset/word*a.size.Lanes, a.size.Lanes), offset%word, a.typ)
	}
	switch {
	case a.words[key].regs != nil:
	case bytes < 4:
		a.words[key] = a.gatherInWords(bytes)
	case size == 4 && !a.isNearby():
		a.words[key] = a.unlessSmall(2, func() bundle { return a.gatherAs(ir.I64) }, func(entries ...bundle) bundle { return retyped(a.interleave(entries), ir.I64) })
	default:
		a.words[key] = a.tryNearby(true, func() bundle { return a.gatherAs(ir.IntOfSize(bytes)) })
	}
	return a.field(a.words[key], offset, a.typ)
}

// fillWords loads the words of a key that has over 8 bytes, from some way into a span. While
// it has the lanes' addresses, it takes the next pieces of the span too.
func (a access) fillWords(key wordsKey, start, span int) {
	const mostPieces = 4
	if key.bytes < machine.PieceBytes || !a.inPieces() {
		a.words[key] = a.gatherRecords(key.bytes / a.wordType().Size())
		return
	}
	var offsets []int
	for at := start; at < span && len(offsets) < mostPieces; at += machine.PieceBytes {
		offsets = append(offsets, min(at, span-machine.PieceBytes)-start)
	}
	words := a.wordsOfPieces(a.fixedAddresses(), offsets...)
	for i, offset := range offsets {
		next := key
		next.start += offset
		a.words[next] = a.concat(words[i*a.wordsInPiece():][:a.wordsInPiece()]...)
	}
}

// gatherElements returns lanes that start with the elements.
func (a access) gatherElements() bundle {
	return a.tryNearby(false, func() bundle {
		if a.supports(machine.Gather) && !a.isNearby() {
			return retyped(a.gather(), ir.IntOfSize(a.typ.Size()))
		}
		return a.gatherInWords(1)
	})
}

func (a access) gather() bundle {
	switch {
	case a.supports(machine.Gather):
		return a.gatherAs(a.typ)
	case a.space != ir.Global && a.target.Supports(machine.Gather, ir.I32, true): // the stack goes on past the frame
		return a.resize(ir.Trunc, a.typ, a.gatherAs(ir.I32))
	}
	return a.loadEachLane()
}

// gatherAs loads a value of type t from each lane's address.
func (a access) gatherAs(t ir.Type) bundle {
	if a.hasPlainAddresses() && a.size.Lanes >= a.lanesIn(t) {
		address := a.fixedAddresses()
		return a.build(a.whole(t), func(each machine.Shape, i int) reg { return a.e.LoadLanes(each, laneAddresses(address, each, i)) })
	}
	at, indexes := a.vectorAddress()
	return a.gatherAt(t, at, indexes)
}

func (a access) gatherAt(t ir.Type, at machine.Address, indexes bundle) bundle {
	var pieces []bundle
	a.eachIndexed(t, at, indexes, func(each machine.Shape, _ int, at machine.Address, mask reg) {
		pieces = append(pieces, bundle{each, []reg{a.e.Gather(each, at, indexes.each.Type, mask)}})
	})
	return a.concat(pieces...)
}

func (a access) loadEachLane() bundle {
	address := a.addresses()
	return a.fromLanes(a.typ, a.mask, func(lane linear) reg { return a.e.Load(machine.Scalar(a.typ), address(lane), 0) })
}

// length is the number of the access's elements that the kernel may touch.
func (a access) length() reg { return a.entriesOf(a.node.Imm, a.typ) }

// unlessHolds goes to the label unless so many elements from first are within the slice.
func (a access) unlessHolds(first linear, count int, to machine.Label) {
	spare := a.number(int64(count - 1))
	a.branchIf(ir.LeU, a.wordOp(ir.Sub, a.wordOp(ir.MaxU, a.length(), spare), spare), a.compute(ir.I64, first), to)
}

// either returns what usually gives, unless that goes to its label, and then what otherwise gives.
func (c coder) either(usually func(fail machine.Label) bundle, otherwise func() bundle) bundle {
	return c.mostly(1, usually, otherwise)
}

// mostly is either for a usual way that serves only some share of the time.
func (c coder) mostly(share float64, usually func(fail machine.Label) bundle, otherwise func() bundle) bundle {
	failed, done := c.b.NewLabel(), c.b.NewLabel()
	var result variable
	c.b.Scope(share, func() { result = c.newVariable(usually(failed)) })
	other := func() {
		c.set(result, otherwise())
		c.b.Jump(done)
	}
	if share == 1 {
		c.b.Cold(failed, other)
	} else {
		c.b.Aside(failed, func() { c.b.Scope(1-share, other) })
	}
	c.b.Mark(done)
	return c.get(result)
}

// indexesWithRoom is vectorAddress, and gives in every lane the last index from which so many elements are
// within the slice. It goes to the label if the lanes could not be compared with that.
func (a access) indexesWithRoom(count int, fail machine.Label) (at machine.Address, indexes, last bundle) {
	at, indexes = a.vectorAddress()
	greatest := a.compute(ir.I64, inReg(a.length()).add(a.first.scaled(-1)).plus(int64(-count)))
	a.unlessHolds(linear{}, count, fail)
	if indexes.each.Type == ir.I32 {
		a.branchIf(ir.Lt, greatest, a.number(math.MinInt32), fail)
		greatest = a.wordOp(ir.Min, greatest, a.number(math.MaxInt32))
	} else if len(a.first.terms) > 0 || a.first.offset != int64(int32(a.first.offset)) { // the slice's indexes must not wrap round
		a.branchIf(ir.Lt, a.wordOp(ir.Add, greatest, a.number(1<<62)), a.number(0), fail)
	}
	return at, indexes, a.broadcast(a.whole(indexes.each.Type), greatest)
}

// gatherInWords returns words that start with so many elements from each index. Near the slice's end it loads the last word, and shifts.
func (a access) gatherInWords(count int) bundle {
	size := a.typ.Size()
	if size >= 4 {
		return a.gatherAs(a.wordType())
	}
	return a.either(func(fail machine.Label) bundle {
		at, indexes, last := a.indexesWithRoom(4/size, fail)
		held := a.apply(ir.Min, indexes, last)
		past := a.resize(ir.ZeroExt, ir.I32, a.apply(ir.Sub, indexes, held))
		return a.apply(ir.ShrU, a.gatherAt(ir.I32, at, held), a.with(ir.Mul, past, 8*size))
	}, func() bundle {
		words := a.resize(ir.ZeroExt, ir.I32, a.loadEachLane())
		for i, next := 1, a; i < count; i++ {
			next.first = a.first.plus(int64(i))
			words = a.apply(ir.Or, words, a.with(ir.Shl, a.resize(ir.ZeroExt, ir.I32, next.loadEachLane()), 8*size*i))
		}
		return words
	})
}

// tableLanes is how many entries of a table one register holds.
func (c coder) tableLanes(t ir.Type) int {
	if t == ir.I8 && !c.target.Supports(machine.LookupPair, t, true) {
		return machine.PieceBytes
	}
	return c.lanesIn(t)
}

// tableEntries returns the number of elements that the index can name, if they are few enough for registers, or else 0.
func (a access) tableEntries() int {
	t := ir.IntOfSize(a.typ.Size())
	if a.scattered == nil || !a.target.Supports(machine.Lookup, t, true) || a.lanesIn(t) > a.size.Lanes && t != ir.I8 {
		return 0
	}
	most := min(a.lanesIn(t), a.size.Lanes) / 2 * a.tableLanes(t)
	if a.target.Supports(machine.LookupPair, t, true) {
		most *= 2
	}
	if r := a.ranges.Of(a.scattered); r.Lo >= 0 && r.Hi < int64(min(most, refine.MaxTableEntries)) {
		return int(r.Hi) + 1
	}
	return 0
}

// lookUp loads a table into registers, if the slice has all of it.
func (a access) lookUp(entries int) bundle {
	t := ir.IntOfSize(a.typ.Size())
	lanes := a.tableLanes(t)
	if !a.supports(machine.Masked) {
		entries = (entries + lanes - 1) / lanes * lanes
	}
	return retyped(a.either(func(fail machine.Label) bundle {
		a.unlessHolds(a.first, entries, fail)
		return a.lookUpHeld(entries)
	}, func() bundle { return retyped(a.gather(), t) }), a.typ)
}

// holdsTable reports whether the access starts a buffer in the frame that has so many entries, which the target can load.
func (a access) holdsTable(entries int) bool {
	buffer := a.kernel.Buffers[a.node.Imm]
	bytes := buffer.Count * buffer.ElemSize
	return len(a.first.terms) == 0 && a.first.offset == 0 && entries*a.typ.Size() <= bytes && (a.supports(machine.Masked) || entries%a.tableLanes(ir.IntOfSize(a.typ.Size())) == 0)
}

// lookUpHeld is lookUp for a table that is known to be there. Its lanes are integers.
func (a access) lookUpHeld(entries int) bundle {
	t := ir.IntOfSize(a.typ.Size())
	indexes, lanes := a.vector(a.scattered, a.row, t), a.tableLanes(t)
	var table []reg
	for first := 0; first < entries; first += lanes {
		table = append(table, a.loadEntries(t, a.at(a.first.plus(int64(first))), min(entries-first, lanes)))
	}
	return indexes.like(func(i int) reg { return a.choose(a.full(t), table, indexes.regs[i]) })
}

// loadEntries loads one register of a table. Bytes repeat in each piece.
func (c coder) loadEntries(t ir.Type, at machine.Address, count int) reg {
	each, pieces := machine.Shape{Type: t, Lanes: c.tableLanes(t)}, c.lanesIn(t)/c.tableLanes(t)
	switch {
	case count < each.Lanes:
		r := c.e.Load(each, at, c.fixedMask(each, func(i int) bool { return i < count }))
		return c.concat(bundle{each, eachRow(pieces, func(int) reg { return r })}).regs[0]
	case pieces > 1:
		return c.e.LoadPieces(c.full(t), eachRow(pieces, func(int) machine.Address { return at }))
	}
	return c.e.Load(each, at, 0)
}

// choose returns the entries of a table that a register of indexes names.
func (c coder) choose(each machine.Shape, table []reg, index reg) reg {
	lanes, per, over := c.tableLanes(each.Type), 1, machine.Whole
	if c.target.Supports(machine.LookupPair, each.Type, true) {
		per = 2
	} else if each.Type == ir.I8 {
		over = machine.Piece
	}
	masked := func(mask int) reg { return c.e.Op(ir.And, each, index, c.e.Const(each, uint64(mask))) }
	low := index
	if len(table) > 1 && over == machine.Piece {
		low = masked(lanes - 1)
	}
	var among func(table []reg) reg
	among = func(table []reg) reg {
		if len(table) <= per {
			return c.e.Lookup(each, table[0], append(table[:len(table):len(table)], 0)[1], low, over)
		}
		half := 1 << (bits.Len(uint(len(table)-1)) - 1)
		return c.e.Select(each, c.e.Compare(ir.Eq, each, masked(half*lanes), c.e.Const(each, 0)), among(table[:half]), among(table[half:]))
	}
	return among(table)
}
