package formula

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func truth(v bool) int64 {
	if v {
		return 1
	}
	return 0
}

// meanings are those of the operations on two numbers, in Go's own arithmetic.
var meanings = map[Op]func(a, b int64) int64{
	Add: func(a, b int64) int64 { return a + b }, Sub: func(a, b int64) int64 { return a - b },
	Mul: func(a, b int64) int64 { return a * b }, And: func(a, b int64) int64 { return a & b },
	Min: func(a, b int64) int64 { return min(a, b) }, Max: func(a, b int64) int64 { return max(a, b) },
	Div: func(a, b int64) int64 { return a / b }, DivU: func(a, b int64) int64 { return int64(uint64(a) / uint64(b)) },
	Rem: func(a, b int64) int64 { return a % b }, RemU: func(a, b int64) int64 { return int64(uint64(a) % uint64(b)) },
	Shr: func(a, b int64) int64 { return a >> uint64(b) }, ShrU: func(a, b int64) int64 { return int64(uint64(a) >> uint64(b)) },
	Eq: func(a, b int64) int64 { return truth(a == b) }, Lt: func(a, b int64) int64 { return truth(a < b) },
	LtU:      func(a, b int64) int64 { return truth(uint64(a) < uint64(b)) },
	Unsigned: func(a, b int64) int64 { return a + b*truth(a < 0) },
}

func TestRangesHoldEveryResult(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	draw := func() (Range, int64) {
		centre := []int64{0, 0, 40, -40, 1 << 32, 1 << 62, math.MinInt64, math.MaxInt64}[random.IntN(8)]
		var three [3]int64
		for i, spread := range []int64{random.Int64N(9), random.Int64N(9), random.Int64N(9)} {
			three[i] = centre + (spread-4)*int64(random.IntN(3))
		}
		slices.Sort(three[:])
		return Range{three[0], three[2]}, three[random.IntN(3)]
	}
	for op := Add; op < Results; op++ {
		meaning := meanings[op]
		for i := 0; i < 20_000 && meaning != nil; i++ {
			a, x := draw()
			b, y := draw()
			if y == 0 && op >= Div && op <= RemU {
				continue
			}
			if got, v := apply(op, a, b, Range{}), meaning(x, y); !Exactly(v).within(got) {
				t.Fatalf("%s of %v and %v is %v, but of %d and %d is %d", names[op], a, b, got, x, y, v)
			}
		}
	}
}

func TestEvaluateOverABox(t *testing.T) {
	// The end of the row whose index y*n+x is below a length, if no y is 0.
	f, err := Parse("item:1 scalar:0 mul:0,1 len:0 sub:3,2 const:0 eq:0,5 first:0 select:6,7,4 end:0 results:7,8,9")
	if err != nil {
		t.Fatal(err)
	}
	for rows, want := range map[Range]Range{{1, 3}: {70, 90}, {0, 3}: {5, 100}, {0, 0}: {5, 5}, {1, 1 << 62}: anything} {
		l := &Launch{Box: [3]Range{{5, 9}, rows}, Scalars: []int64{10}, Lens: []int64{100}}
		if got := f.Result(f.Evaluate(nil, l), 1); got != want {
			t.Errorf("rows %v: got %v, want %v", rows, got, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{"", "const:-5 any:0 select:0,1 results:2,0,1", "add:0", "const:1 add:0,1", "len", "const:1,2,3,4"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		parsed, err := Parse(text)
		if err != nil {
			return
		}
		if again, err := Parse(parsed.String()); err != nil || !slices.Equal(again, parsed) {
			t.Fatalf("%q came back as %v, %v", text, again, err)
		}
		if values := parsed.Evaluate(nil, nil); len(values) != len(parsed) {
			t.Fatalf("%d values for %d steps", len(values), len(parsed))
		}
	})
}
