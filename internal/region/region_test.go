package region

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/volley-hpc/volley/driver"
)

const universe = 64

// randomSet returns a set, and its bytes as bits.
func randomSet(random *rand.Rand) (Set, uint64) {
	var spans []Span
	for range random.IntN(6) {
		start := random.Int64N(universe)
		spans = append(spans, Span{start, min(start+random.Int64N(20), universe)})
	}
	mask := maskOf(spans)
	return SetOf(spans...), mask
}

func maskOf(spans []Span) (mask uint64) {
	for _, s := range spans {
		mask |= (1<<s.Size() - 1) << s.Start
	}
	return mask
}

func wantSet(t *testing.T, what string, got Set, want uint64) {
	t.Helper()
	var canonical Set
	for i := range int64(universe) {
		if want>>i&1 != 0 {
			canonical = canonical.Append(Span{i, i + 1})
		}
	}
	if !slices.Equal(got, canonical) {
		t.Fatalf("%s is %v, want %v", what, got, canonical)
	}
}

func TestSetsAgreeWithBits(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	for range 5000 {
		a, x := randomSet(random)
		b, y := randomSet(random)
		wantSet(t, "the union", a.Union(b), x|y)
		wantSet(t, "the intersection", a.Intersect(b), x&y)
		wantSet(t, "the difference", a.Subtract(b), x&^y)
		wantSet(t, "an operand", a, x)
		if a.Meets(b) != (x&y != 0) {
			t.Fatalf("%v meets %v: %v", a, b, a.Meets(b))
		}
	}
}

func TestATableAgreesWithBitsAndStaysShort(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 0))
	table, fresh := NewTable(universe, Holders{0}), [4]uint64{^uint64(0)}
	for range 5000 {
		set, mask := randomSet(random)
		before := table.Clone()
		was := fresh
		switch memory := random.IntN(len(fresh)); random.IntN(3) {
		case 0:
			table.Wrote(set, memory)
			for i := range fresh {
				fresh[i] &^= mask
			}
			fresh[memory] |= mask
		case 1:
			table.Copied(set, memory)
			fresh[memory] |= mask
		default:
			table.Dropped(set, memory)
			fresh[memory] &^= mask
		}
		for memory, held := range fresh {
			wantSet(t, "what is stale", table.Stale(Set{{0, universe}}, memory), ^held)
		}
		if table.Equal(&before) != (was == fresh) {
			t.Fatalf("%v and %v are equal: %v", &before, &table, table.Equal(&before))
		}
	}
}

func TestChangedCellsAreTakenWhole(t *testing.T) {
	before, after := make([]byte, 1000), make([]byte, 1000)
	after[0], after[11], after[12], after[999] = 1, 1, 1, 1
	var got []Span
	Cells{4, 12}.Changed(before, after, 4, func(s Span) { got = append(got, s) })
	if want := []Span{{0, 20}, {996, 1000}}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	got = nil
	Cells{4}.Changed(before, after, 4, func(s Span) { got = append(got, s) })
	if want := []Span{{0, 4}, {8, 16}, {996, 1000}}; !slices.Equal(got, want) {
		t.Errorf("in words, got %v, want %v", got, want)
	}
}

// Each grain's total is its own number here, so that a misplaced one shows.
func TestCutsCoverARangeWithWholeGroupsAndGrains(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 0))
	for range 3000 {
		k, size := new(driver.Kernel), [3]int{}
		if random.IntN(3) == 0 {
			k.Group = [3]int{[]int{1, 8, 24}[random.IntN(3)], 1 + random.IntN(3), 1 + random.IntN(2)}
		}
		for axis, most := range [3]int{1 << random.IntN(17), 1 << random.IntN(9), 1 << random.IntN(7)} {
			size[axis] = (1 + random.IntN(most)) * max(k.Group[axis], 1)
		}
		k.Reduction = &driver.Reduction{Lanes: 32 * random.IntN(2), AlongX: random.IntN(3) == 0}
		weights := []float64{1, random.Float64(), 0, 3}[:2+random.IntN(3)]
		whole, grain := driver.Box{Max: size}, GrainFor(k, size, len(weights))
		totals, items := make([]byte, grain.Count(whole)), int64(0)
		number := func(x, y, z int) int { return (z*size[1]+y)/grain.Rows*grain.Across(whole) + x/grain.Width }
		for i, box := range Cut(k, size, whole, grain, weights) {
			if items += box.Items(); box.Items() == 0 {
				continue
			}
			for axis, group := range k.Group {
				if weights[i] == 0 || box.Min[axis]%max(group, 1) != 0 {
					t.Fatalf("%v of %v, with groups of %v and weights %v", box, size, k.Group, weights)
				}
			}
			var own []byte
			for row := 0; row < box.Rows(); row += grain.Rows {
				for x := box.Min[0]; x < box.Max[0]; x += grain.Width {
					own = append(own, byte(number(x, box.Min[1]+row%box.Size(1), box.Min[2]+row/box.Size(1))|1<<7))
				}
			}
			CopyTotals(totals, whole, own, box, grain, 1)
			if box.Min[0]%grain.Width != 0 || (box.Min[2]*size[1]+box.Min[1])%grain.Rows != 0 {
				t.Fatalf("%v of %v cuts a grain of %v", box, size, grain)
			}
		}
		for i, total := range totals {
			if total != byte(i|1<<7) || items != whole.Items() {
				t.Fatalf("%v in grains of %v: %d items, and total %d is %d", size, grain, items, i, total)
			}
		}
	}
}

func TestKernelsThatReduceCutARangeWhereOthersDo(t *testing.T) {
	weights := []float64{1, 1, 2}
	for _, size := range [][3]int{{10_000_000, 1, 1}, {3000, 5000, 1}, {100, 100, 100}} {
		cuts := func(k *driver.Kernel) []driver.Box {
			return Cut(k, size, driver.Box{Max: size}, GrainFor(k, size, len(weights)), weights)
		}
		plain, reducing := cuts(new(driver.Kernel)), cuts(&driver.Kernel{Reduction: &driver.Reduction{Lanes: 32}})
		share := float64(plain[2].Items()) / float64(driver.Box{Max: size}.Items())
		if !slices.Equal(plain, reducing) || share < 0.495 || share > 0.505 {
			t.Errorf("%v is cut into %v and into %v", size, plain, reducing)
		}
	}
}
