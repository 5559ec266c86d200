package conformance

import (
	"errors"
	"math"
	"slices"
	"testing"

	"github.com/volley-hpc/volley"
	"github.com/volley-hpc/volley/internal/conformance/fenced"
)

// ragged returns where each of n runs of up to longest elements starts, and where the last ends.
func ragged(n, longest int) []int32 {
	random, starts := seeded(), make([]int32, n+1)
	for i := range n {
		starts[i+1] = starts[i] + int32(random.IntN(longest+1))
	}
	return starts
}

func TestStringsAgainstUnreadablePages(t *testing.T) {
	const n = 4 * 64
	onVectorDevices(t, func(t target) {
		for _, longest := range []int{0, 1, 5, 17, 70} {
			offsets := ragged(n, longest)
			for _, atEnd := range []bool{false, true} {
				text := fenced.Slice[byte](newRegion(t.T, n*longest), int(offsets[n]), atEnd)
				copy(text, tabulate(len(text), func(i int) byte { return byte((i + 1) % 101) }))
				got, want := make([]uint32, n), make([]uint32, n)
				t.must(hashUpToZeroKernel.Run(t.Context(), t.over(n), offsets, text, got))
				loop(n, func(it volley.Item) { hashUpToZero(it, offsets, text, want) })
				checkSame(t, got, want, "strings of up to %d bytes", longest)
			}
		}
	})
}

func TestChosenRecordsAgainstUnreadablePages(t *testing.T) {
	const n = pastFourGangs
	onVectorDevices(t, func(t target) {
		for _, count := range []int{1, 2, 7} {
			chosen := tabulate(n, func(i int) int32 { return int32(i % count) })
			for _, atEnd := range []bool{false, true} {
				boxes := fenced.Slice[[3]float32](newRegion(t.T, 12*count), count, atEnd)
				copy(boxes, tabulate(count, func(i int) [3]float32 { return [3]float32{float32(i + 1), 6, 2} }))
				got := make([]float32, n)
				t.must(chosenVolumeKernel.Run(t.Context(), t.over(n), chosen, boxes, got))
				checkSame(t, got, tabulate(n, func(i int) float32 { return float32(3 * (i%count + 1)) }), "from %d records", count)
			}
		}
	})
}

func TestARowsExtremesKeepZerosAndNaNs(t *testing.T) {
	const n = 300
	random, nan, minusZero := seeded(), float32(math.NaN()), float32(math.Copysign(0, -1))
	for _, width := range []int{1, 9, 64, 150} {
		rows := slices.Repeat([]float32{-1}, n*width)
		for i := range 3 * n {
			rows[i/3*width+random.IntN(width)] = []float32{0, minusZero, 0, minusZero, nan, 2, -3}[random.IntN(7)]
		}
		wantPeaks, wantLows := make([]float32, n), make([]float32, n)
		loop(n, func(it volley.Item) { rowExtremes(it, width, rows, wantPeaks, wantLows) })
		onCompiledDevices(t, func(t target) {
			peaks, lows := make([]float32, n), make([]float32, n)
			t.must(rowExtremesKernel.Run(t.Context(), t.over(n), width, rows, peaks, lows))
			checkSame(t, peaks, wantPeaks, "peaks of %d", width)
			checkSame(t, lows, wantLows, "lows of %d", width)
		})
	}
}

func TestSparseRowsThatTakeTurnsFaultInOrder(t *testing.T) {
	const n = 90
	starts := ragged(n, 9)
	ones := slices.Repeat([]float32{1}, int(starts[n]))
	for first := range n {
		if starts[first] == starts[first+1] {
			continue
		}
		for _, bad := range []int32{-1, 1} { // a column that faults in the loop, and one that does after it
			columns := make([]int32, len(ones))
			for k := int(starts[first+1]) - 1; k < len(columns); k++ {
				columns[k] = bad
			}
			func() {
				defer func() {
					err, _ := recover().(error)
					if fault, ok := errors.AsType[*volley.Fault](err); !ok || fault.Item.X != first {
						t.Fatalf("got %v, want a fault of item %d", err, first)
					}
				}()
				sparseProductKernel.Call(n, starts, columns, ones, []float32{1, -99}, make([]float32, n))
			}()
		}
	}
}

func TestNeighbouringAccumulationsThatOverlapLoseNothing(t *testing.T) {
	const n, size = 1000, 5
	cells, masses := tabulate(n, func(i int) int32 { return int32(i * i % (size - 1)) }), tabulate(n, func(i int) float32 { return float32(i % 9) })
	parts, want := tabulate(n, func(i int) float32 { return float32(i%4) / 4 }), make([]float32, size) // every sum is exact
	loop(n, func(it volley.Item) { shareOut(it, cells, masses, parts, want) })
	onEveryDevice(t, func(t target) {
		got := make([]float32, size)
		t.must(shareOutKernel.Run(t.Context(), t.over(n), cells, masses, parts, got))
		checkSame(t, got, want, "the grid")
	})
}
