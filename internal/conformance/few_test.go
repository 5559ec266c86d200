package conformance

import (
	"math"
	"testing"

	"github.com/volley-hpc/volley"
	"github.com/volley-hpc/volley/internal/cpu"
)

// withLongItems has launches take their items as they find them, and then as long.
func withLongItems(t *testing.T, test func(target)) {
	defer func(old float64) { cpu.Magnification = old }(cpu.Magnification)
	for _, cpu.Magnification = range []float64{1, 1 << 24} {
		onVectorDevices(t, func(t target) { atThreadCounts(t, test) })
	}
}

func checkTotal[T comparable](t target, r volley.Range, got, want func() (T, error), alike func(a, b T) bool) {
	t.Helper()
	a, err := got()
	t.must(err)
	b, err := want()
	if t.must(err); !alike(a, b) {
		t.Fatalf("over %v: got %v, want %v", r, a, b)
	}
}

func TestFewLongItemsReduceInTheUsualTree(t *testing.T) {
	const trips = 5
	random, ctx := seeded(), t.Context()
	withLongItems(t, func(t target) {
		for _, size := range [][3]int{{1, 1, 1}, {2, 1, 1}, {7, 1, 1}, {33, 1, 1}, {256, 1, 1}, {700, 1, 1}, {3, 2, 1}, {300, 3, 1}, {40, 2, 2}} {
			for _, value := range []func(int) float32{
				func(int) float32 { return float32(math.Ldexp(random.NormFloat64(), random.IntN(20))) },
				func(int) float32 { return float32(math.Copysign(0, -1)) },
			} {
				r, values := t.over(size[:]...), tabulate(size[0]*size[1]*size[2], value)
				weights := tabulate(len(values), func(i int) float32 { return dampen(volley.Over(1).Item(0), trips, values[i:]) })
				checkTotal(t, r, func() (float32, error) { return sumWeightsKernel.Run(ctx, r, trips, values) },
					func() (float32, error) { return sumFloat32Kernel.Run(ctx, r, weights) }, same)
				checkTotal(t, r, func() (volley.Best[float32], error) { return heaviestKernel.Run(ctx, r, trips, values) },
					func() (volley.Best[float32], error) { return whereGreatestFloat32Kernel.Run(ctx, r, weights) },
					func(a, b volley.Best[float32]) bool { return a.At == b.At && same(a.Value, b.Value) })
				got, want := make([]float32, size[1]*size[2]), make([]float32, size[1]*size[2])
				t.must(rowWeightsKernel.Run(ctx, r, trips, values, got))
				t.must(rowSumsKernel.Run(ctx, r, weights, want))
				checkSame(t, got, want, "rows of %v", size)
			}
		}
	})
}

func TestAnItemForEachChunk(t *testing.T) {
	const n, skipped = 1000, 2
	random := seeded()
	withLongItems(t, func(t target) {
		for _, items := range []int{1, 2, 3, 7, 14, 20} {
			values := tabulate((skipped+items)*n, func(int) float64 { return random.NormFloat64() })
			got, want := make([]float64, len(values)), make([]float64, len(values))
			totals := tabulate(items, func(i int) float64 { return sumChunks(volley.Item{X: skipped + i}, n, values, want) })
			r := t.over(items).From(skipped)
			checkTotal(t, r, func() (float64, error) { return sumChunksKernel.Run(t.Context(), r, n, values, got) },
				func() (float64, error) { return sumFloat64Kernel.Run(t.Context(), t.over(items), totals) }, same)
			checkSame(t, got, want, "%d chunks", items)

			last, short := volley.Item{X: skipped + items - 1}, got[:len(got)-1]
			_, err := sumChunksKernel.Run(t.Context(), r, n, values, short)
			checkFault(t, err, "sumChunks", volley.Index{X: last.X}, goPanicOf(func() { sumChunks(last, n, values, short) }))
		}
	})
}
