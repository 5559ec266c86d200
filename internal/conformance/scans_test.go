package conformance

import (
	"errors"
	"slices"
	"testing"

	"github.com/volley-hpc/volley"
	"github.com/volley-hpc/volley/internal/conformance/fenced"
)

const scannedRows = 150

func randomShorts(n int32) []int16 {
	random := seeded()
	return tabulate(int(n), func(int) int16 { return int16(random.Uint32()) })
}

func TestRunningTotalsAlongARow(t *testing.T) {
	const n = scannedRows
	for _, longest := range []int{7, 40, 300} {
		starts := ragged(n, longest)
		in := randomShorts(starts[n])
		wantSums, wantPeaks, wantRises := make([]int, len(in)), make([]int16, len(in)), make([]int32, n)
		loop(n, func(it volley.Item) { runningTotals(it, starts, in, wantSums, wantPeaks, wantRises) })
		withEachBody(t, func(t target) {
			sums, peaks, rises := make([]int, len(in)), make([]int16, len(in)), make([]int32, n)
			t.must(runningTotalsKernel.Run(t.Context(), t.over(n), starts, in, sums, peaks, rises))
			checkSame(t, sums, wantSums, "sums of up to %d", longest)
			checkSame(t, peaks, wantPeaks, "peaks of up to %d", longest)
			checkSame(t, rises, wantRises, "rises of up to %d", longest)
		})
	}
}

// roomsForOdd returns where each row's odd elements start, if they are packed.
func roomsForOdd(starts []int32, in []int16) []int32 {
	return tabulate(len(starts), func(row int) (count int32) {
		for _, v := range in[:starts[row]] {
			count += int32(v & 1)
		}
		return count
	})
}

func TestCursorsAgainstUnreadablePages(t *testing.T) {
	const n = scannedRows
	for _, longest := range []int{7, 40, 300} {
		starts := ragged(n, longest)
		in := randomShorts(starts[n])
		rooms := roomsForOdd(starts, in)
		size := int(rooms[n])
		wantKept, wantPlaces, wantCounts := make([]int16, size), make([]int, size), make([]int32, n)
		loop(n, func(it volley.Item) { keepOdd(it, starts, rooms, in, wantKept, wantPlaces, wantCounts) })
		withEachBody(t, func(t target) {
			kept, places, counts := fenced.Slice[int16](newRegion(t.T, 2*size), size, true), make([]int, size), make([]int32, n)
			t.must(keepOddKernel.Run(t.Context(), t.over(n), starts, rooms, in, kept, places, counts))
			checkSame(t, kept, wantKept, "elements of up to %d", longest)
			checkSame(t, places, wantPlaces, "places of up to %d", longest)
			checkSame(t, counts, wantCounts, "counts of up to %d", longest)

			out := slices.Repeat([]int16{-2}, len(in))
			t.must(spreadOddKernel.Run(t.Context(), t.over(n), starts, rooms, in, kept, out))
			checkSame(t, out, tabulate(len(in), func(i int) int16 { return in[i] * (in[i] & 1) }), "rows of up to %d", longest)
		})
	}
}

func TestACursorFaultsAtTheEndOfItsRoom(t *testing.T) {
	const n = scannedRows
	starts := ragged(n, 300)
	in := randomShorts(starts[n])
	withEachBody(t, func(t target) {
		for _, short := range []int{0, 77, n - 1} {
			rooms := roomsForOdd(starts, in)
			for row := short + 1; row <= n; row++ {
				rooms[row]--
			}
			kept := make([]int16, len(in))
			for _, err := range []error{
				keepOddKernel.Run(t.Context(), t.over(n), starts, rooms, in, kept, make([]int, len(in)), make([]int32, n)),
				spreadOddKernel.Run(t.Context(), t.over(n), starts, rooms, in, kept, make([]int16, len(in))),
			} {
				if fault, ok := errors.AsType[*volley.Fault](err); !ok || fault.Item.X != short {
					t.Errorf("got %v, want a fault of item %d", err, short)
				}
			}
		}
	})
}

func TestStoresThatTheDataDecides(t *testing.T) {
	const n = scannedRows
	starts := ragged(n, 300)
	in, want := randomShorts(starts[n]), make([]int16, 64*n)
	loop(n, func(it volley.Item) { peakByKey(it, starts, in, want) })
	withEachBody(t, func(t target) {
		got := make([]int16, 64*n)
		t.must(peakByKeyKernel.Run(t.Context(), t.over(n), starts, in, got))
		checkSame(t, got, want, "peaks")
	})
}
