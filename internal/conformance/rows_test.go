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
	const items, each, n, rows = 50, 3, 100, 1 << 14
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
