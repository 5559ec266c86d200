package vectorize

import (
	"math/bits"
	"slices"

	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/machine"
)

// A number that is put together from loaded bytes, as by package encoding/binary,
// comes from one load, or from one shuffle of the words that hold them.

// zeroByte is the index at which a shuffle of bytes finds a zero.
const zeroByte = 0x80

// bytesOf returns the Load of each byte of n, lowest first, with nil for a zero. It fails if n has more to it.
func bytesOf(n *ir.Node, depth int) (loads [8]*ir.Node, ok bool) {
	switch {
	case depth > len(loads)+2:
	case n.Op == ir.Load && n.Type == ir.I8:
		return [8]*ir.Node{n}, true
	case n.Op == ir.ZeroExt:
		return bytesOf(n.Args[0], depth+1)
	case n.Op == ir.Mul && n.Args[1].Op == ir.Const:
		factor := ir.Unsigned(n.Type, n.Args[1].Imm)
		if shift := bits.TrailingZeros64(factor); factor == 1<<shift && shift%8 == 0 && factor != 0 {
			low, ok := bytesOf(n.Args[0], depth+1)
			copy(loads[shift/8:n.Type.Size()], low[:])
			return loads, ok
		}
	case n.Op == ir.Or:
		if loads, ok = bytesOf(n.Args[0], depth+1); !ok {
			break
		}
		others, ok := bytesOf(n.Args[1], depth+1)
		for i, load := range others {
			if load != nil {
				loads[i], ok = load, ok && loads[i] == nil
			}
		}
		return loads, ok
	}
	return loads, false
}

// assemble returns an Or of loaded bytes, if it has a quicker way than to shift each.
func (g *gang) assemble(n *ir.Node, row int) (v value, ok bool) {
	loads, ok := bytesOf(n, 0)
	if !ok || slices.ContainsFunc(loads[:], func(load *ir.Node) bool { return load != nil && g.values[load] == nil }) {
		return v, false
	}
	if g.spread(n).varying {
		v.lanes = g.shuffleTogether(loads[:g.laneType(n).Size()], row)
		return v, v.lanes.regs != nil
	}
	r := g.loadTogether(loads[:], row)
	return value{scalar: inReg(r)}, r != 0
}

// loadTogether loads bytes that lie side by side in either order. Otherwise it returns no register.
func (g *gang) loadTogether(loads []*ir.Node, row int) reg {
	for len(loads) > 0 && ir.Last(loads) == nil {
		loads = loads[:len(loads)-1]
	}
	var places []machine.Address
	for _, load := range loads {
		if load == nil || g.reloadable(g.value(load, row)) == nil {
			return 0
		}
		places = append(places, g.value(load, row).source.at)
	}
	size := len(places)
	if size < 2 || size&(size-1) != 0 {
		return 0
	}
	backwards := places[1].Offset < places[0].Offset
	if backwards {
		slices.Reverse(places)
	}
	if !slices.Equal(places, eachRow(size, places[0].Plus)) {
		return 0
	}
	var r reg
	if size < word.Bytes() {
		r = g.e.LoadExtended(ir.ZeroExt, word, ir.IntOfSize(size), places[0])
	} else {
		r = g.e.Load(word, places[0], 0)
	}
	if backwards {
		r = g.wordOp(ir.ShrU, g.e.Op(machine.SwapBytes, word, r), g.number(int64(64-8*size)))
	}
	return r
}

// shuffleTogether makes lanes of as many bytes as there are loads, if some share a word. Otherwise it returns none.
func (g *gang) shuffleTogether(loads []*ir.Node, row int) (sum bundle) {
	type share struct {
		words bundle
		place int   // in the result
		from  []int // for each byte there
	}
	var shares []share
	shared := false
	for i, load := range loads {
		if load == nil {
			continue
		}
		p := g.value(load, row).packed
		if p == nil || p.words.each.Bytes() < g.target.VectorBytes() {
			return sum
		}
		size := p.words.each.Type.Size()
		at := slices.IndexFunc(shares, func(s share) bool {
			return s.place == i-i%size && s.words.each == p.words.each && slices.Equal(s.words.regs, p.words.regs)
		})
		if shared = shared || at >= 0; at < 0 {
			at, shares = len(shares), append(shares, share{p.words, i - i%size, slices.Repeat([]int{zeroByte}, size)})
		}
		shares[at].from[i%size] = p.offset
	}
	if !shared {
		return sum
	}
	ordered := eachRow(len(shares), func(i int) bundle {
		s, size := shares[i], len(shares[i].from)
		if slices.Equal(s.from, eachRow(size, func(i int) int { return i })) {
			return s.words
		}
		return s.words.like(func(j int) reg {
			return g.shuffleBytes(s.words.regs[j], func(i int) int { return i - i%size + s.from[i%size] })
		})
	})
	if half := len(loads) / 2; len(shares) == 2 && shares[0].place == 0 && shares[1].place == half && len(shares[0].from) == half && len(shares[1].from) == half {
		return retyped(g.interleave(ordered), ir.IntOfSize(len(loads)))
	}
	for i, s := range shares {
		v := ordered[i]
		if v = g.with(ir.Shl, g.resize(ir.ZeroExt, ir.IntOfSize(len(loads)), v), 8*s.place); sum.regs != nil {
			v = g.apply(ir.Or, sum, v)
		}
		sum = v
	}
	return sum
}
