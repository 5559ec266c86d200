package conformance

import (
	"testing"

	"github.com/volley-hpc/volley"
	"github.com/volley-hpc/volley/internal/conformance/fenced"
	"github.com/volley-hpc/volley/internal/cpu"
)

// withEachBody forces each rival body in turn, and then lets launches time them.
func withEachBody(t *testing.T, test func(target)) {
	defer func(old int) { cpu.ForcedBody = old }(cpu.ForcedBody)
	for _, body := range []int{0, 1, 2, -1} {
		cpu.ForcedBody = body
		onVectorDevices(t, func(t target) { atThreadCounts(t, test) })
	}
}

func checkSumsOfNumbers(t target, offsets []int, text []byte) {
	const letters = "0123456789-ab"
	random, n := seeded(), len(offsets)-1
	for i := offsets[0]; i < offsets[n]; i++ {
		text[i] = letters[random.IntN(len(letters))]
	}
	want := make([]int, n)
	loop(n, func(it volley.Item) { sumOfNumbers(it, offsets, text, want) })
	for range 4 {
		got := make([]int, n)
		t.must(sumOfNumbersKernel.Run(t.Context(), t.over(n), offsets, text, got))
		checkSame(t, got, want, "%d bytes from %d, by body %d", offsets[n]-offsets[0], offsets[0], cpu.ForcedBody)
	}
}

func TestRivalBodiesGiveTheSameResults(t *testing.T) {
	const n = 1001
	withEachBody(t, func(t target) {
		for _, longest := range []int{1, 20, 64, 100} {
			starts := ragged(n, longest)
			text := fenced.Slice[byte](newRegion(t.T, n*longest), int(starts[n]), true)
			checkSumsOfNumbers(t, tabulate(n+1, func(i int) int { return int(starts[i]) }), text)
		}
	})
}

func TestOffsetsBeyondNarrowLanes(t *testing.T) {
	const n, longest = 300, 20
	starts := ragged(n, longest)
	for _, border := range []int{1<<30 - 1<<20, huge(t, 1<<31)} {
		text := fenced.Slice[byte](newRegion(t, border+n*longest), border+n*longest, true)
		withEachBody(t, func(t target) {
			checkSumsOfNumbers(t, tabulate(n+1, func(i int) int { return border - n*longest/4 + int(starts[i]) }), text)
		})
	}
}

func TestTablesFollowEachLaunchsArguments(t *testing.T) {
	onVectorDevices(t, func(t target) {
		for i, size := range [][2]int{{255, 1}, {256, 1}, {17, 15}, {3, 100}, {3000, 5}} {
			width, n, knee := size[0], size[0]*size[1], float32(i)-1.5
			levels, got, want := tabulate(n, func(i int) int8 { return int8(37 * i) }), make([]float32, n), make([]float32, n)
			loop(n, func(it volley.Item) { toneCurve(it, width, knee, levels, want) })
			t.must(toneCurveKernel.Run(t.Context(), t.over(size[:]...), width, knee, levels, got))
			checkSame(t, got, want, "%v items", size)
		}
	})
}
