package ir

import (
	"math"
	"math/big"
	"math/rand/v2"
	"strings"
	"testing"
)

func TestEvalAtTheEdges(t *testing.T) {
	f32, f64 := func(v float64) uint64 { return FloatBits(F32, v) }, math.Float64bits
	signed := func(v int64) uint64 { return uint64(v) }
	for _, c := range []struct {
		op         Op
		to, from   Type
		a, b, want uint64
	}{
		{Div, I8, I8, signed(-128), signed(-1), signed(-128)},
		{Div, I64, I64, 7, 0, 0},
		{Rem, I32, I32, signed(-7), 0, signed(-7)},
		{DivU, I16, I16, signed(-2), 2, 32767},
		{MulHi, I64, I64, signed(-1), 2, signed(-1)},
		{MulHiU, I32, I32, signed(-1), signed(-1), signed(-2)},
		{Shl, I8, I8, 1, 7, signed(-128)},
		{Shl, I32, I32, 1, 32, 0},
		{Shr, I8, I8, signed(-4), signed(-1), signed(-1)},
		{ShrU, I8, I8, signed(-4), 1, 126},
		{LtU, Bool, I8, 1, signed(-1), 1},
		{Min, F32, F32, f32(0), 1 << 31, 1 << 31},
		{Ne, Bool, F64, f64(math.NaN()), f64(math.NaN()), 1},
		{FloatToInt, I8, F32, f32(300), 0, 127},
		{FloatToInt, I64, F64, f64(math.Inf(-1)), 0, 1 << 63},
		{FloatToInt, I32, F64, f64(math.NaN()), 0, 0},
		{FloatToUint, I16, F32, f32(-1), 0, 0},
		{FloatToUint, I64, F64, f64(1 << 64), 0, math.MaxUint64},
		{UintToFloat, F32, I8, signed(-1), 0, f32(255)},
		{IntToFloat, F32, I64, 1<<60 + 1<<36 + 1, 0, f32(1<<60 + 1<<37)},
	} {
		if got := Eval(c.op, c.to, c.from, c.a, c.b, 0); got != c.want {
			t.Errorf("%v of %v %#x, %#x = %#x, want %#x", c.op, c.from, c.a, c.b, got, c.want)
		}
	}
}

func TestFloat32FMARoundsOnce(t *testing.T) {
	random, roundedTwice := rand.New(rand.NewPCG(1, 2)), 0
	for range 20000 {
		// The product of these lies at or near a tie, which a tiny addend then breaks.
		a, b := float64(1<<12+random.IntN(1<<12)), float64(1<<12+random.IntN(1<<12))
		c := math.Ldexp(float64(random.IntN(3)-1), -40)
		want, _ := new(big.Float).SetPrec(200).Add(big.NewFloat(a*b), big.NewFloat(c)).Float32()
		if got := Eval(FMA, F32, F32, FloatBits(F32, a), FloatBits(F32, b), FloatBits(F32, c)); got != uint64(math.Float32bits(want)) {
			t.Fatalf("%v*%v + %v = %v, want %v", a, b, c, FloatValue(F32, got), want)
		}
		if float32(math.FMA(a, b, c)) != want {
			roundedTwice++
		}
	}
	if roundedTwice == 0 {
		t.Error("no case told one rounding from two")
	}
}

// prefixSum returns a kernel that stores the sum of x[:X] in x[0], and its loop.
func prefixSum() (*Kernel, *Node) {
	var b Builder
	var loop *Node
	k := &Kernel{
		Name: "sum", Func: &Func{}, Buffers: []Buffer{{Name: "x", ElemSize: 1}},
		Sites: []Site{{Format: "index %d", Operands: 1}},
	}
	k.Func.Body = b.Body(func() {
		loop = b.Construct(Loop, b.Int(I64, 0), b.Int(I8, 0))
		i, sum, total := loop.Params[0], loop.Params[1], b.AddResult(loop, I8)
		loop.Body = b.Body(func() {
			test := b.Construct(If, b.Op(Lt, i, b.Leaf(Item, I64, 0)))
			test.Body = b.Body(func() { b.Exit(Break, test) })
			test.Else = b.Body(func() { b.Exit(Break, loop, sum) })
			b.Check(0, b.Op(LtU, i, b.Leaf(Len, I64, 0)), i)
			next := b.Op(Add, sum, b.Load(I8, 0, i))
			b.Exit(Continue, loop, b.Op(Add, i, b.Int(I64, 1)), next)
		})
		b.Store(0, b.Int(I64, 0), total)
		b.Exit(Return, nil)
	})
	return k, loop
}

func TestPrint(t *testing.T) {
	const want = `func() {
  v0 i8 = loop L0 (v1 i64, v2 i8) 0 0 {
    v3 bool = lt v1 item.X
    if L1 v3 {
      break L1
    } else {
      break L0 v2
    }
    v4 bool = ltu v1 len0
    check site0 v4 v1
    v5 i8 = load buf0 v1
    v6 i8 = add v2 v5
    v7 i64 = add v1 1
    continue L0 v7 v6
  }
  store buf0 0 v0
  return
}
`
	if k, _ := prefixSum(); k.Func.String() != want {
		t.Errorf("got\n%v", k.Func)
	}
}

func TestMachineRunsAndFaults(t *testing.T) {
	k, _ := prefixSum()
	m := Machine{Buffers: []Memory{{Bytes: []byte{200, 100, 1}, Len: 3, Cap: 3}}, Item: [3]int64{3}}
	if _, fault := m.Run(k.Func); fault != nil || m.Buffers[0].Bytes[0] != 45 {
		t.Errorf("got %v and fault %v, want 45", m.Buffers[0].Bytes[0], fault)
	}
	m.Item[0] = 5
	if _, fault := m.Run(k.Func); fault == nil || *fault != (Fault{Operands: [2]int64{3}}) {
		t.Errorf("got fault %v, want one at index 3", fault)
	}
}

func TestCounters(t *testing.T) {
	_, loop := prefixSum()
	if c := Counters(loop); len(c) != 1 || c[0].Param != loop.Params[0] || c[0].Step != 1 || c[0].Limit.Op != Item || c[0].Inclusive {
		t.Errorf("got %+v", c)
	}
}

func TestVerifyFindsEachKindOfDamage(t *testing.T) {
	if k, _ := prefixSum(); k.Verify() != nil {
		t.Fatal(k.Verify())
	}
	for want, damage := range map[string]func(k *Kernel, loop *Node){
		"out of scope":    func(k *Kernel, loop *Node) { k.Func.Body[1].Args[1] = loop.Params[1] },
		"only terminator": func(_ *Kernel, loop *Node) { loop.Body = loop.Body[:len(loop.Body)-1] },
		"wrong arguments": func(_ *Kernel, loop *Node) { Last(loop.Body).Args[1] = loop.Params[0] },
		"used twice":      func(_ *Kernel, loop *Node) { loop.Body[0].ID = loop.ID },
		"wrong owner":     func(_ *Kernel, loop *Node) { loop.Results[0].Imm++ },
	} {
		k, loop := prefixSum()
		if damage(k, loop); k.Verify() == nil || !strings.Contains(k.Verify().Error(), want) {
			t.Errorf("got %v, want %q", k.Verify(), want)
		}
	}
}
