package access

import (
	"go/format"
	"math/rand/v2"
	"testing"

	"github.com/volley-hpc/volley/driver/footprint"
	"github.com/volley-hpc/volley/internal/compile/ir"
)

func TestLiteral(t *testing.T) {
	got, err := format.Source([]byte("var f = " + Literal(Footprint(kernel(t, "guarded")))))
	if err != nil {
		t.Fatal(err)
	}
	const want = `var f = footprint.Footprint{
	Exprs: []footprint.Expr{
		0: {Op: footprint.Unknown}, 1: {Op: footprint.Lt, A: 2, B: 3}, 2: {Op: footprint.Item},
		3: {Op: footprint.Scalar},
	},
	Accesses: []footprint.Access{
		{Buffer: 0, Kind: footprint.Read, Index: 2, Guard: 1, Stride: 4, Size: 4},
		{Buffer: 1, Kind: footprint.Write, Index: 2, Guard: 1, Stride: 4, Size: 4, Certain: true},
	},
	Lines:     []string{"kernels.go:135", "kernels.go:135"},
	ElemSizes: []int{4, 4},
}`
	if string(got) != want {
		t.Errorf("got\n%s", got)
	}
}

func TestNeighbouringAccessesShareARecord(t *testing.T) {
	for name, want := range map[string]int{"pixels": 2, "fields": 5, "interior": 4} {
		if f := Footprint(kernel(t, name)); len(f.Accesses) != want {
			t.Errorf("%s has %d accesses, want %d\n%s", name, len(f.Accesses), want, Literal(f))
		}
	}
}

// stores returns a kernel that makes count checked stores, each to what index returns.
func stores(count int, index func(b *ir.Builder, x *ir.Node, i int64) *ir.Node) *ir.Kernel {
	var b ir.Builder
	body := b.Body(func() {
		for i := range int64(count) {
			at := index(&b, b.Leaf(ir.Item, ir.I64, 0), i)
			b.Check(0, b.Op(ir.LtU, at, b.Leaf(ir.Len, ir.I64, 0)))
			b.Store(0, at, b.Int(ir.I32, 1))
		}
		b.Exit(ir.Return, nil)
	})
	return &ir.Kernel{Buffers: []ir.Buffer{{ElemSize: 4}}, Sites: []ir.Site{{}}, Func: &ir.Func{Body: body}}
}

func TestLargeKernelsHaveSmallSoundFootprints(t *testing.T) {
	for name, k := range map[string]*ir.Kernel{
		"an unrolled loop": stores(600, func(b *ir.Builder, x *ir.Node, i int64) *ir.Node {
			return b.Op(ir.Add, x, b.Int(ir.I64, i))
		}),
		"many strides": stores(600, func(b *ir.Builder, x *ir.Node, i int64) *ir.Node {
			return b.Op(ir.Mul, x, b.Int(ir.I64, i))
		}),
		"a value that is used twice at each of many levels": stores(1, func(b *ir.Builder, x *ir.Node, _ int64) *ir.Node {
			for range 2000 {
				x = b.Op(ir.Max, x, b.Op(ir.Not, x))
			}
			return x
		}),
	} {
		f := Footprint(k)
		if len(f.Accesses) != 1 || len(f.Exprs) > maxTreeSize {
			t.Errorf("%s: %d accesses and %d expressions", name, len(f.Accesses), len(f.Exprs))
		}
		l := &footprint.Launch{Size: [3]int{3, 1, 1}, Buffers: []footprint.Buffer{{Address: 4096, Len: 300, Cap: 400, ElemSize: 4}}}
		if what := missed(f, l, interpret(k, l, rand.New(rand.NewPCG(1, 1)))); what != "" {
			t.Errorf("%s: missed %s", name, what)
		}
		if _, found := f.Touches(l, 4096+4*300, 4096+4*400); found {
			t.Errorf("%s: reaches past the length", name)
		}
	}
}
