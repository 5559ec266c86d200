package vectorize

import (
	"slices"

	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/opt"
)

// An item that adds up a term for each byte of a short run, as in comparing two blocks, has those
// bytes four to a word. The terms are computed where they lie, and each word's four added at once.

// A quad is the values that belong to the four bytes of a word, lowest first.
type quad []*ir.Node

const quadSize, maxQuadDepth, maxQuadSums = 4, 10, 3

// arg returns argument i of each.
func (q quad) arg(i int) quad {
	return eachRow(quadSize, func(j int) *ir.Node { return q[j].Args[i] })
}

func (q quad) isAlike() bool {
	return !slices.ContainsFunc(q, func(n *ir.Node) bool { return n.Op != q[0].Op || n.Type != q[0].Type })
}

func (g *gang) rangeOfQuad(q quad) opt.Interval {
	all := g.ranges.Of(q[0])
	for _, n := range q[1:] {
		all = all.Union(g.ranges.Of(n))
	}
	return all
}

// addQuad returns an Add whose last terms are a quad. Otherwise it returns no lanes.
func (g *gang) addQuad(n *ir.Node, row int) (v value) {
	if n.Type < ir.I16 || !n.Type.IsInt() || g.size.Lanes < g.lanesIn(ir.I32) {
		return v
	}
	terms, rest := make(quad, quadSize), n
	for i := quadSize - 1; i >= 0; i-- {
		switch {
		case rest.Op == ir.Add:
			rest, terms[i] = rest.Args[0], rest.Args[1]
		case i == 0:
			rest, terms[i] = nil, rest
		default:
			return v
		}
	}
	if slices.ContainsFunc(terms, func(term *ir.Node) bool { return !g.spread(term).varying }) {
		return v
	}
	sum, t := g.sumOfQuad(terms, row, 0), max(g.laneType(n), ir.I32)
	if sum.regs == nil {
		return v
	}
	switch sum = g.resize(ir.SignExt, t, sum); {
	case rest == nil:
	case t == ir.I32 && g.value(rest, row).quads.regs != nil:
		sum = g.apply(ir.Add, g.value(rest, row).quads, sum)
	default:
		sum = g.apply(ir.Add, g.vector(rest, row, t), sum)
	}
	if v.lanes = g.resize(ir.SignExt, g.laneType(n), sum); v.lanes.each.Type < t {
		v.quads = sum
	}
	return v
}

// sumOfQuad returns, in 32-bit lanes, the sums of terms that are bytes, products of two, squares of their differences, or a few of these together.
func (g *gang) sumOfQuad(q quad, row, depth int) (sum bundle) {
	fits := func(q quad) bool { return g.rangeOfQuad(q).Bits() <= 8 }
	signed := func(q quad) bool { return g.rangeOfQuad(q).Lo < 0 }
	switch {
	case !q.isAlike():
	case q[0].Op == ir.Mul && fits(q.arg(0)) && fits(q.arg(1)):
		if a, b := g.bytesOfQuad(q.arg(0), row, 0), g.bytesOfQuad(q.arg(1), row, 0); a.regs != nil && b.regs != nil {
			return g.byteProducts(a, b, signed(q.arg(0)), signed(q.arg(1)))
		}
	case q[0].Op == ir.Mul && slices.Equal(q.arg(0), q.arg(1)):
		if gaps := g.gapsOfQuad(q.arg(0), row); gaps.regs != nil {
			return g.byteProducts(gaps, gaps, false, false)
		}
	case fits(q):
		if v := g.bytesOfQuad(q, row, 0); v.regs != nil {
			return g.byteSums(v, signed(q))
		}
	case (q[0].Op == ir.Add || q[0].Op == ir.Sub) && depth < maxQuadSums:
		if a := g.sumOfQuad(q.arg(0), row, depth+1); a.regs != nil {
			if b := g.sumOfQuad(q.arg(1), row, depth+1); b.regs != nil {
				return g.apply(q[0].Op, a, b)
			}
		}
	}
	return sum
}

// gapsOfQuad is bytesOfQuad for the magnitudes of differences of bytes.
func (g *gang) gapsOfQuad(q quad, row int) (gaps bundle) {
	if !q.isAlike() || q[0].Op != ir.Sub {
		return gaps
	}
	least, greatest, ok := g.byteOrder(q)
	if a, b := g.bytesOfQuad(q.arg(0), row, 0), g.bytesOfQuad(q.arg(1), row, 0); ok && a.regs != nil && b.regs != nil {
		return g.apply(ir.Sub, g.apply(greatest, a, b), g.apply(least, a, b))
	}
	return gaps
}

// byteOrder returns the operations that find the lesser and the greater of both arguments, if their low bytes can tell.
func (g *gang) byteOrder(q quad) (least, greatest ir.Op, ok bool) {
	r := g.rangeOfQuad(q.arg(0)).Union(g.rangeOfQuad(q.arg(1)))
	if r.SignedBits() <= 8 {
		return ir.Min, ir.Max, true
	}
	return ir.MinU, ir.MaxU, r.Bits() <= 8
}

// bytesOfQuad returns the low byte of each value, in the bytes of each item's word, or no lanes if that takes more than byte operations.
func (g *gang) bytesOfQuad(q quad, row, depth int) (v bundle) {
	if !q.isAlike() || depth > maxQuadDepth {
		return v
	}
	n, words := q[0], g.whole(ir.I32)
	of := func(i int) bundle { return g.bytesOfQuad(q.arg(i), row, depth+1) }
	both := func(op ir.Op) bundle {
		if a := of(0); a.regs != nil {
			if b := of(1); b.regs != nil {
				return g.apply(op, a, b)
			}
		}
		return v
	}
	switch n.Op {
	case ir.Const:
		return retyped(g.constant(words, q[0].Imm&0xff|q[1].Imm&0xff<<8|q[2].Imm&0xff<<16|q[3].Imm&0xff<<24), ir.I8)
	case ir.Load:
		return g.loadedQuad(q, row)
	case ir.Trunc, ir.ZeroExt, ir.SignExt, ir.Within:
		return of(0)
	case ir.Add, ir.Sub, ir.And, ir.Or, ir.Xor:
		return both(n.Op)
	case ir.Min, ir.Max:
		if least, greatest, ok := g.byteOrder(q); ok {
			return both(map[ir.Op]ir.Op{ir.Min: least, ir.Max: greatest}[n.Op])
		}
	}
	return v
}

// loadedQuad is bytesOfQuad for loads.
func (g *gang) loadedQuad(q quad, row int) (v bundle) {
	if q[0].Type != ir.I8 || slices.ContainsFunc(q, func(load *ir.Node) bool { return g.values[load] == nil }) {
		return v
	}
	if !slices.ContainsFunc(q, func(load *ir.Node) bool { return !g.spread(load).uniform() }) {
		if r := g.loadTogether(q, row); r != 0 {
			return retyped(g.broadcast(g.whole(ir.I32), r), ir.I8)
		}
		return v
	}
	first := g.value(q[0], row).packed
	for i, load := range q {
		p := g.value(load, row).packed
		if p == nil || p.words.each != first.words.each || !slices.Equal(p.words.regs, first.words.regs) || p.offset != first.offset/quadSize*quadSize+i {
			return v
		}
	}
	return retyped(g.unpack(packed{first.words, first.offset, ir.I32}, ir.ZeroExt, ir.I32), ir.I8)
}
