package opt

import (
	"math/rand/v2"
	"testing"

	"github.com/volley-hpc/volley/internal/compile/ir"
)

// edgy returns a number that is often at an edge of some type.
func edgy(random *rand.Rand) uint64 {
	if random.IntN(4) == 0 {
		return random.Uint64() >> random.IntN(64)
	}
	v := uint64(1)<<[]int{0, 1, 3, 7, 8, 15, 16, 31, 32, 63}[random.IntN(10)] + uint64(random.IntN(3)) - 1
	return v * uint64(1-2*random.IntN(2))
}

// randomArithmetic returns a function of four scalars that returns all it computes.
func randomArithmetic(random *rand.Rand) *ir.Func {
	var b ir.Builder
	return &ir.Func{Body: b.Body(func() {
		var values []*ir.Node
		for t := ir.I8; t <= ir.I64; t++ {
			values = append(values, b.Leaf(ir.Arg, t, uint64(t-ir.I8)))
		}
		pick := func(t ir.Type) *ir.Node {
			switch n := values[len(values)-1-random.IntN(min(len(values), 5))]; {
			case random.IntN(3) == 0:
				return b.Const(t, edgy(random))
			case n.Type > t:
				return b.Convert(ir.Trunc, t, n)
			case n.Type < t:
				return b.Convert(ir.SignExt+ir.Op(random.IntN(2)), t, n)
			default:
				return n
			}
		}
		for range 10 {
			t := ir.I8 + ir.Type(random.IntN(4))
			x, y := pick(t), pick(t)
			switch random.IntN(6) {
			case 0:
				cond := b.Op(ir.Eq+ir.Op(random.IntN(6)), x, y)
				if random.IntN(2) == 0 {
					cond, x = b.Op(ir.Not, cond), pick(t)
				}
				values = append(values, b.Op(ir.Select, cond, y, x))
			case 1:
				values = append(values, b.Op(ir.Not+ir.Op(random.IntN(2)), x))
			default:
				values = append(values, b.Op(ir.Add+ir.Op(random.IntN(int(ir.ShrU-ir.Add)+1)), x, y))
			}
		}
		b.Exit(ir.Return, nil, values...)
	})}
}

func TestFoldingAndRangesAgreeWithTheInterpreter(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for range 4000 {
		f := randomArithmetic(random)
		simple, ranges := Simplify(f), RangesOf(f)
		for range 8 {
			var m ir.Machine
			for t := ir.I8; t <= ir.I64; t++ {
				m.Scalars = append(m.Scalars, ir.Canonical(t, edgy(random)))
			}
			want, _ := m.Run(f)
			got, _ := m.Run(simple)
			for i, n := range f.Returned() {
				if v := int64(want[i]); got[i] != want[i] || !(Interval{v, v}).Within(ranges.Of(n)) {
					t.Fatalf("with %d, result %d is %d, want %d within %v, in\n%v\nsimplified to\n%v", m.Scalars, i, int64(got[i]), v, ranges.Of(n), f, simple)
				}
			}
		}
	}
}
