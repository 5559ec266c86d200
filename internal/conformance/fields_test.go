package conformance

import (
	"slices"
	"testing"

	"github.com/volley-hpc/volley"
)

// All these add small whole numbers, so that floats are exact in any order.

func TestFieldsAccumulateBesideOthersThatAreReadOrStored(t *testing.T) {
	r, n := seeded(), scaled(300_003, 3003)
	values := tabulate(n, func(int) float32 { return float32(r.IntN(20)) })
	for _, length := range []int{1, 5, 3000} {
		keys := tabulate(n, func(int) int32 { return int32(r.IntN(length)) })
		before := tabulate(length+1, func(k int) centre { return centre{Center: float32(k % 7), Sum: 100, Count: 1} })
		want := slices.Clone(before)
		loop(n, func(it volley.Item) { drift(it, keys, values, want) })
		onEveryDevice(t, func(t target) {
			atThreadCounts(t, func(t target) {
				got := slices.Clone(before)
				t.must(driftKernel.Run(t.Context(), t.over(n), keys, values, got))
				checkElements(t, got, want)
			})
		})
	}
}

func TestArrayFieldsAccumulate(t *testing.T) {
	const dim = wideDim - 3
	r, n := seeded(), scaled(30_003, 303)
	values := tabulate(n, func(int) float32 { return float32(r.IntN(20)) })
	before := tabulate(4, func(k int) (c wideCentre) {
		copy(c.Center[:], tabulate(wideDim, func(d int) float32 { return float32(5*k + d) }))
		return c
	})
	want := slices.Clone(before)
	loop(n, func(it volley.Item) { driftWide(it, dim, values, want) })
	onEveryDevice(t, func(t target) {
		atThreadCounts(t, func(t target) {
			got := slices.Clone(before)
			t.must(driftWideKernel.Run(t.Context(), t.over(n), dim, values, got))
			checkElements(t, got, want)
		})
	})
}

func TestInterleavedNumbersAccumulateAcrossRows(t *testing.T) {
	width, height := 67, scaled(5001, 51)
	values := tabulate(width*height, func(i int) float32 { return float32(i % 19) })
	before := tabulate(3*width, func(i int) float32 { return float32(i % 11) })
	want := slices.Clone(before)
	for i := range values {
		driftColumns(volley.Over(width, height).Item(i%width, i/width), values, want)
	}
	onEveryDevice(t, func(t target) {
		atThreadCounts(t, func(t target) {
			got := slices.Clone(before)
			t.must(driftColumnsKernel.Run(t.Context(), t.over(width, height), values, got))
			checkSame(t, got, want, "triples")
		})
	})
}

func checkElements[T comparable](t testing.TB, got, want []T) {
	t.Helper()
	for i := range want {
		if got[i] != want[i] {
			t.Fatalf("element %d of %d is %+v, want %+v", i, len(want), got[i], want[i])
		}
	}
}

func TestStructsOfMixedFieldsAreCopiedWhole(t *testing.T) {
	const n = pastFourGangs
	numbered := func(first int) []order {
		return tabulate(n, func(i int) order {
			i += first
			return order{int64(i) << 30, i%3 == 0, [10]byte{0: byte(i), 5: 1, 9: byte(3 * i)}, int32(-i), float64(i) / 7, byte(i), int16(i * 99), float32(i) / 3, byte(i + 1)}
		})
	}
	places, orders := tabulate(n, func(i int) int32 { return int32(i * 5 % n) }), numbered(0)
	onEveryDevice(t, func(t target) {
		got, want := numbered(n), numbered(n)
		check := func(name string, err error, items int, item func(volley.Item)) {
			t.must(err)
			if loop(items, item); !slices.Equal(got, want) {
				t.Fatalf("%s differs from a loop", name)
			}
		}
		check("copyTerms", copyTermsKernel.Run(t.Context(), t.over(n), places, orders, got), n, func(it volley.Item) { copyTerms(it, places, orders, want) })
		check("swapOrders", swapOrdersKernel.Run(t.Context(), t.over(n/2), got), n/2, func(it volley.Item) { swapOrders(it, want) })
		check("pickOrders", pickOrdersKernel.Run(t.Context(), t.over(n), places, orders, got), n, func(it volley.Item) { pickOrders(it, places, orders, want) })
	})
}
