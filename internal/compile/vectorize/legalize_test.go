package vectorize

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/volley-hpc/volley/internal/compile/amd64"
	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/machine"
)

// samples returns values of type t: all the edges, and some at random.
func samples(t ir.Type, random *rand.Rand) (all []uint64) {
	for shift := range 66 {
		for _, step := range []float64{-1, -0.5, 0, 0.5, 1} {
			if v := math.Ldexp(1, shift) + step; t.IsFloat() {
				all = append(all, ir.FloatBits(t, v), ir.FloatBits(t, -v), ir.FloatBits(t, v)-1)
			} else if v := uint64(1)<<shift + uint64(int64(step)); step != 0.5 && step != -0.5 && shift < t.Bits() {
				all = append(all, ir.Canonical(t, v), ir.Canonical(t, -v))
			}
		}
		all = append(all, ir.Canonical(t, random.Uint64()>>random.IntN(64)))
	}
	if t.IsFloat() {
		all = append(all, ir.FloatBits(t, math.NaN()), ir.FloatBits(t, math.Inf(1)), ir.FloatBits(t, math.Inf(-1)))
	}
	return all
}

// checkLowering compares a function of two parameters before and after legalize,
// for scalars and for each vector target.
func checkLowering(t *testing.T, from ir.Type, xs, ys []uint64, build func(b *ir.Builder, x, y *ir.Node) *ir.Node) {
	t.Helper()
	var b ir.Builder
	f := &ir.Func{}
	f.Body = b.Body(func() { b.Exit(ir.Return, nil, build(&b, b.AddParam(f, from), b.AddParam(f, from))) })
	for _, c := range []struct {
		size   Gang
		target machine.Target
	}{{oneItem, amd64.AVX2}, {Gang{8, 1}, amd64.AVX2}, {Gang{16, 1}, amd64.AVX512}} {
		lowered := legalize(&ir.Kernel{}, f, c.size, c.target).Func
		var m ir.Machine
		for _, x := range xs {
			for _, y := range ys {
				want, _ := m.Run(f, x, y)
				if got, _ := m.Run(lowered, x, y); got[0] != want[0] {
					t.Fatalf("of %#x and %#x, got %#x, want %#x, from\n%v\nlowered to\n%v", x, y, got[0], want[0], f, lowered)
				}
			}
		}
	}
}

func TestIntegerLoweringKeepsEveryBit(t *testing.T) {
	random := rand.New(rand.NewPCG(8, 9))
	for typ := ir.I8; typ <= ir.I64; typ++ {
		values := samples(typ, random)
		for _, op := range []ir.Op{ir.Mul, ir.Div, ir.DivU, ir.Rem, ir.RemU, ir.MulHi, ir.MulHiU, ir.Shl, ir.Shr, ir.ShrU} {
			random.Shuffle(len(values), func(i, j int) { values[i], values[j] = values[j], values[i] })
			some := append([]uint64{0, 3, 7, 10, 127, math.MaxUint64, ir.Canonical(typ, 1<<(typ.Bits()-1))}, values[:20]...)
			checkLowering(t, typ, values, some, func(b *ir.Builder, x, y *ir.Node) *ir.Node { return b.Op(op, x, y) })
			for _, c := range some {
				for _, mask := range []int64{-1, 0xfff} { // a known range allows a shorter reciprocal
					checkLowering(t, typ, values, []uint64{0}, func(b *ir.Builder, x, _ *ir.Node) *ir.Node {
						return b.Op(op, b.Op(ir.And, x, b.Int(typ, mask)), b.Const(typ, c))
					})
				}
			}
		}
	}
}

func TestConversionLoweringKeepsEveryBit(t *testing.T) {
	random := rand.New(rand.NewPCG(10, 11))
	for integer := ir.I8; integer <= ir.I64; integer++ {
		for float := ir.F32; float <= ir.F64; float++ {
			for op := ir.IntToFloat; op <= ir.FloatToUint; op++ {
				from, to := integer, float
				if op >= ir.FloatToInt {
					from, to = to, from
				}
				checkLowering(t, from, samples(from, random), []uint64{0}, func(b *ir.Builder, x, _ *ir.Node) *ir.Node { return b.Convert(op, to, x) })
			}
		}
	}
}
