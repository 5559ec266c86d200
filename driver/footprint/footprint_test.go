package footprint

import (
	"math"
	"math/rand/v2"
	"testing"
)

// image is the footprint of dst[it.Y*w+it.X].second = src[it.Y*w+it.X].first,
// over pairs of 8-byte fields.
var image = Footprint{
	Exprs: []Expr{
		1: {Op: Add, A: 2, B: 5}, 2: {Op: Mul, A: 3, B: 4}, 3: {Op: Item, Imm: 1}, 4: {Op: Scalar}, 5: {Op: Item},
	},
	Accesses: []Access{
		{Buffer: 0, Kind: Read, Index: 1, Stride: 16, Size: 8},
		{Buffer: 1, Kind: Write, Index: 1, Stride: 16, Offset: 8, Size: 8},
	},
	ElemSizes: []int{16, 16},
}

// imageLaunch runs image on 4 by 3 items from (1, 2), with dst shifted by some elements.
func imageLaunch(w int64, elemSize, shift int) *Launch {
	return &Launch{
		Origin: [3]int{1, 2}, Size: [3]int{4, 3, 1}, Scalars: []int64{w},
		Buffers: []Buffer{{4096, 100, 100, elemSize}, {uintptr(4096 + shift*elemSize), 100, 100, elemSize}},
	}
}

func TestBox(t *testing.T) {
	got := image.Box(imageLaunch(10, 16, 0), &image.Accesses[1])
	want := Box{
		Start: 21*16 + 8, End: 45 * 16, Offset: 21*16 + 8, Size: 8,
		Items: [4]Axis{{16, 1, 4}, {160, 2, 3}, {0, 0, 1}, {0, 0, 1}},
	}
	if got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
	if box := image.Box(imageLaunch(100, 16, 0), &image.Accesses[1]); !box.Empty() {
		t.Errorf("every item faults, yet the box is %+v", box)
	}
	if box := image.Box(imageLaunch(math.MaxInt64, 16, 0), &image.Accesses[1]); box.Start != 8 || box.End != 1600 {
		t.Errorf("the index wraps, yet the box is %+v", box)
	}
}

func TestTouchesSeesGaps(t *testing.T) {
	l := imageLaunch(10, 16, 0)
	element := func(i uintptr) uintptr { return 4096 + 16*i }
	if _, found := image.Touches(l, element(25), element(31)); found {
		t.Error("touches the space between two rows")
	}
	if buffer, found := image.Touches(l, element(25)-1, element(31)); !found || buffer != 1 {
		t.Errorf("got buffer %d, %v for the last byte of a row", buffer, found)
	}
	if _, found := image.Touches(l, 0, ^uintptr(0)); !found {
		t.Error("touches no memory")
	}
}

func TestAnotherLayoutIsJudgedByWholeElements(t *testing.T) {
	for _, c := range []struct {
		elemSize, shift int
		want            bool
	}{{16, 1, false}, {8, 0, false}, {8, 1, true}, {8, 4, false}} {
		if _, _, got := image.Conflict(imageLaunch(10, c.elemSize, c.shift)); got != c.want {
			t.Errorf("got %v for %+v", got, c)
		}
	}
}

func TestEveryOpHasItsName(t *testing.T) {
	if len(opNames) != int(Or)+1 || Or.String() != "Or" || Add.String() != "Add" || Eq.String() != "Eq" {
		t.Errorf("the names are %q", opNames)
	}
}

func randomBox(random *rand.Rand, like *Box) Box {
	axis := func() Axis {
		return Axis{Stride: random.Int64N(9) * random.Int64N(5) * (1 - 2*random.Int64N(2)), First: random.Int64N(2), Count: 1 + random.Int64N(3)}
	}
	b := Box{Start: -1000, End: 1000, Offset: random.Int64N(20), Size: 1 + random.Int64N(3), Depth: random.IntN(2)}
	b.Items, b.Inner[0] = [4]Axis{axis(), axis(), {Count: 1}, {Count: 1}}, axis()
	if like != nil && random.IntN(2) == 0 {
		b.Items[0].Stride, b.Items[1].Stride = like.Items[0].Stride, like.Items[1].Stride
	}
	return b
}

// owners lists the items that touch each byte of a random box.
func (b *Box) owners() map[int64][][2]int64 {
	owners := map[int64][][2]int64{}
	for x := range b.Items[0].Count {
		for y := range b.Items[1].Count {
			for k := range max(1, int64(b.Depth)*b.Inner[0].Count) {
				for i := range b.Size {
					at := b.Offset + x*b.Items[0].Stride + y*b.Items[1].Stride + k*b.Inner[0].Stride + i
					owners[at] = append(owners[at], [2]int64{b.Items[0].First + x, b.Items[1].First + y})
				}
			}
		}
	}
	return owners
}

func TestMeetIsExactOnSmallBoxes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 20000 {
		a := randomBox(random, nil)
		b := randomBox(random, &a)
		shift, theirs := random.Int64N(9)-4, b.owners()
		var anyItems, otherItems bool
		for at, items := range a.owners() {
			for _, item := range items {
				for _, other := range theirs[at-shift] {
					anyItems, otherItems = true, otherItems || item != other
				}
			}
		}
		if meet(&a, &b, shift, false) != anyItems || meet(&a, &b, shift, true) != otherItems {
			t.Fatalf("want %v and %v for shift %d of\n%+v\n%+v", anyItems, otherItems, shift, a, b)
		}
	}
}

func TestAtomicAccessesConflictOnlyWithPlainOnes(t *testing.T) {
	kinds := []Kind{Read, Write, Accumulate, Atomic, AtomicRead}
	peaceful := map[[2]Kind]bool{{Read, Read}: true, {Read, AtomicRead}: true, {Atomic, Atomic}: true, {Atomic, AtomicRead}: true, {AtomicRead, AtomicRead}: true}
	for _, a := range kinds {
		for _, b := range kinds {
			f := image
			f.Accesses = []Access{{Buffer: 0, Kind: a, Index: 1, Stride: 16, Size: 8}, {Buffer: 1, Kind: b, Index: 1, Stride: 16, Size: 8}}
			if _, _, found := f.Conflict(imageLaunch(10, 16, 1)); found == peaceful[[2]Kind{min(a, b), max(a, b)}] {
				t.Errorf("%v and %v: got a conflict: %v", a, b, found)
			}
		}
	}
}
