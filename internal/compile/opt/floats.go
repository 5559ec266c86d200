package opt

import (
	"math"
	"slices"

	"github.com/volley-hpc/volley/internal/compile/ir"
)

// foldWidened does in 32 bits what a kernel does to widened float32s, where that gives the same number.
func (r *Rewriter) foldWidened(op ir.Op, t ir.Type, args []*ir.Node) *ir.Node {
	rounds := op == ir.FloatToFloat && t == ir.F32
	if rounds { // a float64 has so many more bits that rounding twice does no harm
		op, args = args[0].Op, args[0].Args
	}
	switch op {
	case ir.Add, ir.Sub, ir.Mul, ir.Div, ir.Sqrt:
		if !rounds {
			return nil
		}
	case ir.Abs, ir.Neg, ir.Floor, ir.Ceil, ir.RoundToZero, ir.RoundToEven, ir.Min, ir.Max, ir.Select, ir.Eq, ir.Ne, ir.Lt, ir.Le, ir.FloatToInt, ir.FloatToUint:
	default:
		return nil
	}
	if ir.Last(args).Type != ir.F64 || !slices.ContainsFunc(args, func(n *ir.Node) bool { return n.Op == ir.FloatToFloat }) {
		return nil
	}
	singles := slices.Clone(args)
	for i, arg := range args {
		switch v := ir.FloatValue(ir.F64, arg.Imm); {
		case arg.Type == ir.Bool:
		case arg.Op == ir.FloatToFloat:
			singles[i] = arg.Args[0]
		case arg.Op == ir.Const && float64(float32(v)) == v:
			singles[i] = r.Float(ir.F32, v)
		default:
			return nil
		}
	}
	if !t.IsFloat() {
		return r.Make(op, t, singles...)
	}
	return r.Convert(ir.FloatToFloat, t, r.Op(op, singles...))
}

// foldUnitFactor turns an FMA by 1 or -1, as a table of directions gives, into a sum, which is ready sooner.
func (r *Rewriter) foldUnitFactor(args []*ir.Node) *ir.Node {
	for i, factor := range args[:2] {
		if v := ir.FloatValue(factor.Type, factor.Imm); factor.Op == ir.Const && math.Abs(v) == 1 {
			return r.Op(map[float64]ir.Op{1: ir.Add, -1: ir.Sub}[v], args[2], args[1-i])
		}
	}
	return nil
}

// clampFloat moves a clamp of a converted float to before the conversion, which then cannot overflow. The operation is Min or Max with c.
func (r *Rewriter) clampFloat(op ir.Op, inner *ir.Node, c int64) *ir.Node {
	if inner.Op != ir.Min+ir.Max-op || inner.Args[0].Op != ir.FloatToInt || inner.Args[1].Op != ir.Const {
		return nil
	}
	const exactly = 1 << 24
	x, limits := inner.Args[0].Args[0], Interval{inner.Args[1].Int(), c}
	if op == ir.Max {
		limits = Interval{limits.Hi, limits.Lo}
	}
	if limits.Lo > 0 || limits.Hi < 0 || !limits.Within(Interval{-exactly, exactly}) { // a NaN must still give 0
		return nil
	}
	least, greatest := r.Float(x.Type, float64(limits.Lo)), r.Float(x.Type, float64(limits.Hi))
	x = r.Op(ir.Select, r.Op(ir.Lt, x, least), least, x)
	return r.Convert(ir.FloatToInt, inner.Type, r.Op(ir.Select, r.Op(ir.Lt, greatest, x), greatest, x))
}

// FloatBounds hold a float, unless it is a NaN.
type FloatBounds struct{ Lo, Hi float64 }

var anyFloat = FloatBounds{math.Inf(-1), math.Inf(1)}

// BoundsOf finds the clamps and the integers in a float's last few steps, and follows them through its arithmetic.
func (r Ranges) BoundsOf(n *ir.Node) FloatBounds {
	const maxDepth = 8
	return r.boundsGiven(n, nil, anyFloat, maxDepth)
}

// boundsGiven bounds n where x is known to have the given bounds.
func (r Ranges) boundsGiven(n, x *ir.Node, given FloatBounds, depth int) FloatBounds {
	of := func(i int) FloatBounds { return r.boundsGiven(n.Args[i], x, given, depth-1) }
	switch v := ir.FloatValue(n.Type, n.Imm); {
	case n == x:
		return given
	case n.Op == ir.Const && !math.IsNaN(v):
		return FloatBounds{v, v}
	case depth == 0:
		return anyFloat
	}
	switch n.Op {
	case ir.Min:
		a, b := of(0), of(1)
		return FloatBounds{min(a.Lo, b.Lo), min(a.Hi, b.Hi)}
	case ir.Max:
		a, b := of(0), of(1)
		return FloatBounds{max(a.Lo, b.Lo), max(a.Hi, b.Hi)}
	case ir.Floor, ir.Ceil, ir.RoundToZero, ir.RoundToEven:
		a := of(0)
		return FloatBounds{math.Floor(a.Lo), math.Ceil(a.Hi)}
	case ir.FloatToFloat:
		return of(0).rounded()
	case ir.IntToFloat:
		return FloatBounds{float64(r.Of(n.Args[0]).Lo), float64(r.Of(n.Args[0]).Hi)}.rounded()
	case ir.Abs:
		a := of(0)
		return FloatBounds{max(a.Lo, -a.Hi, 0), max(-a.Lo, a.Hi)}
	case ir.Sqrt:
		a := of(0)
		return FloatBounds{math.Sqrt(max(a.Lo, 0)), math.Sqrt(max(a.Hi, 0))}.rounded()
	case ir.Bitcast:
		if size, ok := signedConstant(n); ok {
			return FloatBounds{-size, size}
		}
	case ir.Neg:
		return of(0).times(FloatBounds{-1, -1}).rounded()
	case ir.Sub:
		return of(0).plus(of(1).times(FloatBounds{-1, -1})).rounded()
	case ir.Div:
		if by := of(1); by.Lo > 0 {
			return of(0).times(FloatBounds{1 / by.Hi, 1 / by.Lo}.rounded()).rounded()
		}
	case ir.Mul:
		return of(0).times(of(1)).rounded()
	case ir.Add:
		return of(0).plus(of(1)).rounded()
	case ir.FMA:
		return of(0).times(of(1)).rounded().plus(of(2)).rounded()
	case ir.Select:
		return r.selectBounds(n, x, given, depth-1)
	}
	return anyFloat
}

// signedConstant returns the magnitude of a Bitcast that gives a constant some other number's sign, as rounding does to a half.
func signedConstant(n *ir.Node) (size float64, ok bool) {
	bits := n.Args[0]
	if bits.Op != ir.Xor && bits.Op != ir.Or || bits.Args[1].Op != ir.Const {
		return 0, false
	}
	sign := bits.Args[0]
	size = math.Abs(ir.FloatValue(n.Type, bits.Args[1].Imm))
	return size, sign.Op == ir.And && sign.Args[1].Op == ir.Const && sign.Args[1].Int() == Whole(sign.Type).Lo && !math.IsNaN(size)
}

// selectBounds bounds each arm by what a comparison with a constant says of it.
func (r Ranges) selectBounds(n, x *ir.Node, given FloatBounds, depth int) FloatBounds {
	cond, arms := n.Args[0], [2]FloatBounds{given, given}
	side := slices.IndexFunc(cond.Args, func(n *ir.Node) bool { return n.Op == ir.Const && n.Type.IsFloat() })
	if (cond.Op == ir.Lt || cond.Op == ir.Le) && side >= 0 && r.BoundsOf(cond.Args[side]) != anyFloat {
		if tested := cond.Args[1-side]; tested != x {
			given = r.boundsGiven(tested, x, given, depth)
			x, arms = tested, [2]FloatBounds{given, given}
		}
		limit := r.BoundsOf(cond.Args[side]).Lo
		arms[side].Lo, arms[1-side].Hi = max(arms[side].Lo, limit), min(arms[1-side].Hi, limit)
	}
	a, b := r.boundsGiven(n.Args[1], x, arms[0], depth), r.boundsGiven(n.Args[2], x, arms[1], depth)
	return FloatBounds{min(a.Lo, b.Lo), max(a.Hi, b.Hi)}
}

func (b FloatBounds) plus(c FloatBounds) FloatBounds { return FloatBounds{b.Lo + c.Lo, b.Hi + c.Hi} }

func (b FloatBounds) times(c FloatBounds) FloatBounds {
	return FloatBounds{min(b.Lo*c.Lo, b.Lo*c.Hi, b.Hi*c.Lo, b.Hi*c.Hi), max(b.Lo*c.Lo, b.Lo*c.Hi, b.Hi*c.Lo, b.Hi*c.Hi)}
}

// rounded leaves room for rounding to either type.
func (b FloatBounds) rounded() FloatBounds {
	if !(-math.MaxFloat32 < b.Lo && b.Lo <= b.Hi && b.Hi < math.MaxFloat32) { // a NaN too
		return anyFloat
	}
	return FloatBounds{float64(math.Nextafter32(float32(b.Lo), -math.MaxFloat32)), float64(math.Nextafter32(float32(b.Hi), math.MaxFloat32))}
}

// Integers returns the interval of the float's integer part, and 0 for a NaN, if that fits an I32 with room to spare.
func (b FloatBounds) Integers() (_ Interval, ok bool) {
	if b.Lo > b.Hi || b.Lo <= math.MinInt32 || b.Hi >= math.MaxInt32 {
		return Interval{}, false
	}
	return Interval{min(int64(b.Lo), 0), max(int64(b.Hi), 0)}, true
}
