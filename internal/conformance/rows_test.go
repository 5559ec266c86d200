package conformance

import (
	"math"
	"slices"
	"testing"

	"github.com/volley-hpc/volley"
	"github.com/volley-hpc/volley/internal/conformance/fenced"
)

func TestItemsThatShareARowKeepEachOthersWrites(t *testing.T) {
	const items, n = 131, 65
	start := tabulate(2*items*n, func(i int) int32 { return int32(i * i % 1009) })
	onVectorDevices(t, func(t target) {
		r, want := t.over(items, 2), slices.Clone(start)
		for i := range 2 * items {
			differenceHalves(r.Item(i/2, i%2), n, want)
		}
		for range scaled(2000, 100) {
			got := slices.Clone(start)
			t.must(differenceHalvesKernel.Run(t.Context(), r, n, got))
			checkSame(t, got, want, "rows")
		}
	})
}

func TestAWriteShowsInAnotherSlicesCapacity(t *testing.T) {
	const items, n, count = 128, 16, 20
	rows := tabulate(items*32+1, func(i int) int32 { return int32(i % 97) })
	onVectorDevices(t, func(t target) {
		got, want := slices.Clone(rows), slices.Clone(rows)
		t.must(hashAndCarryKernel.Run(t.Context(), t.over(items), n, count, items*32, rows, got[1:], got[:0]))
		loop(items, func(it volley.Item) { hashAndCarry(it, n, count, items*32, rows, want[1:], want[:0]) })
		checkSame(t, got, want, "hashes")
	})
}

func TestLookingAheadInAListStopsAtItsEnd(t *testing.T) {
	const items, each, n, rows = 50, 6, 100, 1 << 14
	table := tabulate(rows*n, func(i int) int32 { return int32(i % 1009) })
	picks := fenced.Slice[int32](newRegion(t, 4*(items+1)*each), (items+1)*each, true)
	for i := range picks {
		picks[i] = int32(i * 7919 % rows)
	}
	picks[len(picks)-1] = math.MinInt32 // which no item reaches
	onVectorDevices(t, func(t target) {
		got, want := make([]int32, items*n), make([]int32, items*n)
		t.must(sumPickedKernel.Run(t.Context(), t.over(items), n, each, table, picks, got))
		loop(items, func(it volley.Item) { sumPicked(it, n, each, table, picks, want) })
		checkSame(t, got, want, "sums")
	})
}

func TestRowsFoldedTogetherGiveTheSumsAndFaultsOfEachInTurn(t *testing.T) {
	const items, longest, size = 70, 11, 500
	starts, table := ragged(items, longest), tabulate(size, func(i int) int32 { return int32(i * i % 1009) })
	withEachBody(t, func(t target) {
		for _, shape := range [][2]int{{0, 0}, {5, 5}, {100, 100}, {100, 3}, {100, 0}} {
			n, pitch := shape[0], shape[1]
			places := tabulate(int(starts[items]), func(i int) int32 { return int32(i * 37 % (size - n)) })
			got, want := make([]int32, items*pitch+n), make([]int32, items*pitch+n)
			t.must(addWeightedKernel.Run(t.Context(), t.over(items), n, pitch, starts, places, table, got))
			loop(items, func(it volley.Item) { addWeighted(it, n, pitch, starts, places, table, want) })
			checkSame(t, got, want, "rows of %d, %d apart", n, pitch)
		}
		const n, bad = 100, 2
		starts := []int32{0, 4, 8, 8 + longest, 30}
		for at := starts[bad]; at+1 < starts[bad+1]; at++ {
			for _, wrong := range [][2]int32{{size - n + 1, size + 1}, {size + 1, size - n + 1}, {size - 7, size - 3}} {
				places, sums := make([]int32, 30), make([]int32, 4*n)
				copy(places[at:], wrong[:])
				want := goPanicOf(func() { addWeighted(volley.Item{X: bad}, n, n, starts, places, table, sums) })
				checkFault(t, addWeightedKernel.Run(t.Context(), t.over(4), n, n, starts, places, table, sums), "addWeighted", volley.Index{X: bad}, want)
			}
		}
	})
}

func TestRowsWithBordersAgainstUnreadablePages(t *testing.T) {
	const items = 37
	withEachBody(t, func(t target) {
		for _, width := range []int{1, 2, 3, 4, 12, 67, 200} {
			pixels, totals, wantTotals := beforeFence[int32](t, items*width), make([]int32, items), make([]int32, items)
			for _, reach := range []int{-1, 1} {
				got, want := beforeFence[int32](t, items*width), make([]int32, items*width)
				t.must(smoothRowKernel.Run(t.Context(), t.over(items), width, reach, pixels, got, totals))
				loop(items, func(it volley.Item) { smoothRow(it, width, reach, pixels, want, wantTotals) })
				checkSame(t, slices.Concat(got, totals), slices.Concat(want, wantTotals), "rows of %d", width)
			}
			if smooth := make([]int32, width); width > 2 {
				want := goPanicOf(func() { smoothRow(volley.Item{}, width, 2, pixels, smooth, totals) })
				checkFault(t, smoothRowKernel.Run(t.Context(), t.over(1), width, 2, pixels, smooth, totals), "smoothRow", volley.Index{}, want)
			}
		}
	})
}
