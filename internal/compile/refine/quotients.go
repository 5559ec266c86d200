package refine

import (
	"math"

	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/opt"
)

// multiplyForQuotients divides a short integer by a float constant, as in float32(pixel)/255, with two
// products of the reciprocal's parts. It first tries that on every such integer.
func (r *round) multiplyForQuotients() {
	r.rebuild(func(n *ir.Node, _ bool) bool {
		if n.Op != ir.Div || n.Args[0].Op != ir.IntToFloat || n.Args[1].Op != ir.Const {
			return true
		}
		x, t, divisor := n.Args[0], n.Type, ir.FloatValue(n.Type, n.Args[1].Imm)
		high := ir.FloatValue(t, ir.FloatBits(t, 1/divisor))
		parts := [2]*ir.Node{r.Float(t, high), r.Float(t, math.FMA(-high, divisor, 1)/divisor)}
		if dividends := r.ranges.Of(x.Args[0]); dividends.Bits() <= 16 && quotientsAgree(dividends, n.Args[1], parts) {
			r.same[n], r.changed = r.Op(ir.FMA, x, parts[0], r.Op(ir.Mul, x, parts[1])), true
		}
		return true
	})
}

func quotientsAgree(dividends opt.Interval, divisor *ir.Node, parts [2]*ir.Node) bool {
	t := divisor.Type
	for i := dividends.Lo; i <= dividends.Hi; i++ {
		x := ir.FloatBits(t, float64(i))
		quotient := ir.Eval(ir.Div, t, t, x, divisor.Imm, 0)
		if math.IsNaN(ir.FloatValue(t, quotient)) || ir.Eval(ir.FMA, t, t, x, parts[0].Imm, ir.Eval(ir.Mul, t, t, x, parts[1].Imm, 0)) != quotient {
			return false
		}
	}
	return true
}
