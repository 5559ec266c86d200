package vectorize

import (
	"math/bits"
	"slices"

	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/machine"
	"github.com/volley-hpc/volley/internal/compile/opt"
)

// A word that is packed from short fields, as by w = w<<2 | code, would be built in lanes as wide as itself.
// Neighbouring fields are joined first, two by two, so that most steps run in narrow lanes.

const minPackedFields = 4

// A placedField is a value that is not negative, and the bit of the word at which it starts.
type placedField struct {
	value *ir.Node
	at    int
}

// packInPairs returns f with its words packed in that way, if the gang fills a register of short lanes.
func packInPairs(k *ir.Kernel, f *ir.Func, size Gang, target machine.Target) *ir.Func {
	if size.Lanes*ir.I16.Size() < target.VectorBytes() || !ir.Contains(f.Body, func(n *ir.Node) bool { return n.Op == ir.Or && n.Type.IsInt() }) {
		return f
	}
	p := packer{layout: spreadOut(k, f, size), inner: map[*ir.Node]bool{}, words: map[*ir.Node][]placedField{}}
	p.uses = ir.Uses(f.Body)
	if p.search(f.Body); len(p.words) == 0 {
		return f
	}
	r := opt.NewRewriter()
	r.Replace = func(n *ir.Node) *ir.Node {
		if fields := p.words[n]; fields != nil {
			return p.join(r, n.Type, fields, 0)
		}
		return nil
	}
	f = r.Rewrite(f)
	opt.Prune(f)
	return f
}

type packer struct {
	*layout
	inner map[*ir.Node]bool
	words map[*ir.Node][]placedField // lowest first
}

func (p packer) search(body []*ir.Node) {
	for _, n := range slices.Backward(body) {
		p.search(n.Body)
		p.search(n.Else)
		if _, loaded := bytesOf(n, 0); n.Op != ir.Or || !n.Type.IsInt() || p.inner[n] || loaded || !p.spread(n).varying {
			continue
		}
		fields := slices.Concat(p.fields(n.Args[0], 0, body), p.fields(n.Args[1], 0, body))
		slices.SortStableFunc(fields, func(a, b placedField) int { return a.at - b.at })
		if len(fields) >= minPackedFields && p.areShortAndApart(fields, n.Type) {
			p.words[n] = fields
		}
	}
}

// fields takes apart a value of the given body that starts at some bit.
func (p packer) fields(n *ir.Node, at int, body []*ir.Node) []placedField {
	switch {
	case p.uses[n] > 1 || !slices.Contains(body, n):
	case n.Op == ir.Or:
		p.inner[n] = true
		return slices.Concat(p.fields(n.Args[0], at, body), p.fields(n.Args[1], at, body))
	case n.Op == ir.Mul && n.Args[1].Op == ir.Const && bits.OnesCount64(ir.Unsigned(n.Type, n.Args[1].Imm)) == 1:
		return p.fields(n.Args[0], at+bits.TrailingZeros64(n.Args[1].Imm), body)
	}
	return []placedField{{n, at}}
}

func (p packer) end(f placedField) int { return f.at + p.ranges.Of(f.value).Bits() }

func (p packer) areShortAndApart(fields []placedField, word ir.Type) bool {
	end := 0
	for _, f := range fields {
		if r := p.ranges.Of(f.value); r.Lo < 0 || f.at < end || 4*r.Bits() > word.Bits() || word == ir.I8 {
			return false
		}
		end = p.end(f)
	}
	return end <= word.Bits()
}

// join returns some fields together, less the bits below from. It parts them where a lane of half their width would end.
func (p packer) join(r *opt.Rewriter, t ir.Type, fields []placedField, from int) *ir.Node {
	first := fields[0].at
	v := r.Copy(fields[0].value)
	if len(fields) > 1 {
		half := 1 << (bits.Len(uint(max(p.end(fields[len(fields)-1])-first-1, 1))) - 1)
		at := max(slices.IndexFunc(fields, func(f placedField) bool { return p.end(f)-first > half }), 1)
		v = r.Op(ir.Or, p.join(r, t, fields[:at], first), p.join(r, t, fields[at:], first))
	}
	return r.Op(ir.Shl, v, r.Int(t, int64(first-from)))
}

// zipHalves returns an Or of a low and a high half that are both in lanes half as wide as its own. Otherwise it returns no lanes.
func (g *gang) zipHalves(n *ir.Node, row int) (v bundle) {
	t := g.laneType(n)
	if !n.Type.IsInt() || t == ir.I8 || g.size.Lanes < g.lanesIn(t-1) {
		return v
	}
	isHalf := func(n *ir.Node) bool {
		return g.widths[n] == t.Size()/2 && g.ranges.Of(n).Within(opt.Interval{Hi: 1<<(t.Bits()/2) - 1})
	}
	for i, shifted := range n.Args {
		if low := n.Args[1-i]; shifted.Op == ir.Mul && shifted.Args[1].IsConst(1<<(t.Bits()/2)) && isHalf(low) && isHalf(shifted.Args[0]) {
			return retyped(g.interleave([]bundle{g.vector(low, row, t-1), g.vector(shifted.Args[0], row, t-1)}), t)
		}
	}
	return v
}
