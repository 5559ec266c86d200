package opt

import (
	"math"
	"math/bits"
	"slices"

	"github.com/volley-hpc/volley/internal/compile/ir"
)

// fold returns a simpler value for an operation, or nil. Constants are on the
// right of commuting operations.
func (r *Rewriter) fold(op ir.Op, t ir.Type, args []*ir.Node) *ir.Node {
	from := ir.Last(args).Type
	if !slices.ContainsFunc(args, func(n *ir.Node) bool { return n.Op != ir.Const }) {
		var bits [3]uint64
		for i, arg := range args {
			bits[i] = arg.Imm
		}
		v := ir.Eval(op, t, from, bits[0], bits[1], bits[2])
		if t.IsFloat() && math.IsNaN(ir.FloatValue(t, v)) && op != ir.Bitcast && op != ir.Select {
			return r.Float(t, math.NaN()) // the host's own NaN would vary between machines
		}
		return r.Const(t, v)
	}
	if n := r.foldWidened(op, t, args); n != nil {
		return n
	}
	switch {
	case op == ir.Select:
		return r.foldSelect(args[0], args[1], args[2])
	case op == ir.FMA:
		return r.foldUnitFactor(args)
	case op.IsConversion():
		return r.foldConversion(op, t, args[0])
	case len(args) == 1:
		return r.foldUnary(op, args[0])
	case from == ir.Bool:
		return r.foldLogic(op, args[0], args[1])
	case from.IsFloat():
		return r.foldFloat(op, args[0], args[1])
	case op.IsCompare():
		return r.foldCompare(op, args[0], args[1])
	case args[1].Op == ir.Const:
		if n := r.foldWithConstant(op, args[0], args[1].Int()); n != nil {
			return n
		}
	}
	return r.foldInt(op, args[0], args[1])
}

// opposite returns the integer comparison that holds when cond does not.
func opposite(cond *ir.Node) (op ir.Op, a, b *ir.Node) {
	op = map[ir.Op]ir.Op{ir.Eq: ir.Ne, ir.Ne: ir.Eq, ir.Lt: ir.Le, ir.Le: ir.Lt, ir.LtU: ir.LeU, ir.LeU: ir.LtU}[cond.Op]
	if op.Commutes() {
		return op, cond.Args[0], cond.Args[1]
	}
	return op, cond.Args[1], cond.Args[0]
}

func (r *Rewriter) foldUnary(op ir.Op, x *ir.Node) *ir.Node {
	switch {
	case x.Op == op && (op == ir.Not || op == ir.Neg):
		return x.Args[0]
	case op == ir.LeadingZeros && x.Type == ir.I64 && r.Ranges.Of(x).Within(Interval{Hi: math.MaxUint32}):
		return r.Op(ir.Add, r.Convert(ir.ZeroExt, ir.I64, r.Op(op, r.Convert(ir.Trunc, ir.I32, x))), r.Int(ir.I64, int64(ir.I32.Bits())))
	case op == ir.Not && x.Op.IsCompare() && x.Args[0].Type.IsInt():
		op, a, b := opposite(x)
		return r.Op(op, a, b)
	}
	return nil
}

func (r *Rewriter) foldLogic(op ir.Op, a, b *ir.Node) *ir.Node {
	switch {
	case op == ir.Ne:
		return r.Op(ir.Xor, a, b)
	case op == ir.Eq:
		return r.Op(ir.Not, r.Op(ir.Xor, a, b))
	case op == ir.Xor && b.Op == ir.Const:
		return r.is(a, b.IsConst(0))
	case op == ir.Xor:
		return nil
	case a.Op == ir.Not && a.Args[0] == b, b.Op == ir.Not && b.Args[0] == a:
		return r.Bool(op == ir.Or)
	case a == b, b.Op == ir.Const && b.IsConst(1) == (op == ir.And), a.Op == op && slices.Contains(a.Args, b):
		return a
	case b.Op == ir.Const, b.Op == op && slices.Contains(b.Args, a):
		return b
	}
	return nil
}

func (r *Rewriter) foldFloat(op ir.Op, a, b *ir.Node) *ir.Node {
	if b.Op != ir.Const {
		return nil
	}
	v := ir.FloatValue(b.Type, b.Imm)
	if op == ir.Mul && v == 1 || op == ir.Min && math.IsInf(v, 1) || op == ir.Max && math.IsInf(v, -1) {
		return a
	}
	if fraction, exponent := math.Frexp(math.Abs(v)); op == ir.Div && fraction == 0.5 && exponent > -100 && exponent < 100 {
		return r.Op(ir.Mul, a, r.Float(b.Type, 1/v))
	}
	return nil
}

func (r *Rewriter) foldSelect(cond, a, b *ir.Node) *ir.Node {
	switch {
	case cond.IsConst(1), a == b:
		return a
	case cond.IsConst(0):
		return b
	case cond.Op == ir.Not:
		return r.Op(ir.Select, cond.Args[0], b, a)
	case !a.Type.IsFloat() && (cond.Op == ir.Ne || cond.Op == ir.Xor) && slices.Contains(cond.Args, a) && slices.Contains(cond.Args, b): // an update if changed
		return a
	case updatesCase(cond, a, b) >= 0:
		args := slices.Clone(a.Args)
		args[updatesCase(cond, a, b)] = b
		return r.Op(ir.Select, cond, r.Op(a.Op, args...), b)
	case a.Type == ir.Bool && a.Op == ir.Not && a.Args[0] == b:
		return r.Op(ir.Xor, cond, b)
	case a.Type == ir.Bool && b.IsConst(0):
		return r.Op(ir.And, cond, a)
	case a.Type == ir.Bool && a.IsConst(1):
		return r.Op(ir.Or, cond, b)
	case a.Type == ir.Bool && (a.Op == ir.Const || b.Op == ir.Const):
		if a.Op == ir.Const {
			return r.Op(ir.And, r.Op(ir.Not, cond), b)
		}
		return r.Op(ir.Or, r.Op(ir.Not, cond), a)
	case a.Type.IsInt() && (isMagnitude(cond, 0, a, b) || isMagnitude(cond, 1, b, a)):
		return r.Op(ir.Max, a, b)
	case a.Type.IsInt() && cond.Op >= ir.Lt && cond.Op <= ir.LeU:
		lesser, greater := ir.Min, ir.Max
		if cond.Op >= ir.LtU {
			lesser, greater = ir.MinU, ir.MaxU
		}
		if cond.Args[0] == a && cond.Args[1] == b {
			return r.Op(lesser, a, b)
		}
		if cond.Args[0] == b && cond.Args[1] == a {
			return r.Op(greater, a, b)
		}
		return r.foldClamp(cond, a, b)
	case a.Type.IsFloat() && cond.Op == ir.Eq && cond.Args[1] == a && absorbs(a, b, cond.Args[0]):
		return b
	}
	return nil
}

// updatesCase returns the argument of a cheap update that is a chain of Selects on one number, and gives old where
// cond holds, or else -1. That is what "a[i] += v" leaves of each element of a short array.
func updatesCase(cond, update, old *ir.Node) int {
	isCase := func(test *ir.Node) bool {
		return test.Op == ir.Eq && test.Args[0] == cond.Args[0] && test.Args[0].Type.IsInt() && test.Args[1].Op == ir.Const
	}
	if cond.Op != ir.Eq || !isCase(cond) || combination(update.Op) == ir.Invalid {
		return -1
	}
	return slices.IndexFunc(update.Args, func(chain *ir.Node) bool {
		n := chain
		for n.Op == ir.Select && isCase(n.Args[0]) && n.Args[0].Args[1].Imm != cond.Args[1].Imm {
			n = n.Args[2]
		}
		return chain != old && (n == old || n.Op == ir.Select && n.Args[0] == cond && n.Args[1] == old)
	})
}

// absorbs reports whether c is an infinity, and n is the least or greatest of x and a constant, and so is c if x is.
func absorbs(c, n, x *ir.Node) bool {
	return c.Op == ir.Const && math.IsInf(ir.FloatValue(c.Type, c.Imm), 0) && (n.Op == ir.Min || n.Op == ir.Max) &&
		n.Args[0] == x && n.Args[1].Op == ir.Const && ir.Eval(n.Op, c.Type, c.Type, c.Imm, n.Args[1].Imm, 0) == c.Imm
}

// foldClamp finds the second step of a clamp that is written with if and else, even if its arms narrow the value.
func (r *Rewriter) foldClamp(cond, a, b *ir.Node) *ir.Node {
	side := slices.IndexFunc(cond.Args, func(n *ir.Node) bool { return n.Op == ir.Const })
	if side < 0 || cond.Op >= ir.LtU || a.Op != ir.Const && b.Op != ir.Const {
		return nil
	}
	limit, x, arms := cond.Args[side], cond.Args[1-side], []*ir.Node{a, b}
	taken := slices.IndexFunc(arms, func(n *ir.Node) bool { return n.Op == ir.Const })
	other := arms[1-taken]
	if other.Op == ir.Trunc {
		other = other.Args[0]
	}
	if other.Type != x.Type || arms[taken].Imm != ir.Canonical(a.Type, limit.Imm) {
		return nil
	}
	outer, inner := ir.Min, ir.Max
	if side != taken { // the limit is taken where x is below it
		outer, inner = inner, outer
	}
	if other != x && (other.Op != inner || other.Args[0] != x || other.Args[1].Op != ir.Const || r.Op(inner, limit, other.Args[1]) != limit) {
		return nil
	}
	return r.Convert(ir.Trunc, a.Type, r.Op(outer, other, limit))
}

// isMagnitude reports whether negated is -x, and cond orders x, on the given side, against zero.
func isMagnitude(cond *ir.Node, side int, negated, x *ir.Node) bool {
	return (cond.Op == ir.Lt || cond.Op == ir.Le) && cond.Args[side] == x && cond.Args[1-side].IsConst(0) && negated.Op == ir.Neg && negated.Args[0] == x
}

func (r *Rewriter) foldConversion(op ir.Op, t ir.Type, x *ir.Node) *ir.Node {
	extended := x.Op == ir.SignExt || x.Op == ir.ZeroExt
	switch {
	case op == ir.Trunc && (extended || x.Op == ir.Trunc):
		return r.Resize(x.Op, t, x.Args[0])
	case (op == ir.SignExt || op == ir.ZeroExt) && (x.Op == op || x.Op == ir.ZeroExt):
		return r.Convert(x.Op, t, x.Args[0])
	case (op == ir.FloatToInt || op == ir.FloatToUint) && x.Op == ir.RoundToZero:
		return r.Convert(op, t, x.Args[0])
	case op == ir.UintToFloat && r.Ranges.Of(x).Lo >= 0:
		return r.Convert(ir.IntToFloat, t, x)
	case op == ir.UintToFloat && x.Type < ir.I32: // whose range then shows
		return r.Convert(ir.IntToFloat, t, r.Convert(ir.ZeroExt, ir.I32, x))
	case op == ir.Bitcast && x.Op == op, op == ir.FloatToFloat && x.Op == op && t == ir.F32:
		return x.Args[0]
	}
	return nil
}

func (r *Rewriter) foldCompare(op ir.Op, a, b *ir.Node) *ir.Node {
	x, y := r.Ranges.Of(a), r.Ranges.Of(b)
	if a == b {
		x, y = Interval{}, Interval{}
	}
	if at := slices.Index(b.Args, a); op == ir.Eq && b.Op == ir.Min && at >= 0 {
		return r.Op(ir.Le, a, b.Args[1-at])
	}
	if a.Op == ir.Const || b.Op == ir.Const {
		if known := r.settled(op, a, b); known != nil {
			return known
		}
	}
	if op >= ir.LtU && (x.Lo < 0 || y.Lo < 0) {
		if op == ir.LeU && a.IsConst(0) || op == ir.LtU && b.IsConst(0) {
			return r.Bool(op == ir.LeU)
		}
		return nil
	}
	var always, never bool
	switch op {
	case ir.Lt, ir.LtU:
		always, never = x.Hi < y.Lo, x.Lo >= y.Hi
	case ir.Le, ir.LeU:
		always, never = x.Hi <= y.Lo, x.Lo > y.Hi
	default:
		if a.Op == ir.Rem && b.IsConst(0) && a.Args[1].Op == ir.Const && bits.OnesCount64(a.Args[1].Imm) == 1 {
			return r.Op(op, r.Op(ir.And, a.Args[0], r.Int(a.Type, a.Args[1].Int()-1)), b)
		}
		if a.Op == ir.Select && isChoiceOfConstants(a) && b.Op == ir.Const {
			return r.Op(ir.Select, a.Args[0], r.Op(op, a.Args[1], b), r.Op(op, a.Args[2], b))
		}
		always, never = a == b, x.Hi < y.Lo || y.Hi < x.Lo
		if op == ir.Ne {
			always, never = never, always
		}
	}
	if always || never {
		return r.Bool(always)
	}
	return nil
}

// isChoiceOfConstants reports whether n is a constant, or a short chain of Selects among some.
func isChoiceOfConstants(n *ir.Node) bool {
	const maxSelects = 8
	for range maxSelects {
		if n.Op != ir.Select || n.Args[1].Op != ir.Const && n.Args[2].Op != ir.Const {
			break
		}
		if other := n.Args[1]; other.Op == ir.Const {
			n = n.Args[2]
		} else {
			n = other
		}
	}
	return n.Op == ir.Const
}

// foldWithConstant simplifies the integer operation a op c.
func (r *Rewriter) foldWithConstant(op ir.Op, a *ir.Node, c int64) *ir.Node {
	t := a.Type
	inner := a.Op == op && a.Args[1].Op == ir.Const
	shiftsAllOut := ir.Unsigned(t, uint64(c)) >= uint64(t.Bits())
	switch {
	case c == 0 && (op == ir.Add || op == ir.Or || op == ir.Xor || op == ir.Shr || op == ir.ShrU),
		c == 1 && (op == ir.Mul || op == ir.Div || op == ir.DivU),
		c == -1 && op == ir.And:
		return a
	case c == 0 && (op == ir.Mul || op == ir.And), shiftsAllOut && (op == ir.Shl || op == ir.ShrU):
		return r.Int(t, 0)
	case op == ir.Shr && shiftsAllOut:
		return r.Op(ir.Shr, a, r.Int(t, int64(t.Bits()-1)))
	case op == ir.Shl:
		return r.Op(ir.Mul, a, r.Int(t, 1<<c))
	case op == ir.Sub:
		return r.Op(ir.Add, a, r.Int(t, -c))
	case op == ir.Mul && t == ir.I64 && a.Op == ir.Add && a.Args[1].Op == ir.Const: // so that neighbouring indexes share a base
		return r.Op(ir.Add, r.Op(ir.Mul, a.Args[0], r.Int(t, c)), r.Int(t, c*a.Args[1].Int()))
	case inner && (op == ir.Add || op == ir.Mul || op >= ir.Min && op <= ir.Xor):
		return r.Op(op, a.Args[0], r.Op(op, a.Args[1], r.Int(t, c)))
	case op == ir.Min, op == ir.Max:
		return r.clampFloat(op, a, c)
	}
	return nil
}

func (r *Rewriter) foldInt(op ir.Op, a, b *ir.Node) *ir.Node {
	x, y := r.Ranges.Of(a), r.Ranges.Of(b)
	switch op {
	case ir.Add, ir.Sub:
		return r.foldSum(op, a, b)
	case ir.Min, ir.Max:
		if a == b || x.Hi <= y.Lo || y.Hi <= x.Lo {
			if (x.Hi <= y.Lo) == (op == ir.Min) {
				return a
			}
			return b
		}
	case ir.MinU, ir.MaxU:
		if x.Lo >= 0 && y.Lo >= 0 {
			return r.Op(op-ir.MinU+ir.Min, a, b)
		}
	case ir.Shr:
		if x.Lo >= 0 {
			return r.Op(ir.ShrU, a, b)
		}
	case ir.Div, ir.Rem:
		if x.Lo >= 0 && y.Lo >= 0 {
			return r.Op(op+ir.DivU-ir.Div, a, b)
		}
	case ir.DivU:
		if b.Op == ir.Const && y.Lo > 0 {
			return r.divideMultiple(a, y.Lo)
		}
	case ir.ShrU:
		if b.Op == ir.Const && y.Within(Interval{0, 32}) {
			return r.divideMultiple(a, 1<<y.Lo)
		}
	case ir.And:
		if b.Op == ir.Const && x.Lo >= 0 && allOnesAbove(x.Hi)&^y.Lo == 0 {
			return a
		}
	}
	return nil
}

// divideMultiple returns (x*m + c) / d without a division if d divides m, and nothing is negative or wraps. Otherwise it returns nil.
func (r *Rewriter) divideMultiple(n *ir.Node, d int64) *ir.Node {
	product, c := ir.SplitOffset(n)
	if product.Op != ir.Mul || product.Args[1].Op != ir.Const {
		return nil
	}
	x, m := product.Args[0], product.Args[1].Int()
	if m <= 0 || m%d != 0 || c < 0 || !r.Ranges.Of(x).Within(Interval{0, (Whole(n.Type).Hi - c) / m}) {
		return nil
	}
	return r.Op(ir.Add, r.Op(ir.Mul, x, r.Int(n.Type, m/d)), r.Int(n.Type, c/d))
}

// foldSum moves constants to the outside of a sum, where they meet and cancel.
func (r *Rewriter) foldSum(op ir.Op, a, b *ir.Node) *ir.Node {
	x, i := ir.SplitOffset(a)
	y, j := ir.SplitOffset(b)
	switch {
	case op == ir.Sub && a == b:
		return r.Int(a.Type, 0)
	case op == ir.Sub && a.Op == ir.Add && a.Args[0] == b:
		return a.Args[1]
	case op == ir.Sub && a.Op == ir.Add && a.Args[1] == b:
		return a.Args[0]
	case i != 0 || j != 0:
		return r.Op(ir.Add, r.Op(op, x, y), r.Op(op, r.Int(a.Type, i), r.Int(a.Type, j)))
	case op == ir.Sub:
		return r.cancel(a, b)
	}
	return nil
}

// cancel returns a-b if little is left of it, as of the length of s[i*n : (i+1)*n].
func (r *Rewriter) cancel(a, b *ir.Node) *ir.Node {
	rest, offset := r.polys.Of(a).Sub(r.polys.Of(b)).Offset()
	switch {
	case len(rest) == 0:
		return r.Int(a.Type, offset)
	case len(rest) > 1 || len(rest[0].Factors) > 1 || rest[0].Factors[0].Type != a.Type || rest[0].Coefficient < 0 || b.Op == ir.Const:
		return nil
	}
	return r.Op(ir.Add, r.Op(ir.Mul, rest[0].Factors[0], r.Int(a.Type, rest[0].Coefficient)), r.Int(a.Type, offset))
}
