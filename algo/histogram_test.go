package algo_test

import (
	"fmt"
	"math/big"
	"slices"
	"testing"

	"github.com/volley-hpc/volley/algo"
)

func checkHistogram[T algo.Number](t *target, x []T, bins int, low, width T, binOf func(T) int) {
	got, want := slices.Repeat([]int{-7}, bins), make([]int, bins)
	for _, v := range x {
		if bin := binOf(v); bin >= 0 && bin < bins {
			want[bin]++
		}
	}
	if t.arrays {
		t.must(t.giveBack(algo.HistogramArray(t.Context(), lend(t, got), lend(t, x), low, width, t.on)))
	} else {
		t.must(algo.Histogram(t.Context(), got, x, low, width, t.on))
	}
	checkSame(t, got, want, fmt.Sprintf("%d of %T in %d bins of %v from %v", len(x), low, bins, width, low))
}

func exact[T algo.Number](v T) *big.Int {
	if v < 0 {
		return big.NewInt(int64(v))
	}
	return new(big.Int).SetUint64(uint64(v))
}

func testIntegerHistogram[T algo.Number](t *target) {
	x := slices.Concat(anyBits[T](t, 100), edges[T](), tabulate(200, func(i int) T { return T(i - 100) }))
	for _, low := range edges[T]() {
		for _, width := range []T{1, 49, slices.Max(edges[T]())} {
			checkHistogram(t, x, []int{1, 3, 256, 300}[t.random.IntN(4)], low, width, func(v T) int {
				bin := new(big.Int).Sub(exact(v), exact(low))
				if bin.Div(bin, exact(width)).BitLen() > 30 {
					return -1
				}
				return int(bin.Int64())
			})
		}
	}
}

// Bytes have a kernel of their own when every value has its bin.
func testByteHistogram[T int8 | uint8](t *target) {
	x := anyBits[T](t, 3000)
	for _, low := range []T{0, 1, slices.Min(edges[T]())} {
		for _, bins := range []int{255, 256, 257} {
			checkHistogram(t, x, bins, low, 1, func(v T) int { return int(v) - int(low) })
		}
	}
}

func testFloatHistogram[T algo.Number](t *target) {
	x := append(edges[T](), tabulate(30_000, func(int) T { return T(t.random.NormFloat64() * 20) })...)
	for _, bins := range []int{0, 1, 77} {
		for _, from := range [][2]T{{0, 1}, {T(-3 - t.random.Float64()), T(t.random.Float64())}} {
			binOf := func(v T) int {
				if bin := (v - from[0]) / from[1]; v >= from[0] && bin < 100 {
					return int(bin)
				}
				return -1
			}
			checkHistogram(t, x, bins, from[0], from[1], binOf)
			checkHistogram(t, nil, bins, from[0], from[1], binOf)
		}
	}
}

func TestHistogram(t *testing.T) {
	everywhere(t, testIntegerHistogram[int8], testIntegerHistogram[uint16], testIntegerHistogram[int32], testIntegerHistogram[int64],
		testIntegerHistogram[uint64], testByteHistogram[int8], testByteHistogram[uint8], testFloatHistogram[celsius], testFloatHistogram[float64])
}
