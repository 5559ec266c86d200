package vectorize

import (
	"slices"

	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/opt"
)

// A saturation is a value that is clamped to fit narrower lanes, as a pixel or a sample is. Packing
// with saturation does both steps, and leaves fewer registers for any tighter limits.
type saturation struct {
	unclamped *ir.Node
	clamps    []*ir.Node // outermost first
	limits    opt.Interval
}

// saturation returns how n is clamped to lanes of type t, if the gang has registers to pack.
func (g *gang) saturation(n *ir.Node, t ir.Type) (s saturation, ok bool) {
	if n.Op != ir.Min && n.Op != ir.Max || !n.Type.IsInt() || !g.spread(n).varying {
		return s, false
	}
	lanes := g.laneType(n)
	if t >= lanes || lanes > ir.I32 || g.size.Lanes < 2*g.lanesIn(lanes) {
		return s, false
	}
	if s.limits = opt.Whole(t); g.ranges.Of(n).Lo >= 0 {
		s.limits = opt.Interval{Hi: 1<<t.Bits() - 1}
	}
	for s.unclamped = n; s.unclamped.Op == ir.Min || s.unclamped.Op == ir.Max; s.unclamped = s.unclamped.Args[0] {
		x, limit := s.unclamped.Args[0], s.unclamped.Args[1]
		if limit.Op != ir.Const || !g.ranges.Of(limit).Within(s.limits) || g.ranges.Of(x).SignedBits() > lanes.Bits() {
			break
		}
		s.clamps = append(s.clamps, s.unclamped)
	}
	return s, len(s.clamps) > 0 && g.ranges.Of(n).Within(s.limits)
}

// saturate returns one row of a saturation, in lanes of type t.
func (g *gang) saturate(s saturation, row int, t ir.Type) bundle {
	v, unsigned := g.vector(s.unclamped, row, g.laneType(s.clamps[0])), s.limits.Lo == 0
	for v.each.Type > t {
		half, lanes := g.full(v.each.Type-1), v.lanes()
		if len(v.regs) == 1 {
			v.regs = slices.Repeat(v.regs, 2)
		}
		v = v.pairs(func(a, b reg) reg { return g.e.Pack(half, a, b, unsigned && half.Type == t) })
		v.each.Type, v.each.Lanes = half.Type, min(half.Lanes, lanes)
	}
	for _, clamp := range slices.Backward(s.clamps) {
		op, limit := clamp.Op, clamp.Args[1].Int()
		if op == ir.Min && limit == s.limits.Hi || op == ir.Max && limit == s.limits.Lo {
			continue
		}
		if unsigned {
			op += ir.MinU - ir.Min
		}
		v = g.apply(op, v, g.constant(g.whole(t), uint64(limit)))
	}
	return v
}
