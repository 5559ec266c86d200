package poly

import (
	"math/rand/v2"
	"testing"

	"github.com/volley-hpc/volley/internal/compile/ir"
)

func TestPolynomialsEqualTheirValues(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 500 {
		var b ir.Builder
		values := map[*ir.Node]int64{}
		var nodes []*ir.Node
		for i := range uint64(3) {
			arg, constant := b.Leaf(ir.Arg, ir.I64, i), b.Int(ir.I64, random.Int64N(2000)-1000)
			nodes, values[arg], values[constant] = append(nodes, arg, constant), random.Int64(), constant.Int()
		}
		reader := Reader{}
		for range 12 {
			x, y := nodes[random.IntN(len(nodes))], nodes[random.IntN(len(nodes))]
			n := b.Op([]ir.Op{ir.Add, ir.Sub, ir.Mul, ir.Xor}[random.IntN(4)], x, y)
			nodes, values[n] = append(nodes, n), int64(ir.Eval(n.Op, ir.I64, ir.I64, uint64(values[x]), uint64(values[y]), 0))

			slope, rest := reader.Of(n).Split(nodes[0])
			var got int64
			for _, term := range slope.Mul(Atom(nodes[0])).Add(rest) {
				for _, atom := range term.Factors {
					term.Coefficient *= values[atom]
				}
				got += term.Coefficient
			}
			if got != values[n] || !reader.Of(n).Small() {
				t.Fatalf("%v is %d, want %d", reader.Of(n), got, values[n])
			}
		}
	}
}

func TestEqualSumsHaveOneForm(t *testing.T) {
	var b ir.Builder
	x, y, w, one := b.Leaf(ir.Item, ir.I64, 0), b.Leaf(ir.Item, ir.I64, 1), b.Leaf(ir.Arg, ir.I64, 0), b.Int(ir.I64, 1)
	here, reader := b.Op(ir.Add, b.Op(ir.Mul, w, y), x), Reader{}
	above := reader.Of(b.Op(ir.Add, x, b.Op(ir.Mul, b.Op(ir.Sub, y, one), w)))
	if above.Key() != reader.Of(b.Op(ir.Sub, here, w)).Key() || above.Key() == reader.Of(here).Key() {
		t.Errorf("x + (y-1)*w is %v", above)
	}
}
