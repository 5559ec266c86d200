package accel

import (
	"math/rand/v2"
	"testing"

	"github.com/volley-hpc/volley/driver"
	"github.com/volley-hpc/volley/internal/formula"
)

func TestChunksCoverABoxOnceWithinTheirLimits(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		var box driver.Box
		c := cutter{items: 1 + random.IntN(3000)}
		for axis := range 3 {
			box.Min[axis] = random.IntN(9)
			box.Max[axis] = box.Min[axis] + 1 + random.IntN(20)
			c.quantum[axis] = 1 + random.IntN(4)
			c.longest[axis] = c.quantum[axis] * (1 + random.IntN(20))
		}
		var seen []driver.Box
		var items int64
		for chunk := range c.chunks(box) {
			for axis, size := range sizeOf(chunk) {
				if size > c.longest[axis] || size%c.quantum[axis] != 0 && chunk.Max[axis] != box.Max[axis] {
					t.Fatalf("%+v cut %v from %v", c, chunk, box)
				}
			}
			if intersect(chunk, box) != chunk || chunk.Items() > int64(max(c.items, product(c.quantum))) {
				t.Fatalf("%+v cut %v from %v", c, chunk, box)
			}
			for _, other := range seen[max(len(seen)-30, 0):] {
				if intersect(chunk, other) != (driver.Box{}) {
					t.Fatalf("%v overlaps %v", chunk, other)
				}
			}
			seen, items = append(seen, chunk), items+chunk.Items()
		}
		if items != box.Items() {
			t.Fatalf("%+v cut %d items from %v", c, items, box)
		}
	}
}

func TestSurveyFindsAStencilsInterior(t *testing.T) {
	// X is from 1 to n-2, in rows where Y is neither 0 nor n-1.
	f, err := formula.Parse("const:1 scalar:0 sub:1,0 item:1 const:0 eq:3,4 eq:3,2 max:5,6 select:7,0,2 results:0,8,0")
	if err != nil {
		t.Fatal(err)
	}
	const n = 1 << 30
	box := func(x0, x1, y0, y1 int) driver.Box { return driver.Box{Min: [3]int{x0, y0}, Max: [3]int{x1, y1, 5}} }
	for part, want := range map[driver.Box]driver.Box{
		box(0, n, 0, n):    box(1, n-1, 1, n-1),
		box(7, 90, 40, 50): box(7, 90, 40, 50),
		box(0, 90, 0, 3):   box(1, 90, 1, 3),
		box(0, n, 0, 1):    {},
		box(n-1, n, 0, n):  {},
	} {
		s := survey{formula: f, launch: formula.Launch{Scalars: []int64{n}}}
		if got, _ := s.find(part); got != want {
			t.Errorf("in %v found %v, want %v", part, got, want)
		}
	}
}
