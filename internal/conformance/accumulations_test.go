package conformance

import (
	"os"
	"slices"
	"testing"

	"github.com/volley-hpc/volley"
	"github.com/volley-hpc/volley/internal/conformance/fenced"
)

func TestHistogramIsExact(t *testing.T) {
	r := seeded()
	n := scaled(2_000_003, 20_003)
	for name, bytes := range map[string][]uint8{
		"random":   tabulate(n, func(int) uint8 { return uint8(r.Uint32()) }),
		"constant": slices.Repeat([]uint8{255}, n),
		"short":    {1, 1, 0, 1},
	} {
		before := tabulate(256, func(i int) uint32 { return uint32(i) })
		want := slices.Clone(before)
		loop(len(bytes), func(it volley.Item) { histogram(it, bytes, want) })
		onEveryDevice(t, func(t target) {
			atThreadCounts(t, func(t target) {
				got := slices.Clone(before)
				t.must(histogramKernel.Run(t.Context(), t.over(len(bytes)), bytes, got))
				checkSame(t, got, want, "%s bytes", name)
			})
		})
		got := slices.Clone(before)
		histogramKernel.Call(len(bytes), bytes, got)
		checkSame(t, got, want, "Call on %s bytes", name)
	}
}

func TestAccumulationsOfEveryWidth(t *testing.T) {
	onEveryDevice(t, func(t target) { atThreadCounts(t, forEveryTotal(totalTests.accumulate)) })
}

// accumulate adds small whole numbers, so that floats are exact in any order.
func (k reducers[T]) accumulate(t target) {
	r, n := seeded(), scaled(60_003, 2003)
	values := tabulate(n, func(int) T { return T(1 + r.IntN(9)) })
	for _, length := range []int{1, 3, 1000, scaled(1<<18, 1<<13)} {
		// Even in a large target, items meet in a few neighbouring elements.
		keys := tabulate(n, func(i int) int32 { return int32(r.IntN([]int{length, min(length, 4)}[i%2]+1) - 1) })
		got := slices.Repeat([]T{sentinel}, length+8)
		want := slices.Clone(got)
		loop(n, func(it volley.Item) { tally(it, keys, values, want) })
		t.must(k.tally(t.Context(), t.over(n), keys, values, got[:length]))
		checkSame(t, got, want, "%d totals", length)
	}
}

func TestAccumulationsAlongEitherAxis(t *testing.T) {
	onEveryDevice(t, func(t target) {
		atThreadCounts(t, func(t target) {
			for _, size := range reductionSizes() {
				r, width, height := t.over(size[:]...), size[0], size[1]
				values := tabulate(width*height*size[2], func(i int) int32 { return int32(i%1000 - 300) })
				got, want := make([]int32, width+height+1), make([]int32, width+height+1)
				for rank := range values {
					at := indexOf(rank, size)
					margins(r.Item(at.X, at.Y, at.Z), values, want, want[width:], want[width+height:])
				}
				t.must(marginsKernel.Run(t.Context(), r, values, got[:width], got[width:][:height], got[width+height:]))
				checkSame(t, got, want, "size %v", size)
			}
		})
	})
}

func TestAccumulationStoresOnlyToElementsThatItemsName(t *testing.T) {
	page := os.Getpagesize()
	onEveryDevice(t, func(t target) {
		atThreadCounts(t, func(t target) {
			region, n := newRegion(t, 2*page), scaled(2_000_000, 20_000)
			t.must(region.Freeze(page, 2*page))
			bins := fenced.Slice[uint32](region, page/2, false)[page/4-2:][:256]
			t.must(histogramKernel.Run(t.Context(), t.over(n), slices.Repeat([]uint8{0, 1}, n/2), bins))
			checkSame(t, bins, []uint32{uint32(n / 2), uint32(n / 2), 0}, "bins before a read-only page")
		})
	})
}
