package vectorize

import (
	"cmp"
	"math"
	"slices"

	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/machine"
	"github.com/volley-hpc/volley/internal/compile/opt"
)

var (
	int32Range  = opt.Whole(ir.I32)
	uint32Range = opt.Interval{Hi: math.MaxUint32}
)

// legalize rewrites the operations that the target lacks, or does slowly, in
// terms of others. What is still unsupported for vectors then runs lane by lane.
func legalize(k *ir.Kernel, f *ir.Func, size Gang, target machine.Target) *layout {
	for {
		l := legalizer{Rewriter: opt.NewRewriter(), old: spreadOut(k, f, size), uses: ir.Uses(f.Body), target: target}
		changed := false
		l.Replace = func(n *ir.Node) *ir.Node {
			replacement := l.lower(n)
			changed = changed || replacement != nil
			return replacement
		}
		if f = l.Rewrite(f); !changed {
			return l.old
		}
		opt.Prune(f)
	}
}

type legalizer struct {
	*opt.Rewriter
	old    *layout
	uses   map[*ir.Node]int // of old values
	target machine.Target
	vector bool // whether the node in hand is varying
}

func (l *legalizer) supports(op ir.Op, t ir.Type) bool { return l.target.Supports(op, t, l.vector) }

// with returns x op c.
func (l *legalizer) with(op ir.Op, x *ir.Node, c int64) *ir.Node {
	return l.Op(op, x, l.Int(x.Type, c))
}

// lower returns a replacement for n, or nil.
func (l *legalizer) lower(n *ir.Node) *ir.Node {
	if !n.Op.IsPure() {
		return nil
	}
	l.vector = l.old.spread(n).varying
	switch n.Op {
	case ir.IntToFloat, ir.UintToFloat:
		return l.toFloat(n)
	case ir.And:
		if between := l.fuseBounds(n); between != nil {
			return between
		}
	case ir.Add, ir.Sub:
		if n.Type == ir.F64 {
			return l.fuseExactProduct(n)
		}
	case ir.Select:
		return l.joinSelects(n)
	case ir.LeadingZeros:
		if !l.supports(n.Op, n.Type) {
			return l.inRangeOf(n, l.leadingZeros(n.Args[0]))
		}
	case ir.Trunc:
		return l.narrowField(n)
	case ir.Or:
		for i, part := range n.Args {
			if moved := l.moveField(part); moved != nil {
				return l.Op(ir.Or, moved, l.Copy(n.Args[1-i]))
			}
		}
	case ir.Eq, ir.Ne:
		if test := l.testBit(n); test != nil {
			return test
		}
	case ir.Max:
		if n.Args[1].Op == ir.Neg && n.Args[1].Args[0] == n.Args[0] {
			return l.distance(n.Args[0])
		}
	case ir.FloatToInt, ir.FloatToUint:
		if n.Type != ir.I32 || !l.supports(n.Op, n.Type) {
			if fitting := l.toInteger(n); fitting != nil {
				return fitting
			}
		}
		if !l.supports(n.Op, n.Type) {
			return l.saturate(n.Op == ir.FloatToInt, n.Type, l.Copy(n.Args[0]))
		}
	case ir.FloatToIntInRange:
		if !l.supports(n.Op, n.Type) {
			return l.floatToHalves(l.Copy(n.Args[0]))
		}
	}
	if len(n.Args) != 2 || !n.Args[0].Type.IsInt() {
		return nil
	}
	a, b := l.Copy(n.Args[0]), l.Copy(n.Args[1])
	switch {
	case n.Op.IsCompare():
		return cmp.Or(l.compareLanes(n), l.narrowCompare(n))
	case n.Op == ir.Add:
		return l.addNarrowFirst(n, a, b)
	case n.Op >= ir.Div && n.Op <= ir.RemU:
		return l.divide(n, a, b)
	case n.Op == ir.ShrU && l.isUpperHalf(n):
		half, product := n.Type-1, n.Args[0]
		upper := l.Op(ir.MulHiU, l.Convert(ir.Trunc, half, l.Copy(product.Args[0])), l.Convert(ir.Trunc, half, l.Copy(product.Args[1])))
		return l.with(ir.ShrU, l.Convert(ir.ZeroExt, n.Type, upper), b.Int()-int64(half.Bits()))
	case l.supports(n.Op, n.Type):
		return nil
	case n.Op == ir.MulHi:
		ifNegative := func(x, y *ir.Node) *ir.Node { return l.Op(ir.And, l.sign(x), y) }
		return l.Op(ir.Sub, l.Op(ir.Sub, l.Op(ir.MulHiU, a, b), ifNegative(a, b)), ifNegative(b, a))
	case n.Op == ir.MulHiU && n.Type == ir.I64:
		return l.upperProduct(a, b)
	case n.Op == ir.MulHiU:
		wide := n.Type + 1
		product := l.Op(ir.Mul, l.Convert(ir.ZeroExt, wide, a), l.Convert(ir.ZeroExt, wide, b))
		return l.Convert(ir.Trunc, n.Type, l.with(ir.ShrU, product, int64(n.Type.Bits())))
	}
	extend, wide := ir.ZeroExt, n.Type+1
	if n.Op == ir.Shr {
		extend = ir.SignExt
	}
	return l.Convert(ir.Trunc, n.Type, l.Op(n.Op, l.Convert(extend, wide, a), l.Convert(ir.ZeroExt, wide, b)))
}

// sign is -1 for a negative x, and otherwise 0.
func (l *legalizer) sign(x *ir.Node) *ir.Node { return l.with(ir.Shr, x, int64(x.Type.Bits()-1)) }

// isUpperHalf reports whether n takes bits from the upper half of a product of
// two halves, which lanes of half the width can give.
func (l *legalizer) isUpperHalf(n *ir.Node) bool {
	half, product, count := n.Type-1, n.Args[0], n.Args[1]
	if !l.vector || n.Type == ir.I8 || !l.supports(ir.MulHiU, half) || product.Op != ir.Mul || count.Op != ir.Const {
		return false
	}
	return count.Int() >= int64(half.Bits()) && l.old.operandRange(product).Within(opt.Interval{Hi: 1<<half.Bits() - 1})
}

// upperProduct is MulHiU of I64, by long multiplication.
func (l *legalizer) upperProduct(a, b *ir.Node) *ir.Node {
	low := func(x *ir.Node) *ir.Node { return l.with(ir.And, x, math.MaxUint32) }
	high := func(x *ir.Node) *ir.Node { return l.with(ir.ShrU, x, 32) }
	middle := l.Op(ir.Add, l.Op(ir.Mul, high(a), low(b)), high(l.Op(ir.Mul, low(a), low(b))))
	carry := l.Op(ir.Add, l.Op(ir.Mul, low(a), high(b)), low(middle))
	return l.Op(ir.Add, l.Op(ir.Add, l.Op(ir.Mul, high(a), high(b)), high(middle)), high(carry))
}

// joinSelects makes one choice of two that both may leave a value as it is, since masks combine more cheaply than lanes blend.
func (l *legalizer) joinSelects(n *ir.Node) *ir.Node {
	for side := 1; side <= 2 && l.vector && n.Type != ir.Bool; side++ {
		kept, inner := n.Args[side], n.Args[3-side]
		if inner.Op != ir.Select || l.uses[inner] > 1 || l.old.spread(kept).uniform() || !slices.Contains(inner.Args[1:], kept) {
			continue
		}
		if op, _, _ := extremum(inner); op != ir.Invalid {
			continue
		}
		changes := func(choice *ir.Node) *ir.Node {
			if choice.Args[1] == kept {
				return l.Op(ir.Not, l.Copy(choice.Args[0]))
			}
			return l.Copy(choice.Args[0])
		}
		return l.Op(ir.Select, l.Op(ir.And, changes(n), changes(inner)), l.Copy(inner.Args[3-slices.Index(inner.Args, kept)]), l.Copy(kept))
	}
	return nil
}

// distance returns the magnitude of a difference of two extended numbers, computed in lanes as narrow as theirs. For any other value it returns nil.
func (l *legalizer) distance(d *ir.Node) *ir.Node {
	if !l.vector || d.Op != ir.Sub || l.uses[d] > 2 {
		return nil
	}
	a, b := d.Args[0], d.Args[1]
	if a.Op != b.Op || a.Op != ir.ZeroExt && a.Op != ir.SignExt || a.Args[0].Type != b.Args[0].Type {
		return nil
	}
	narrow, a, b := a.Args[0].Type, l.Copy(a), l.Copy(b)
	gap := l.Convert(ir.ZeroExt, d.Type, l.Convert(ir.Trunc, narrow, l.Op(ir.Sub, l.Op(ir.Max, a, b), l.Op(ir.Min, a, b))))
	r := l.old.ranges.Of(d)
	return l.Op(ir.Within, gap, l.Int(d.Type, 0), l.Int(d.Type, max(r.Hi, -r.Lo)))
}

// fuseBounds makes one comparison of two that keep a varying integer between constants.
func (l *legalizer) fuseBounds(n *ir.Node) *ir.Node {
	above, below := n.Args[0], n.Args[1]
	if !l.vector || above.Op != below.Op || above.Op != ir.Le && above.Op != ir.LeU || !above.Args[0].Type.IsInt() {
		return nil
	}
	if above.Args[0].Op != ir.Const {
		above, below = below, above
	}
	least, x, greatest := above.Args[0], above.Args[1], below.Args[1]
	if least.Op != ir.Const || below.Args[0] != x || greatest.Op != ir.Const || ir.Eval(above.Op, ir.Bool, x.Type, least.Imm, greatest.Imm, 0) == 0 ||
		bytesFor(l.old.ranges.Of(x).Bits()) < x.Type.Size() { // the difference would need wider lanes
		return nil
	}
	return l.with(ir.LeU, l.with(ir.Sub, l.Copy(x), least.Int()), greatest.Int()-least.Int())
}

// addNarrowFirst adds a short term to the one before it, and not to the long sum that holds that, given the copies of n's arguments.
func (l *legalizer) addNarrowFirst(n, a, b *ir.Node) *ir.Node {
	for i, sum := range []*ir.Node{a, b} {
		term := []*ir.Node{b, a}[i]
		if !l.vector || sum.Op != ir.Add || l.uses[n.Args[i]] > 1 || term.Op == ir.Const || !l.Ranges.Of(term).Within(int16Range) {
			continue
		}
		for j, total := range sum.Args {
			last := l.Ranges.Of(sum.Args[1-j])
			both := opt.Interval{Lo: last.Lo + l.Ranges.Of(term).Lo, Hi: last.Hi + l.Ranges.Of(term).Hi}
			if total.Op == ir.Param && last.Within(int16Range) && !l.Ranges.Of(total).Within(int16Range) && both.Bits() <= 16 {
				return l.Op(ir.Add, total, l.Op(ir.Add, sum.Args[1-j], term))
			}
		}
	}
	return nil
}

// narrowCompare clamps the uniform side of a comparison to just beyond the
// range of the varying side, so that narrow lanes can hold both.
func (l *legalizer) narrowCompare(n *ir.Node) *ir.Node {
	side := 1
	if !l.old.spread(n.Args[1]).uniform() {
		side = 0
	}
	fixed, lanes := n.Args[side], n.Args[1-side]
	have, want := l.old.ranges.Of(fixed), l.old.ranges.Of(lanes)
	if !l.vector || !l.old.spread(fixed).uniform() || fixed.Op == ir.Const || fixed.Type < ir.I32 {
		return nil
	}
	args := []*ir.Node{l.Copy(n.Args[0]), l.Copy(n.Args[1])}
	unsigned := n.Op >= ir.LtU
	if n.Op == ir.LtU && side == 1 && fixed.Type == ir.I64 && have.Lo >= 0 && (want.Lo < 0 || want.Bits() == 31) && want.Within(int32Range) {
		return l.Op(ir.LtU, l.Convert(ir.Trunc, ir.I32, args[0]), l.Convert(ir.Trunc, ir.I32, l.with(ir.MinU, args[1], 1<<31)))
	}
	if want.Bits() >= fixed.Type.Bits()/2+2 || unsigned && want.Lo < 0 {
		return nil
	}
	beyond := opt.Interval{Lo: want.Lo - 1, Hi: want.Hi + 1}
	if !unsigned && want.Bits() <= 8 && beyond.Bits() > 8 && want.Union(have).Bits() > 8 { // past the bytes' range, all compare alike
		outside, clamped := slices.Clone(args), l.with(ir.Min, l.with(ir.Max, args[side], want.Lo), want.Hi)
		inside := l.Op(ir.Eq, args[side], clamped)
		outside[1-side], args[side] = l.Int(fixed.Type, want.Lo), clamped
		return l.Op(ir.Or, l.Op(ir.And, l.Op(ir.Not, inside), l.Op(n.Op, outside...)), l.Op(ir.And, inside, l.Op(n.Op, args...)))
	}
	if want = beyond; bytesFor(want.Bits()) >= bytesFor(have.Bits()) {
		return nil
	}
	if unsigned {
		args[side] = l.with(ir.MinU, args[side], want.Hi)
	} else {
		args[side] = l.with(ir.Min, l.with(ir.Max, args[side], want.Lo), want.Hi)
	}
	return l.Op(n.Op, args...)
}

// compareLanes compares the lanes' numbers in place of their X, as in "j == it.X", so that the lanes can be narrow.
func (l *legalizer) compareLanes(n *ir.Node) *ir.Node {
	side := slices.IndexFunc(n.Args, func(arg *ir.Node) bool { return arg.Op == ir.Item && arg.Imm == 0 && l.old.spread(arg).stride == 1 })
	if side < 0 || n.Op >= ir.LtU || !l.old.spread(n.Args[1-side]).uniform() {
		return nil
	}
	lane, other, lanes := l.Leaf(ir.Item, ir.I64, ir.LaneAxis), l.Copy(n.Args[1-side]), int64(l.old.size.Lanes)
	first, args := l.Op(ir.Sub, l.Copy(n.Args[side]), lane), make([]*ir.Node, 2)
	args[side], args[1-side] = l.Op(ir.Within, lane, l.Int(ir.I64, 0), l.Int(ir.I64, lanes-1)), l.with(ir.MinU, l.Op(ir.Sub, other, first), lanes)
	if !n.Op.Commutes() {
		args[1-side] = l.Op(ir.Select, l.Op(ir.Lt, other, first), l.Int(ir.I64, -1), args[1-side])
	}
	return l.Op(n.Op, args...)
}
