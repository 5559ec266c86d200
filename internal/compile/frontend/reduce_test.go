package frontend_test

import (
	"math"
	"slices"
	"testing"

	"github.com/volley-hpc/volley/internal/compile/ir"
)

// fold runs the items of a 3 by 2 by 2 range that starts at (5, -1, 7), and
// combines their results, with the identity on either side of each.
func fold(t *testing.T, k *ir.Kernel, backwards bool) []uint64 {
	t.Helper()
	machine := ir.Machine{Size: [3]int64{3, 2, 2}, Origin: [3]int64{5, -1, 7}}
	var identity []uint64
	for _, field := range k.Reduction.Fields {
		identity = append(identity, field.Identity)
	}
	run := func(f *ir.Func, totals ...[]uint64) []uint64 {
		results, fault := machine.Run(f, slices.Concat(totals...)...)
		if fault != nil {
			t.Fatal(fault)
		}
		return results
	}
	combine, total := k.Reduction.Combine, identity
	for rank := range int64(12) {
		if backwards {
			rank = 11 - rank
		}
		machine.Item = [3]int64{5 + rank%3, -1 + rank/3%2, 7 + rank/6}
		total = run(combine, run(combine, total, identity), run(combine, identity, run(k.Func)))
	}
	return total
}

func TestReductions(t *testing.T) {
	const helpers = `import "math"
		type mixed struct { n int8; f [2]float32 }
		type span struct { low, high int16; wide bool }
		func join(a, b span) span {
			if a.high == 0 || b.high == 0 { panic("an identity reached the user's function") }
			return span{min(a.low, b.low), max(a.high, b.high), a.wide || b.wide}
		}
		func product[T ~int64](a, b T) T { return a * b }
		func rank(it volley.Item) int { return it.X - 5 + 3*(it.Y+1) + 6*(it.Z-7) }
		func nanAt(it volley.Item, ranks ...int) float64 {
			for _, r := range ranks { if r == rank(it) { return math.NaN() } }
			return float64(rank(it))
		}
	`
	float := func(v float64) uint64 { return ir.FloatBits(ir.F32, v) }
	negative := func(v int64) uint64 { return uint64(v) }
	tests := []struct {
		reduce, result, value string
		want                  []uint64
		offsets               []int
		size                  int
		ordered               bool
	}{
		{"sum", "int32", "int32(rank(it))", []uint64{66}, []int{0}, 4, false},
		{"sum", "mixed", "mixed{100, [2]float32{1, 0.5}}", []uint64{negative(-80), float(12), float(6)}, []int{0, 4, 8}, 12, true},
		{"sum", "complex64", "1 + 2i", []uint64{float(12), float(24)}, []int{0, 4}, 8, true},
		{"min", "uint8", "uint8(250 - rank(it))", []uint64{ir.Canonical(ir.I8, 239)}, []int{0}, 1, false},
		{"min", "int8", "int8(127)", []uint64{127}, []int{0}, 1, false},
		{"max", "int", "-1 - rank(it)", []uint64{negative(-1)}, []int{0}, 8, false},
		{"max", "float32", "float32(math.Inf(-1))", []uint64{float(math.Inf(-1))}, []int{0}, 4, false},
		{"argmax", "uint16", "uint16(rank(it)%8) << 13", []uint64{ir.Canonical(ir.I16, 7<<13), 7}, []int{0, 8}, 16, false},
		{"argmin", "int32", "int32((rank(it) + 1) % 5)", []uint64{0, 4}, []int{0, 8}, 16, false},
		{"argmax", "uint8", "0", []uint64{0, 0}, []int{0, 8}, 16, false},
		{"argmin", "float32", "float32(math.Inf(1))", []uint64{float(math.Inf(1)), 0}, []int{0, 8}, 16, false},
		{"argmin", "float32", "float32(math.Copysign(0, 4.5-nanAt(it)))", []uint64{0, 0}, []int{0, 8}, 16, false},
		{"argmin", "float64", "nanAt(it, 9, 4)", []uint64{math.Float64bits(math.NaN()), 4}, []int{0, 8}, 16, false},
		{"argmax", "float64", "nanAt(it, 9, 4)", []uint64{math.Float64bits(math.NaN()), 4}, []int{0, 8}, 16, false},
		{"join", "span", "span{int16(it.X), int16(it.Z), it.Y == 0}", []uint64{5, 8, 1, 1}, []int{0, 2, 4, 6}, 8, true},
		{"product", "int64", "2", []uint64{4096, 1}, []int{0, 8}, 16, true},
	}
	text := helpers
	for i, test := range tests {
		text += "\n//volley:kernel reduce=" + test.reduce + "\nfunc k" + string(rune('a'+i)) + "(it volley.Item) " + test.result + " { return " + test.value + " }"
	}
	for i, k := range lowerSource(t, text) {
		test, r := tests[i], k.IR.Reduction
		var offsets []int
		for _, field := range r.Fields {
			offsets = append(offsets, field.Offset)
		}
		if !slices.Equal(offsets, test.offsets) || r.Size != test.size || r.Ordered != test.ordered || r.Sum != (test.reduce == "sum") {
			t.Errorf("%s of %s: got %+v", test.reduce, test.result, *r)
		}
		for _, backwards := range []bool{false, true} {
			if got := fold(t, k.IR, backwards); !slices.Equal(got, test.want) {
				t.Errorf("%s of %s: got %x, want %x", test.reduce, test.value, got, test.want)
			}
		}
	}
}
