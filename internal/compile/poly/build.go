package poly

import "github.com/volley-hpc/volley/internal/compile/ir"

// A Builder appends nodes.
type Builder interface {
	Int(t ir.Type, v int64) *ir.Node
	Op(op ir.Op, args ...*ir.Node) *ir.Node
	Convert(op ir.Op, t ir.Type, x *ir.Node) *ir.Node
}

// Build appends p as an I64, given the value of each atom.
func (p Poly) Build(b Builder, value func(atom *ir.Node) *ir.Node) *ir.Node {
	sum := b.Int(ir.I64, 0)
	for _, t := range p {
		product := b.Int(ir.I64, 1)
		for _, atom := range t.Factors {
			factor := value(atom)
			if factor.Type != ir.I64 {
				factor = b.Convert(ir.SignExt, ir.I64, factor)
			}
			product = b.Op(ir.Mul, product, factor)
		}
		if t.Coefficient == -1 {
			sum = b.Op(ir.Sub, sum, product)
		} else {
			sum = b.Op(ir.Add, sum, b.Op(ir.Mul, product, b.Int(ir.I64, t.Coefficient)))
		}
	}
	return sum
}
