package overhead

import (
	"fmt"
	"runtime"
	"testing"

	"github.com/volley-hpc/volley"
)

// BenchmarkMemory reports what a float reduction allocates: B/op launch after
// launch, and cold-B for one launch that finds every pool empty.
func BenchmarkMemory(b *testing.B) {
	for _, side := range []int{10, 1000, 100_000} {
		b.Run(fmt.Sprintf("range=%dx%d", side, side), func(b *testing.B) {
			launch := func() {
				if _, err := farnessKernel.Run(b.Context(), volley.Over(side, side)); err != nil {
					b.Fatal(err)
				}
			}
			launch() // starts the workers and checks for stale code
			b.ReportAllocs()
			for b.Loop() {
				launch()
			}

			// A sync.Pool keeps its items through one collection.
			runtime.GC()
			runtime.GC()
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			launch()
			runtime.ReadMemStats(&after)
			b.ReportMetric(float64(after.TotalAlloc-before.TotalAlloc), "cold-B")
		})
	}
}
