package vectorize

import (
	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/machine"
)

// Where each item takes neighbouring elements from a place of its own, such as its row of a matrix,
// each lane moves a piece of them, and shuffles transpose the pieces.

func (a access) inPieces() bool {
	return a.space == ir.Global && a.mask.regs == nil && a.size.Lanes >= a.lanesIn(a.wordType())
}

// loadPieces returns the given word of the piece at each lane's address.
func (a access) loadPieces(word int) bundle {
	address, count := a.fixedAddresses(), machine.PieceBytes/a.wordType().Size()
	return a.build(a.whole(a.wordType()), func(each machine.Shape, i int) reg {
		records := make([]reg, count)
		for j := range records {
			records[j] = a.e.LoadPieces(each, pieceAddresses(address, each, i, j))
		}
		return a.column(each, records, word, machine.Piece)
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

// rowsInPiece returns how many of the gang's rows share each piece of a transposed access, as to a[X*n+Y], or else 0.
func (l *layout) rowsInPiece(n *ir.Node) int {
	rows, index := machine.PieceBytes/n.Accessed().Size(), l.polys.Of(n.Args[0])
	y := index.Find(func(atom *ir.Node) bool { return l.spread(atom).perRow })
	if s := l.spread(n.Args[0]); y == nil || y.Op != ir.Item || y.Imm != 1 || l.size.Rows%rows != 0 || !s.varying && magnitude(s.stride) < uint64(rows) {
		return 0
	}
	if slope, rest := index.Split(y); len(slope.Plus(-1)) > 0 || rest.Find(func(atom *ir.Node) bool { return l.spread(atom).perRow }) != nil {
		return 0
	}
	return rows
}

// loadTransposed loads the access's row together with its neighbours, if it can.
func (a access) loadTransposed() (v value, ok bool) {
	rows := a.rowsInPiece(a.node)
	if rows == 0 || !a.inPieces() {
		return v, false
	}
	return a.field(a.access(a.node, a.row-a.row%rows).loadPieces(a.row%rows), 0, a.typ), true
}

// storeTransposed makes a Store for all rows at once, if it can.
func (g *gang) storeTransposed(n *ir.Node) bool {
	rows := g.rowsInPiece(n)
	if rows == 0 || !g.access(n, 0).inPieces() {
		return false
	}
	for first := 0; first < g.size.Rows; first += rows {
		a := g.access(n, first)
		a.storeWords(eachRow(rows, func(i int) bundle { return retyped(g.vector(n.Args[1], first+i, a.typ), a.wordType()) }))
	}
	return true
}
