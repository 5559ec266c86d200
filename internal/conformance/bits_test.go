package conformance

import (
	"fmt"
	"math"
	"testing"
)

// roughValues have sums whose bits depend on the order of the terms.
func roughValues[T float](n int) []T {
	r := seeded()
	return tabulate(n, func(int) T { return T(math.Ldexp(r.Float64()-0.4, r.IntN(12))) })
}

// floatTotals prints the exact totals of every kind of ordered reduction.
func floatTotals(t target) (totals []string) {
	for _, size := range reductionSizes() {
		n, r := size[0]*size[1]*size[2], t.over(size[:]...)
		narrow, rows := roughValues[float32](n), make([]float32, size[1]*size[2])
		sum32, err := sumFloat32Kernel.Run(t.Context(), r, narrow)
		t.must(err)
		sum64, err := sumFloat64Kernel.Run(t.Context(), r, roughValues[float64](n))
		t.must(err)
		fields, err := measureKernel.Run(t.Context(), r, narrow)
		t.must(err)
		t.must(rowSumsKernel.Run(t.Context(), r, narrow, rows))
		totals = append(totals, fmt.Sprintf("size %v: %x %x %x %x", size, sum32, sum64, fields, rows))
	}
	return totals
}

func TestFloatTotalsHaveTheSameBitsAtAnyWidthAndThreadCount(t *testing.T) {
	var want []string
	onCompiledDevices(t, func(t target) {
		atThreadCounts(t, func(t target) {
			got := floatTotals(t)
			if want == nil {
				want = got
			}
			for i := range want {
				if got[i] != want[i] {
					t.Errorf("got %.200s, but the first run gave %.200s", got[i], want[i])
				}
			}
		})
	})
}

func TestCallAndRunGiveTheSameBits(t *testing.T) {
	values := roughValues[float32](scaled(3_000_017, 20_011))
	onCompiledDevices(t, func(t target) {
		for n := 0; n <= len(values); n += 1 + n/8 {
			run, err := sumFloat32Kernel.Run(t.Context(), t.over(n), values)
			t.must(err)
			row := make([]float32, 1)
			t.must(rowSumsKernel.Run(t.Context(), t.over(n), values, row))
			checkSame(t, []float32{sumFloat32Kernel.Call(n, values), row[0]}, []float32{run, run}, "Call and along=X, %d items", n)
		}
	})
}

func TestFloatSumIsNearTheExactSum(t *testing.T) {
	// Added in order, these drift by thousands of ULPs.
	n := scaled(1<<22, 1<<17)
	values, want := tabulate(n, func(i int) float32 { return 0.1 + float32(i%3) }), 0.0
	for i, v := range values[:3] {
		want += float64(v) * float64((n-i+2)/3)
	}
	onCompiledDevices(t, func(t target) {
		for _, size := range [][]int{{n}, {256, n / 256}, {1, n}} {
			got, err := sumFloat32Kernel.Run(t.Context(), t.over(size...), values)
			if err != nil || math.Abs(float64(got)-want) > 16*0x1p-24*want {
				t.Errorf("size %v: got %v, %v, want about %v", size, got, err, want)
			}
		}
	})
}
