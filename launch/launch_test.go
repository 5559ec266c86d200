package launch

import (
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"testing"
	"unsafe"

	"github.com/volley-hpc/volley"
	"github.com/volley-hpc/volley/driver"
	"github.com/volley-hpc/volley/driver/footprint"
)

type shiftArgs struct {
	by       int
	from, to []int32
}

// shift describes to[X] = from[X+by], which returns what it moved.
func shift(alongX bool) *Kernel[shiftArgs, int32] {
	return &Kernel[shiftArgs, int32]{
		Body: Sum(func(it volley.Item, args *shiftArgs) int32 {
			args.to[it.X] = args.from[it.X+args.by]
			return args.to[it.X]
		}, Add[int32]),
		Compiled: Compiled{
			Name: "shift", Result: "int32", AlongX: alongX,
			Scalars: []Field{{Path: []int{0}, Shape: ".by int"}},
			Buffers: []Buffer{
				{Name: "from", Field: Field{Path: []int{1}, Offset: 8, Shape: ".from []int32"}, Use: Read},
				{Name: "to", Field: Field{Path: []int{2}, Offset: 32, Shape: ".to []int32"}, Use: Written | ByX},
			},
			Footprint: &footprint.Footprint{
				Exprs:     []footprint.Expr{{}, {Op: footprint.Item}, {Op: footprint.Scalar}, {Op: footprint.Add, A: 1, B: 2}},
				Accesses:  []footprint.Access{{Index: 3, Stride: 4, Size: 4}, {Buffer: 1, Kind: footprint.Write, Index: 1, Stride: 4, Size: 4}},
				ElemSizes: []int{4, 4},
			},
		},
	}
}

func TestOverlapIsJudgedOnTheElementsTouched(t *testing.T) {
	x := make([]int32, 20)
	for _, test := range []struct {
		args shiftArgs
		want error
	}{
		{shiftArgs{0, x, x}, nil},
		{shiftArgs{10, x, x}, nil},
		{shiftArgs{-1, x[1:], x}, nil},
		{shiftArgs{0, x[10:], x[:10]}, nil},
		{shiftArgs{1, x, x}, volley.ErrOverlap},
		{shiftArgs{0, x[1:], x}, volley.ErrOverlap},
		{shiftArgs{0, x, x[1:]}, volley.ErrOverlap},
	} {
		if _, err := shift(false).Run(t.Context(), new(volley.Over(9).From(1)), &test.args); !errors.Is(err, test.want) {
			t.Errorf("by %d, capacities %d and %d: got %v, want %v", test.args.by, cap(test.args.from), cap(test.args.to), err, test.want)
		}
	}
}

func TestRowDestinations(t *testing.T) {
	k, x := shift(true), []int32{1, 2, 3, 9, 9}
	args := &shiftArgs{0, x, make([]int32, 3)}
	if err := k.RunRows(t.Context(), new(volley.Over(3)), args, x[3:]); err != nil || !slices.Equal(x, []int32{1, 2, 3, 6, 9}) {
		t.Errorf("beside the elements read: %v, %v", x, err)
	}
	if err := k.RunRows(t.Context(), new(volley.Over(3)), args, x[2:]); !errors.Is(err, volley.ErrOverlap) {
		t.Errorf("over an element read: %v", err)
	}
	if err := k.RunRows(t.Context(), new(volley.Over(0, 2, 2)), args, x); err != nil || !slices.Equal(x, []int32{0, 0, 0, 0, 9}) {
		t.Errorf("empty rows: %v, %v", x, err)
	}
	if err := k.RunRows(t.Context(), new(volley.Over(3, 0)), args, nil); err != nil {
		t.Errorf("no rows: %v", err)
	}
	err := k.RunRows(t.Context(), new(volley.Over(0, 3, 2)), args, x)
	if err == nil || err.Error() != "volley: kernel shift: dst has 5 elements, but the range has 6 rows" {
		t.Errorf("too short: %v", err)
	}
}

func TestLaunchesThatAreRefused(t *testing.T) {
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	missing := &driver.Unusable{Selector: "gpu", Reason: errors.New("no gpu")}
	k := each(func(volley.Item) { t.Error("an item ran") })
	for _, test := range []struct {
		ctx  context.Context
		r    volley.Range
		want string
	}{
		{cancelled, volley.Over(1), "context canceled"},
		{cancelled, volley.Over(0), "context canceled"},
		{nil, volley.Over(1), "the context is nil"},
		{t.Context(), volley.Over(-1), "range -1 has a negative size"},
		{t.Context(), volley.Over(0).On(missing), "no gpu"},
	} {
		if _, err := k.Run(test.ctx, &test.r, &noArgs{}); err == nil || err.Error() != "volley: kernel k: "+test.want {
			t.Errorf("got %v, want %q", err, test.want)
		}
	}
}

func TestSmallLaunchesAllocateNothing(t *testing.T) {
	if raceEnabled {
		t.Skip("the race detector makes pools drop what they hold")
	}
	k, x, ctx := shift(false), make([]int32, 16), context.Background()
	allocations := testing.AllocsPerRun(100, func() {
		var local [8]int32
		k.Call(8, &shiftArgs{0, x, local[:]})
		if _, err := k.Run(ctx, new(volley.Over(8)), &shiftArgs{8, x, x}); err != nil {
			t.Fatal(err)
		}
	})
	if allocations != 0 {
		t.Errorf("%v allocations", allocations)
	}
}

// changes are ways in which a program can differ from what was compiled.
var changes = map[string]func(*Compiled){
	"element type": func(c *Compiled) { c.Buffers[0].Field.Shape = ".from []float32" },
	"field name":   func(c *Compiled) { c.Buffers[0].Field.Shape = ".to []int32" },
	"lost field":   func(c *Compiled) { c.Scalars[0].Path = []int{3} },
	"lost struct":  func(c *Compiled) { c.Scalars[0].Path = []int{0, 0} },
	"array length": func(c *Compiled) { c.Arrays = []Array{{300, ArrayLength(new([200]int32))}} },
	"not an array": func(c *Compiled) { c.Arrays = []Array{{300, ArrayLength(new([]int32))}} },
	"result":       func(c *Compiled) { c.Result = "int64" },
}

func TestAChangedLayoutFailsUnderTest(t *testing.T) {
	for name, change := range changes {
		k := shift(false)
		change(&k.Compiled)
		if _, err := k.Run(t.Context(), new(volley.Over(0)), &shiftArgs{}); err == nil || !strings.Contains(err.Error(), "stale: the layout of") {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestAsGoIsTheLoop(t *testing.T) {
	x := make([]int32, 100_000)
	x[0] = 1
	total, err := shift(false).AsGo().AsGo().Run(t.Context(), new(volley.Over(len(x)-1)), &shiftArgs{0, x, x[1:]})
	if err != nil || int(total) != len(x)-1 {
		t.Errorf("got %d, %v", total, err)
	}
}

func TestMergingStoresOnlyWhatChanged(t *testing.T) {
	negativeZero := float32(math.Copysign(0, -1))
	bytes := func(x []float32) []byte { return unsafe.Slice((*byte)(unsafe.Pointer(&x[0])), 4*len(x)) }
	merged := 0
	m := Merger(func(a, b float32) float32 { merged++; return a + b }, math.Float32bits(negativeZero))
	dst, private := []float32{negativeZero, negativeZero, 1}, make([]float32, 3)
	m.Clear(bytes(private))
	private[1] += 0
	private[2] += 2
	m.Merge(bytes(dst), bytes(private))
	if want := []float32{negativeZero, 0, 3}; merged != 2 || !slices.Equal(bytes(dst), bytes(want)) {
		t.Errorf("got %v from %d stores", dst, merged)
	}
}
