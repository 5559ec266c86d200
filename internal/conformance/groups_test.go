package conformance

import (
	"context"
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/volley-hpc/volley"
)

func everywhere(t *testing.T, test func(target)) {
	onEveryDevice(t, func(t target) { atThreadCounts(t, test) })
}

func randomValues[T integer](n int, below uint32) []T {
	random := seeded()
	return tabulate(n, func(int) T { return T(random.Uint32N(below)) })
}

func TestTiledTranspose(t *testing.T) {
	const width, height = 80, 48
	in := randomValues[int32](width*height, 1000)
	want := tabulate(len(in), func(i int) int32 { return in[i%height*width+i/height] })
	everywhere(t, func(t target) {
		got := make([]int32, len(in))
		t.must(transposeTiledKernel.Run(t.Context(), t.over(width, height), in, got))
		checkSame(t, got, want, "transpose")
	})
}

func TestTiledProduct(t *testing.T) {
	const n = 40
	values := randomValues[int32](2*n*n, 1000)
	a, b := values[:n*n], values[n*n:]
	want := tabulate(n*n, func(i int) (sum int32) {
		for k := range n {
			sum += a[i/n*n+k] * b[k*n+i%n]
		}
		return sum
	})
	everywhere(t, func(t target) {
		got := make([]int32, n*n)
		t.must(multiplyTiledKernel.Run(t.Context(), t.over(n, n), n, a, b, got))
		checkSame(t, got, want, "product")
	})
}

func TestTreeSumInLocalMemory(t *testing.T) {
	in := randomValues[int32](64*37, 1000)
	want := make([]int32, 37)
	for i, v := range in {
		want[i/64] += v
	}
	everywhere(t, func(t target) {
		got := make([]int32, len(want))
		t.must(sumByTreeKernel.Run(t.Context(), t.over(len(in)), 64, in, got))
		checkSame(t, got, want, "sums")
	})
	var onStack [1]int32
	sumByTreeKernel.Call(64, 64, in, onStack[:])
	checkSame(t, onStack[:], want[:1], "Call")
}

func TestScanInGroupsOfThreeAxes(t *testing.T) {
	in := randomValues[int64](12*15*4, 1000)
	want := slices.Clone(in)
	for at := range want {
		g, i := at/30, at%30
		want[at] += int64(-4 + g%4*3 + i%3 + 10*(7+g/4%3*5+i/3%5) + 100*(1+g/12*2+i/15))
		if i > 0 {
			want[at] += want[at-1]
		}
	}
	everywhere(t, func(t target) {
		got := make([]int64, len(in))
		t.must(scanGroupsKernel.Run(t.Context(), t.over(12, 15, 4).From(-4, 7, 1), in, got))
		checkSame(t, got, want, "scan")
	})
}

func TestLocalHistogram(t *testing.T) {
	in, want := randomValues[uint8](48*scaled(500, 20), 100), make([]int32, 100)
	for _, b := range in {
		want[b]++
	}
	everywhere(t, func(t target) {
		got := make([]int32, len(want))
		t.must(countInGroupsKernel.Run(t.Context(), t.over(len(in)), in, got))
		checkSame(t, got, want, "counts")
	})
}

func TestLoopThatEndsOnASharedValue(t *testing.T) {
	in := randomValues[uint32](12*20, 5000)
	want := tabulate(len(in), func(x int) uint32 {
		var seen [40]uint32
		v := in[x]
		for rounds, largest := 0, slices.Max(in[x/12*12:][:12]); rounds == 0 || largest > 9; rounds++ {
			seen[int(v%7)+rounds] += v
			v, largest = v/2, largest/2
		}
		return seen[x%9] + v
	})
	everywhere(t, func(t target) {
		got := make([]uint32, len(in))
		t.must(halveUntilSmallKernel.Run(t.Context(), t.over(len(in)), in, got))
		checkSame(t, got, want, "results")
	})
}

func TestGroupsReduceAsItemsDo(t *testing.T) {
	for _, size := range [][3]int{{10, 3, 2}, {70, 9, 4}, {scaled(2890, 1310), 3, 2}} {
		width, height, random := size[0], size[1], seeded()
		in := tabulate(width*height*size[2], func(int) float32 { return float32(random.NormFloat64()) })
		opposite := func(i, side int) int { return i/side*side + side - 1 - i%side }
		items := tabulate(len(in), func(i int) float32 {
			return in[(opposite(i/width/height, 2)*height+opposite(i/width%height, 3))*width+opposite(i%width, 10)]
		})
		everywhere(t, func(t target) {
			r := t.over(size[:]...).From(-7)
			want, err := sumUngroupedKernel.Run(t.Context(), r, items)
			t.must(err)
			got, err := sumMirroredKernel.Run(t.Context(), r, in)
			t.must(err)
			checkSame(t, []float32{got}, []float32{want}, "the sum over %v", size)

			rows := make([]volley.Best[float32], height*size[2])
			t.must(bestMirroredKernel.Run(t.Context(), r, in, rows))
			for i, best := range rows {
				row := items[i*width:][:width]
				at := volley.Index{X: slices.Index(row, slices.Max(row)) - 7, Y: i % height, Z: i / height}
				if best.Value != slices.Max(row) || best.At != at {
					t.Fatalf("row %d of %v: got %v, want %v at %v", i, size, best, slices.Max(row), at)
				}
			}
		})
	}
}

func TestRangeMustBeAMultipleOfTheGroup(t *testing.T) {
	const want = "the range, 32x17x1, is not a multiple of the work-group, 16x16x1"
	onEveryDevice(t, func(t target) {
		if err := transposeTiledKernel.Run(t.Context(), t.over(32, 17), nil, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
		t.must(transposeTiledKernel.Run(t.Context(), t.over(0, 16), nil, nil))
	})
	waitInGroupsKernel.Call(8, []int{1})
	defer func() {
		if failure := recover(); !strings.Contains(fmt.Sprint(failure), "not a multiple") {
			t.Errorf("Call panicked with %v", failure)
		}
	}()
	waitInGroupsKernel.Call(9, []int{1})
}

func TestFaultInAGroupNamesItsItem(t *testing.T) {
	everywhere(t, func(t target) {
		const n = 6 * 10 * 4
		_, sumErr := sumMirroredKernel.Run(t.Context(), t.over(20, 3, 4).From(-7), make([]float32, n-1))
		scanErr := scanGroupsKernel.Run(t.Context(), t.over(6, 10, 4).From(-4, 7, 1), make([]int64, n), make([]int64, n-1))
		for err, want := range map[error]volley.Index{sumErr: {X: 12, Y: 2, Z: 3}, scanErr: {X: 1, Y: 16, Z: 4}} {
			if fault, ok := errors.AsType[*volley.Fault](err); !ok || fault.Item != want || !strings.HasSuffix(fault.File, "/groups.go") {
				t.Errorf("got %v, want a fault in item %v", err, want)
			}
		}
	})
}

func TestEndlessLoopOfBarriersIsCancelled(t *testing.T) {
	onEveryDevice(t, func(t target) {
		before := runtime.NumGoroutine()
		ctx, cancel := context.WithTimeout(t.Context(), 5*time.Millisecond)
		defer cancel()
		if err := waitInGroupsKernel.Run(ctx, t.over(8), []int{math.MaxInt}); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("got %v", err)
		}
		if left := runtime.NumGoroutine() - before; left >= 8 {
			t.Errorf("%d goroutines were left", left)
		}
	})
}

func TestAtomicResultsAreUnique(t *testing.T) {
	n := 3 * scaled(20_000, 500)
	want := tabulate(n/3*2, func(i int) int32 { return int32(i + i/2 + 1) })
	everywhere(t, func(t target) {
		got := make([]int32, len(want))
		t.must(takeTicketsKernel.Run(t.Context(), t.over(n), make([]atomic.Int64, 1), got))
		slices.Sort(got)
		checkSame(t, got, want, "owners")
	})
}

func TestAtomicUpdatesAreNotLost(t *testing.T) {
	in := randomValues[uint32](scaled(20_000, 500), math.MaxUint32)
	want := []uint32{1, 1, slices.Min(in), slices.Max(in)}
	for i, v := range in {
		want[i%2] *= v | 1
	}
	everywhere(t, func(t target) {
		got, sums := []uint32{1, 1, math.MaxUint32, 0}, make([]float32, 2)
		t.must(updateAtomicallyKernel.Run(t.Context(), t.over(len(in)), in, got[:2], got[2:], sums))
		checkSame(t, got, want, "products and bounds")
		checkSame(t, sums, []float32{float32(len(in)), 1}, "sums")
	})
}

func TestLargeArraysWithVaryingIndexes(t *testing.T) {
	in, p := randomValues[uint8](pastFourGangs+20, 256), palette{2, [64]int16(randomValues[int16](64, 1000))}
	want := make([]int16, pastFourGangs)
	loop(len(want), func(it volley.Item) { medians(it, p, in, want) })
	everywhere(t, func(t target) {
		got := make([]int16, len(want))
		t.must(mediansKernel.Run(t.Context(), t.over(len(want)), p, in, got))
		checkSame(t, got, want, "medians")
		clear(got)
		mediansKernel.Call(len(want), p, in, got)
		checkSame(t, got, want, "medians by Call")
	})
}

func TestCopyBetweenOverlappingArguments(t *testing.T) {
	onEveryDevice(t, func(t target) {
		for to := range 5 {
			got := randomValues[int32](30, 1000)
			want := slices.Clone(got)
			copy(want[to:][:17], want[2:])
			t.must(copyRowKernel.Run(t.Context(), t.over(1), 20, got[to:], got[2:]))
			checkSame(t, got, want, "a copy from 2 to %d", to)
		}
	})
}
