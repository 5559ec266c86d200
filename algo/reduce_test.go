package algo_test

import (
	"context"
	"fmt"
	"slices"
	"testing"

	"github.com/volley-hpc/volley"
	"github.com/volley-hpc/volley/algo"
	"github.com/volley-hpc/volley/internal/testdevices"
)

// reduceOn calls the form of a reduction that the target has.
func reduceOn[T algo.Number, R any](t *target, x []T, ofSlice func(context.Context, []T, ...algo.Option) (R, error),
	ofArray func(context.Context, *volley.Array[T], ...algo.Option) (R, error)) (result R) {
	var err error
	if t.arrays {
		result, err = ofArray(t.Context(), lend(t, x), t.on)
	} else {
		result, err = ofSlice(t.Context(), x, t.on)
	}
	t.must(t.giveBack(err))
	return result
}

func testExtremes[T algo.Number](t *target) {
	forInputs(t, []int{1, 129, 1000}, []int{40_000}, func(x []T, name string) {
		want := []T{slices.Min(x), slices.Max(x)}
		checkSame(t, []T{reduceOn(t, x, algo.Min, algo.MinArray), reduceOn(t, x, algo.Max, algo.MaxArray)}, want, name)
		first := func(v T) int { return slices.IndexFunc(x, func(w T) bool { return compare(v, w) == 0 }) }
		got := []int{reduceOn(t, x, algo.ArgMin, algo.ArgMinArray), reduceOn(t, x, algo.ArgMax, algo.ArgMaxArray)}
		checkSame(t, got, []int{first(want[0]), first(want[1])}, "indexes in "+name)
	})
}

func TestExtremes(t *testing.T) {
	everywhere(t, testExtremes[int8], testExtremes[uint16], testExtremes[int32], testExtremes[uint32], testExtremes[int64],
		testExtremes[uint64], testExtremes[celsius], testExtremes[float64])
}

func scanOn[T algo.Number](t *target, dst, src []T, exclusive bool) {
	ofSlice, ofArray := algo.Scan[T], algo.ScanArray[T]
	if exclusive {
		ofSlice, ofArray = algo.ExclusiveScan[T], algo.ExclusiveScanArray[T]
	}
	switch {
	case !t.arrays:
		t.must(ofSlice(t.Context(), dst, src, t.on))
	case len(dst) > 0 && &dst[0] == &src[0]:
		both := lend(t, dst)
		t.must(t.giveBack(ofArray(t.Context(), both, both, t.on)))
	default:
		t.must(t.giveBack(ofArray(t.Context(), lend(t, dst), lend(t, src), t.on)))
	}
}

// summands returns numbers whose sums are the same in any order.
func summands[T algo.Number](t *target, n int) []T {
	if isFloat[T]() {
		return tabulate(n, func(int) T { return T(t.random.IntN(201)-100) / 4 })
	}
	return anyBits[T](t, n)
}

func testSums[T algo.Number](t *target) {
	for _, n := range []int{0, 1, 100, 4096, 4097, 3 * 4096, 20_005} {
		src, sums := summands[T](t, n), make([]T, n+1)
		for i, v := range src {
			sums[i+1] = sums[i] + v
		}
		name := fmt.Sprintf("%d of %T", n, T(0))
		checkSame(t, []T{reduceOn(t, src, algo.Sum, algo.SumArray)}, sums[n:], "sum of "+name)
		for exclusive, want := range map[bool][]T{false: sums[1:], true: sums[:n]} {
			apart, inPlace := anyBits[T](t, n), slices.Clone(src)
			scanOn(t, apart, src, exclusive)
			scanOn(t, inPlace, inPlace, exclusive)
			checkSame(t, apart, want, "scan of "+name)
			checkSame(t, inPlace, want, "scan in place of "+name)
		}
	}
}

func TestSumsAndScans(t *testing.T) {
	everywhere(t, testSums[int8], testSums[uint16], testSums[int32], testSums[int64], testSums[celsius], testSums[float64])
}

func TestFloatsAreScannedInOrderWithinABlock(t *testing.T) {
	everywhere(t, func(t *target) {
		for _, n := range []int{1003, 5000} {
			x := tabulate(n, func(int) float32 { return t.random.Float32() })
			want := make([]float32, min(n, 4096)+1)
			for i := range len(want) - 1 {
				want[i+1] = want[i] + x[i]
			}
			scanOn(t, x, x, false)
			checkSame(t, x[:len(want)-1], want[1:], fmt.Sprint("scan of ", n))
		}
	})
}

// The sums of the blocks are themselves more than a block.
func TestScanOfThreeLevels(t *testing.T) {
	x := make([]int8, 4096*4099)
	for i := 0; i < len(x); i += 1000 {
		x[i] = 1
	}
	if err := algo.Scan(t.Context(), x, x); err != nil {
		t.Fatal(err)
	}
	for i := 0; i < len(x); i += 97 {
		if want := int8(i/1000 + 1); x[i] != want {
			t.Fatalf("element %d is %d, want %d", i, x[i], want)
		}
	}
}

func TestRoundingIsTheSameOnEveryDevice(t *testing.T) {
	const m, n, k = 37, 131, 150
	x := tabulate(n*k, func(i int) float32 { return 1 / float32(i%977+3) })
	var want []float32
	onDevices(t, testdevices.Compiled(), func(t *target) {
		scanned, product, column := make([]float32, len(x)), make([]float32, m*n), make([]float32, m)
		scanOn(t, scanned, x, false)
		matMulOn(t, product, x[:m*k], x, m, n, k)
		matMulOn(t, column, x[:m*k], x[:k], m, 1, k)
		got := append(slices.Concat(scanned, product, column), reduceOn(t, x, algo.Sum, algo.SumArray))
		if want == nil {
			want = got
		}
		checkSame(t, got, want, "results")
	})
}

func testBest[T algo.Number](t *target) {
	forInputs(t, []int{0, 1, 300}, []int{2500, 9000}, func(x []T, name string) {
		ofSlice, ofArray, sign := algo.BottomK[T], algo.BottomKArray[T], 1
		if t.random.IntN(2) == 0 {
			ofSlice, ofArray, sign = algo.TopK[T], algo.TopKArray[T], -1
		}
		order := indexesBy(x, func(a, b T) int {
			if isNaN(a) || isNaN(b) {
				return compare(b, a)
			}
			return sign * compare(a, b)
		})
		for _, k := range []int{0, 1, 4, 70, len(x) + 1} {
			var values []T
			var indexes []int
			var err error
			if t.arrays {
				values, indexes, err = ofArray(t.Context(), lend(t, x), k, t.on)
			} else {
				values, indexes, err = ofSlice(t.Context(), x, k, t.on)
			}
			t.must(t.giveBack(err))
			want, name := order[:min(k, len(x))], fmt.Sprintf("%d with sign %d from %s", k, sign, name)
			checkSame(t, indexes, want, name)
			checkSame(t, values, pick(x, want), name)
		}
	})
}

func TestTopAndBottomK(t *testing.T) {
	everywhere(t, testBest[int8], testBest[uint16], testBest[int32], testBest[uint64], testBest[celsius], testBest[float64])
}
