package vectorize

import (
	"slices"

	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/machine"
)

// Where each item takes neighbouring elements from a place of its own, such as its row of a matrix,
// each lane moves a piece of them, and shuffles transpose the pieces.

func (a access) inPieces() bool {
	return a.space == ir.Global && a.mask.regs == nil && a.size.Lanes >= a.lanesIn(a.wordType())
}

// loadPieces returns the given word of the piece at each lane's address.
func (a access) loadPieces(word int) bundle { return a.wordsOfPieces(a.fixedAddresses(), 0)[word] }

// wordsOfPieces returns the first word of the piece at each address, then the second of each, and so on. It does that for each offset in turn.
func (a access) wordsOfPieces(address func(lane int) machine.Address, offsets ...int) []bundle {
	each, count := a.full(a.wordType()), a.wordsInPiece()
	words := slices.Repeat([]bundle{{each: each}}, count*len(offsets))
	for i := range a.size.Lanes / each.Lanes {
		records := make([][]reg, len(offsets))
		for j := range count {
			places := pieceAddresses(address, each, i, j)
			for p, offset := range offsets {
				records[p] = append(records[p], a.e.LoadPieces(each, eachRow(len(places), func(i int) machine.Address { return places[i].Plus(offset) })))
			}
		}
		for j := range words {
			words[j].regs = append(words[j].regs, a.column(each, records[j/count], j%count, machine.Piece))
		}
	}
	return words
}

func (a access) wordsInPiece() int { return machine.PieceBytes / a.wordType().Size() }

// gatherPieces is wordsOfPieces, in one bundle, for the piece at each index. It has no mask.
func (a access) gatherPieces(base machine.Address, indexes bundle) bundle {
	read := a.spilled(indexes, ir.SignExt, a.laneBuffer(0))
	address := func(lane int) machine.Address {
		return machine.Address{Base: base.Base, Index: read(linear{offset: int64(lane)}), Scale: a.typ.Size(), Offset: base.Offset}
	}
	return a.concat(a.wordsOfPieces(address, 0)...)
}

// gatherRecords is gatherPieces for the active lanes' records of so many words, which may be one short of a piece.
func (a access) gatherRecords(words int) bundle {
	lanes, size := a.size.Lanes, a.wordType().Size()
	return a.either(func(fail machine.Label) bundle {
		base, indexes, last := a.indexesWithRoom(machine.PieceBytes/a.typ.Size(), fail)
		indexes = a.blend(a.mask, indexes, last)
		if words == a.wordsInPiece() {
			return a.gatherPieces(base, indexes)
		}
		early, all := a.compare(ir.Lt, last, indexes), a.gatherPieces(base, a.apply(ir.Min, indexes, last)) // the slice's last record ends its piece
		return a.concat(eachRow(words, func(j int) bundle {
			return a.blend(early, a.slice(all, (j+1)*lanes, lanes), a.slice(all, j*lanes, lanes))
		})...)
	}, func() bundle {
		return a.concat(eachRow(words, func(j int) bundle {
			word := a
			word.first = a.first.plus(int64(j * size / a.typ.Size()))
			return word.gatherAs(a.wordType())
		})...)
	})
}

func (a access) storePieces(fields []*ir.Node) { a.storeWords(a.pack(fields, a.wordType())) }

// storeWords stores a piece at each lane's address.
func (a access) storeWords(words []bundle) {
	address, each := a.fixedAddresses(), words[0].each
	for i := range words[0].regs {
		for j, r := range a.records(each, nth(words, i), machine.Piece) {
			a.e.StorePieces(each, pieceAddresses(address, each, i, j), r)
		}
	}
}

// pieceAddresses gives each piece of record register j the lane of register i that transposing puts there.
func pieceAddresses(address func(lane int) machine.Address, each machine.Shape, i, j int) (all []machine.Address) {
	for lane := j; lane < each.Lanes; lane += machine.PieceBytes / each.Type.Size() {
		all = append(all, address(i*each.Lanes+lane))
	}
	return all
}

// hasPlainAddresses reports whether every lane is on, and scalars can find its address with no help from a vector.
func (a access) hasPlainAddresses() bool {
	return a.inPieces() && (a.scattered == nil || a.progresses(a.scattered) || a.rereader(a.scattered, a.row) != nil)
}

// laneAddresses returns those of the lanes of register i.
func laneAddresses(address func(lane int) machine.Address, each machine.Shape, i int) func(lane int) machine.Address {
	return func(lane int) machine.Address { return address(i*each.Lanes + lane) }
}

// fixedAddresses is addresses for lanes that are known.
func (a access) fixedAddresses() func(lane int) machine.Address {
	first, stride, even := a.progression(a.scattered)
	if !even {
		address := a.addresses()
		return func(lane int) machine.Address { return address(linear{offset: int64(lane)}) }
	}
	return a.evenlySpaced(a.at(a.first.add(first)), stride.scaled(int64(a.typ.Size())))
}

// evenlySpaced gives addresses some bytes apart with few registers: a base for each four, and one and three strides.
func (c coder) evenlySpaced(start machine.Address, bytes linear) func(lane int) machine.Address {
	start = c.based(start)
	once, thrice := c.compute(ir.I64, bytes), c.compute(ir.I64, bytes.scaled(3))
	return func(lane int) machine.Address {
		at := start
		for range lane / 4 {
			at.Base = c.e.Advance(at.Base, once, 4)
		}
		at.Index, at.Scale = [4]reg{0, once, once, thrice}[lane%4], [4]int{1, 1, 2, 1}[lane%4]
		return at
	}
}

// based returns an address that has no index.
func (c coder) based(at machine.Address) machine.Address {
	if at.Index != 0 {
		at.Base, at.Index = c.e.Advance(at.Base, at.Index, at.Scale), 0
	}
	return at
}

// progression returns the first lane of an I64 and the step to the next, if all its steps are equal.
func (a access) progression(n *ir.Node) (first, stride linear, ok bool) {
	if n == nil || !a.progresses(n) {
		return first, stride, false
	}
	if s := a.spread(n); !s.varying {
		return a.value(n, a.row).scalar, linear{offset: s.stride}, true
	}
	x, dx, _ := a.progression(n.Args[0])
	y, dy, _ := a.progression(n.Args[1])
	switch n.Op {
	case ir.Add:
		return x.add(y), dx.add(dy), true
	case ir.Sub:
		return x.add(y.scaled(-1)), dx.add(dy.scaled(-1)), true
	}
	return a.times(x, y), a.times(dx, y).add(a.times(x, dy)), true
}

func (l *layout) progresses(n *ir.Node) bool {
	const maxDepth = 6
	var within func(n *ir.Node, depth int) bool
	within = func(n *ir.Node, depth int) bool {
		if !l.spread(n).varying {
			return true
		}
		linear := n.Op == ir.Add || n.Op == ir.Sub || n.Op == ir.Mul && (l.spread(n.Args[0]).uniform() || l.spread(n.Args[1]).uniform())
		return linear && depth > 0 && within(n.Args[0], depth-1) && within(n.Args[1], depth-1)
	}
	return within(n, maxDepth)
}

// rowStep returns the bytes from one row's element to the next's in a transposed access, as to a[X*n+Y],
// if the gang's rows fill whole pieces. Otherwise it is 0.
func (l *layout) rowStep(n *ir.Node) int {
	perRow, index := func(atom *ir.Node) bool { return l.spread(atom).perRow }, l.polys.Bytes(n)
	y := index.Find(perRow)
	if s := l.spread(n.Args[0]); y == nil || y.Op != ir.Item || y.Imm != 1 || !s.varying && int(magnitude(s.stride))*n.Accessed().Size() < machine.PieceBytes {
		return 0
	}
	slope, rest := index.Split(y)
	step, constant := slope.Constant()
	if bytes := magnitude(step); !constant || bytes != 4 && bytes != 8 || l.size.Rows*int(bytes)%machine.PieceBytes != 0 || rest.Find(perRow) != nil {
		return 0
	}
	return int(step)
}

// loadTransposed loads the access's row together with its neighbours, if it can. They may be records.
func (a access) loadTransposed() (v value, ok bool) {
	step, k, size := a.rowStep(a.node), a.kin[a.node], a.typ.Size()
	bytes := max(step, -step)
	if step == 0 || !a.inPieces() {
		return v, false
	}
	rows, place := machine.PieceBytes/bytes, (k.offset-k.lo)*size%bytes
	if (k.hi-k.offset+1)*size+place < bytes {
		return v, false
	}
	record, lowest := a.row%rows, a.row-a.row%rows
	if step < 0 {
		record, lowest = rows-1-record, lowest+rows-1
	}
	first, word := a.access(a.node, lowest), a.wordType().Size()
	first.first, place = first.first.plus(int64(-place/size)), place+record*bytes
	return a.field(first.loadPieces(place/word), place%word, a.typ), true
}

// turns reports whether neighbouring rows of the gang share cache lines that neighbouring lanes do not.
func (l *layout) turns() bool {
	return ir.Contains(l.Body, func(n *ir.Node) bool {
		return n.Op.IsAccess() && l.of.Buffers[n.Imm].Space == ir.Global && l.size.Lanes > 1 && l.rowStep(n) != 0
	})
}

// storeTransposed makes a Store for all rows at once, if it can.
func (g *gang) storeTransposed(n *ir.Node) bool {
	rows := machine.PieceBytes / n.Accessed().Size()
	if g.rowStep(n) != n.Accessed().Size() || !g.access(n, 0).inPieces() {
		return false
	}
	for first := 0; first < g.size.Rows; first += rows {
		a := g.access(n, first)
		a.storeWords(eachRow(rows, func(i int) bundle { return retyped(g.vector(n.Args[1], first+i, a.typ), a.wordType()) }))
	}
	return true
}
