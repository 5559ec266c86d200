package vectorize

import (
	"math"

	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/machine"
	"github.com/volley-hpc/volley/internal/compile/opt"
)

// Vectors divide slowly, so a body that waits for the divider multiplies by the reciprocals of divisors that stay the same.
// With z = 1/y and q = x*z, each rounded, q - (q*y - x)*z in two fused steps is the rounded x/y, if nothing overflows or
// underflows (Brisebarre, Muller and Raina, 2004). A gang in which something might does divide.

const (
	// Cycles for a register's division, for its square root, for the steps that replace a division, and for any other step.
	divisionCycles, rootCycles, reciprocalCycles, stepCycles = 6, 9, 2.5, 0.45
	// A body waits for the divider if that takes so many cycles, and all else at most this share of them.
	fewestDividerCycles, othersShare = 12, 0.75
)

// multiplyByReciprocals returns f with those divisions replaced. Narrower registers have too little to gain.
func multiplyByReciprocals(k *ir.Kernel, f *ir.Func, size Gang, target machine.Target) *ir.Func {
	const widestBytes = 64
	if target.VectorBytes() < widestBytes || !ir.Contains(f.Body, isFloatDivision) {
		return f
	}
	chosen := map[*ir.Node]bool{}
	if spreadOut(k, f, size).chooseDivisions(nil, f.Body, chosen); len(chosen) == 0 {
		return f
	}
	r := opt.NewRewriter()
	r.Replace = func(n *ir.Node) *ir.Node {
		if chosen[n] {
			return quotientByReciprocal(r, r.Copy(n.Args[0]), r.Copy(n.Args[1]))
		}
		return nil
	}
	return r.Rewrite(f)
}

func isFloatDivision(n *ir.Node) bool { return n.Op == ir.Div && n.Type.IsFloat() }

// chooseDivisions takes some from the body of a function or a loop, for as long as it waits for the divider.
func (l *layout) chooseDivisions(loop *ir.Node, body []*ir.Node, chosen map[*ir.Node]bool) {
	isSteady := func(by *ir.Node) bool { return l.inputs.Of(by)&^(ir.FromY|ir.FromZ) == 0 }
	if loop != nil {
		inside := ir.RegionOf(loop)
		isSteady = func(by *ir.Node) bool { return !inside.Defines(by) }
	}
	var dividing, others float64
	var steady []*ir.Node
	words := func(n *ir.Node) float64 { return float64(max(n.Type.Size()/4, 1)) }
	var visit func(body []*ir.Node)
	visit = func(body []*ir.Node) {
		for _, n := range body {
			switch {
			case n.Op == ir.Loop:
				l.chooseDivisions(n, n.Body, chosen)
				others = math.Inf(1)
				continue
			case !l.spread(n).varying:
			case n.Op == ir.Sqrt:
				dividing += float64(rootCycles * words(n))
			case !isFloatDivision(n):
				others += float64(stepCycles * words(n))
			default:
				if dividing += float64(divisionCycles * words(n)); isSteady(n.Args[1]) {
					steady = append(steady, n)
				}
			}
			if !n.Rare {
				visit(n.Body)
			}
			visit(n.Else)
		}
	}
	visit(body)
	for _, n := range steady {
		if others += float64(reciprocalCycles * words(n)); dividing >= fewestDividerCycles && others <= float64(othersShare*dividing) {
			chosen[n], dividing = true, dividing-float64(divisionCycles*words(n))
		}
	}
}

// quotientByReciprocal keeps divisors and quotients so far from the least float that no step loses bits. An overflow
// ends in a NaN, as does a divisor that is out of range. A zero has the right sign only if the divisor is positive.
func quotientByReciprocal(r *opt.Rewriter, x, y *ir.Node) *ir.Node {
	const leastDivisor, greatestDivisor, leastQuotient = 0x1p-28, 0x1p60, 0x1p-70
	float := func(v float64) *ir.Node { return r.Float(x.Type, v) }
	inRange := r.Op(ir.And, r.Op(ir.Le, float(leastDivisor), r.Op(ir.Abs, y)), r.Op(ir.Le, r.Op(ir.Abs, y), float(greatestDivisor)))
	z := r.Op(ir.Select, inRange, r.Op(ir.Div, float(1), y), float(math.NaN()))
	zero := r.Op(ir.Select, r.Op(ir.Lt, float(0), z), float(0), float(math.NaN()))
	first := r.Op(ir.Mul, x, z)
	q := r.Op(ir.FMA, r.Op(ir.Neg, r.Op(ir.FMA, first, y, r.Op(ir.Neg, x))), z, first)
	return usually(r, q, r.Op(ir.And, r.Op(ir.Not, r.Op(ir.Le, float(leastQuotient), r.Op(ir.Abs, q))), r.Op(ir.Ne, x, zero)), ir.Div, x, y)
}

// usually returns a value, unless a rare condition holds, and then the result of an operation.
func usually(r *opt.Rewriter, v, unless *ir.Node, op ir.Op, args ...*ir.Node) *ir.Node {
	doubt := r.Construct(ir.If, unless)
	doubt.Body = r.Body(func() { r.Exit(ir.Break, doubt, r.Builder.Op(op, args...)) })
	doubt.Else, doubt.Rare = r.Body(func() { r.Exit(ir.Break, doubt, v) }), true
	return r.AddResult(doubt, v.Type)
}
