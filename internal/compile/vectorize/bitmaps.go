package vectorize

import (
	"cmp"
	"slices"

	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/opt"
)

// A bitmap is a parameter of a strip's loop in which each trip may set the bit that its counter names. The lanes' mask is all those bits at once.
type bitmap struct {
	param *ir.Node
	bits  map[*ir.Node]*ir.Node // for each Or that may set the bit, its argument that shifts a 0 or a 1 there
}

// findBitmaps takes them from among the totals, given the total that each value is part of.
func (s *strip) findBitmaps(carries map[*ir.Node]*total, ranges opt.Ranges) {
	var rest []total
	for i, t := range s.totals {
		b := bitmap{t.param, map[*ir.Node]*ir.Node{}}
		if t.op != ir.Or || ir.Contains(s.Param.Target.Body, func(n *ir.Node) bool {
			if n.Op != ir.Or || carries[n] != &s.totals[i] {
				return false
			}
			bit := n.Args[slices.IndexFunc(n.Args, func(arg *ir.Node) bool { return carries[arg] == nil })]
			b.bits[n] = bit
			return !ranges.ShiftsByCounter(bit, s.Counter) || !ranges.Of(bit.Args[0]).Within(opt.Interval{Hi: 1})
		}) {
			rest = append(rest, t)
		} else {
			s.bitmaps = append(s.bitmaps, b)
		}
	}
	s.totals = rest
}

// dropShifts has a rewriter set the lowest bit of each bitmap, in place of the counter's.
func (s *strip) dropShifts(r *opt.Rewriter) {
	r.Replace = func(n *ir.Node) *ir.Node {
		for _, b := range s.bitmaps {
			if bit := b.bits[n]; bit != nil {
				return r.Op(ir.Or, r.Copy(n.Args[1-slices.Index(n.Args, bit)]), r.Copy(bit.Args[0]))
			}
		}
		return nil
	}
}

// setBits adds to a bitmap the lanes in which a trip's flag is true.
func (g *gang) setBits(to variable, flag *ir.Node) {
	mask := g.vector(flag, 0, ir.IntOfSize(cmp.Or(g.widths[flag], g.maskWidth)))
	g.b.Set(to.vars[0], g.e.Op(ir.Or, to.each, g.b.Get(to.vars[0]), g.bitsFrom(g.x, mask, 0)))
}

// bitsFrom returns a word with a bit for each active lane of a row that is on in the mask, if there is one. The first lane has the given place.
func (g *gang) bitsFrom(first linear, mask bundle, row int) reg {
	switch active := g.activeIn(row); {
	case mask.regs == nil:
		mask = active
	case active.regs != nil:
		mask = g.apply(ir.And, g.maskFor(active, mask.each.Type), mask)
	}
	if len(first.terms) == 0 && first.offset == 0 {
		return g.laneBits(mask)
	}
	return g.wordOp(ir.Shl, g.laneBits(mask), g.compute(ir.I64, first))
}

// setsBits reports whether the lanes of an accumulation may each set the next bit of one element, as by "a[x/64] |= 1 << (x%64)".
func (a access) setsBits() bool {
	shift := a.node.Args[1]
	if a.node.Combine != ir.Or || !a.uniform() || shift.Op != ir.Shl {
		return false
	}
	flag, place := shift.Args[0], shift.Args[1]
	return a.ranges.Of(flag).Within(opt.Interval{Hi: 1}) && a.spread(place).stride == 1 && a.ranges.Of(place).Within(opt.Interval{Hi: int64(a.typ.Bits() - 1)})
}

// bits returns those that such an accumulation sets.
func (a access) bits() reg {
	flag, place := a.node.Args[1].Args[0], a.node.Args[1].Args[1]
	var mask bundle
	if !flag.IsConst(1) {
		whole := a.whole(ir.IntOfSize(cmp.Or(a.widths[flag], a.maskWidth)))
		mask = a.compare(ir.Ne, a.vector(flag, a.row, whole.Type), a.constant(whole, 0))
	}
	first := a.wordOp(ir.And, a.scalar(place, a.row), a.number(int64(a.typ.Bits()-1)))
	return a.bitsFrom(inReg(first), mask, a.row)
}
