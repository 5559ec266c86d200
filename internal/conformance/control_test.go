package conformance

import (
	"math"
	"slices"
	"testing"

	"github.com/volley-hpc/volley"
)

func TestEachItemRunsOnceAtEveryLength(t *testing.T) {
	onEveryDevice(t, func(t target) {
		atThreadCounts(t, func(t target) {
			r := seeded()
			for n := range pastFourGangs {
				seed, rounds := r.Uint32(), r.IntN(scaled(1000, 4))
				runs, hashes := make([]uint8, n+64), make([]uint32, n+64)
				wantRuns, wantHashes := slices.Clone(runs), slices.Clone(hashes)
				loop(n, func(it volley.Item) { visit(it, seed, rounds, wantRuns, wantHashes) })
				t.must(visitKernel.Run(t.Context(), t.over(n), seed, rounds, runs, hashes))
				checkSame(t, runs, wantRuns, "runs of %d items", n)
				checkSame(t, hashes, wantHashes, "hashes of %d items", n)
			}
		})
	})
}

func TestEachItemRunsOnceInLongRanges(t *testing.T) {
	onEveryDevice(t, func(t target) {
		atThreadCounts(t, func(t target) {
			for _, n := range []int{4095, 65537, scaled(5_000_011, 100_003)} {
				bytes := make([]uint8, n+200)
				t.must(addBytesKernel.Run(t.Context(), t.over(n).From(77), 3, bytes))
				want := slices.Concat(make([]uint8, 77), slices.Repeat([]uint8{3}, n), make([]uint8, 123))
				checkSame(t, bytes, want, "%d items", n)
			}
		})
	})
}

func TestCallRunsEachItemOnceAtEveryLength(t *testing.T) {
	for n := range pastFourGangs {
		bytes := make([]uint8, n+64)
		addBytesKernel.Call(n, 3, bytes)
		checkSame(t, bytes, append(slices.Repeat([]uint8{3}, n), make([]uint8, 64)...), "%d items", n)
	}
}

func TestItemsKnowTheirPlace(t *testing.T) {
	for name, origin := range map[string][3]int64{
		"zero":         {},
		"negative":     {-70, -3, -1},
		"across 2^31":  {1<<31 - 40, -1<<31 - 2, 1<<31 - 1},
		"across 2^32":  {1<<32 - 40, 1<<32 - 2, -1<<32 - 1},
		"at the limit": {volley.MaxIndex - 131, -volley.MaxIndex, volley.MaxIndex - 4},
	} {
		t.Run(name, func(t *testing.T) {
			x0, y0, z0 := huge(t, origin[0]), int(origin[1]), int(origin[2])
			onEveryDevice(t, func(t target) {
				for _, size := range [][3]int{{1, 1, 1}, {131, 1, 1}, {1, 70, 1}, {131, 13, 1}, {67, 7, 4}} {
					r := t.over(size[:]...).From(x0, y0, z0)
					var want []int
					for i := range size[0] * size[1] * size[2] {
						want = append(want, x0+i%size[0], y0+i/size[0]%size[1], z0+i/size[0]/size[1], size[0], size[1], size[2])
					}
					got := make([]int, len(want))
					t.must(locateKernel.Run(t.Context(), r, x0, y0, z0, got))
					checkSame(t, got, want, "size %v", size)
				}
			})
		})
	}
}

func TestEmptyRangesRunNothing(t *testing.T) {
	onEveryDevice(t, func(t target) {
		for _, size := range [][]int{{0}, {1, 0}, {0, 1}, {5, 5, 0}} {
			t.must(saxpyKernel.Run(t.Context(), t.over(size...), 2, nil, nil))
			t.must(saxpyKernel.Run(t.Context(), t.over(size...), 2, []float32{}, []float32{}))
		}
		y := []float32{1}
		t.must(saxpyKernel.Run(t.Context(), t.over(1), 2, []float32{3}, y))
		checkSame(t, y, []float32{7}, "after the empty launches")
	})
	saxpyKernel.Call(0, 2, nil, nil)
}

func TestBadRangesAreErrors(t *testing.T) {
	onEveryDevice(t, func(t target) {
		for name, r := range map[string]volley.Range{
			"negative width":       t.over(-1),
			"negative depth":       t.over(3, 0, -2),
			"two negative sizes":   t.over(-3, -3),
			"too many items":       t.over(math.MaxInt/2, math.MaxInt/2, 11),
			"an end beyond MaxInt": t.over(10).From(math.MaxInt - 5),
			"no axes":              t.over(),
			"four axes":            t.over(1, 1, 1, 1),
		} {
			if total, err := countKernel.Run(t.Context(), r); err == nil {
				t.Errorf("%s: counted %d items without an error", name, total)
			}
		}
	})
}

func TestAccessThatNoItemReachesDoesNothing(t *testing.T) {
	const n = pastFourGangs
	onEveryDevice(t, func(t target) {
		for _, far := range []int{-1, 0, n, math.MaxInt, math.MinInt} {
			for pattern := range 5 {
				exits, out := slices.Repeat([]int32{int32(pattern)}, n), slices.Repeat([]int32{-9}, n)
				if pattern == 4 {
					exits = tabulate(n, func(i int) int32 { return int32(i % 4) })
				}
				t.must(leaveEarlyKernel.Run(t.Context(), t.over(n), far, exits, out))
				checkSame(t, out, slices.Repeat([]int32{-9}, n), "index %d, pattern %d", far, pattern)
			}
		}
	})
}

func TestNestedControlFlowMatchesTheLoop(t *testing.T) {
	const n = 1 << 13
	in, want := tabulate(n, func(i int) int32 { return int32(i * 2731 % n) }), make([]int32, n)
	loop(n, func(it volley.Item) { maze(it, in, want) })
	onEveryDevice(t, func(t target) {
		got := make([]int32, n)
		t.must(mazeKernel.Run(t.Context(), t.over(n), in, got))
		checkSame(t, got, want, "maze")
	})
}
