package conformance

import (
	"context"
	"errors"
	"math"
	"slices"
	"testing"

	"github.com/volley-hpc/volley"
	"github.com/volley-hpc/volley/internal/conformance/fenced"
	"github.com/volley-hpc/volley/internal/cpu"
)

func TestAnItemSeesItsOwnStoresThroughAnotherSlice(t *testing.T) {
	const n, pitch, width = pastFourGangs, 40, 21
	onVectorDevices(t, func(t target) {
		for shift := range 4 {
			got := tabulate(8*n+4, func(i int) int32 { return int32(10 * i) })
			want := slices.Clone(got)
			t.must(handOnKernel.Run(t.Context(), t.over(n), got[shift:], got))
			loop(n, func(it volley.Item) { handOn(it, want[shift:], want) })
			checkSame(t, got, want, "fields, %d apart", shift)

			rows := tabulate(pitch*n, func(i int) float32 { return float32(i % 7) })
			wantRows := slices.Clone(rows)
			t.must(doubleRowsKernel.Run(t.Context(), t.over(n), pitch, width, rows[shift:], rows))
			loop(n, func(it volley.Item) { doubleRows(it, pitch, width, wantRows[shift:], wantRows) })
			checkSame(t, rows, wantRows, "rows, %d apart", shift)
		}
	})
}

func TestALoopSeesWhatEarlierTripsStored(t *testing.T) {
	const n, pitch = 5, 200
	onVectorDevices(t, func(t target) {
		for distance := range 70 {
			got := tabulate(n*pitch, func(i int) uint8 { return uint8(7 * i) })
			want, wantTotal := slices.Clone(got), 0
			total, err := extendRowKernel.Run(t.Context(), t.over(n), pitch, distance, got)
			t.must(err)
			loop(n, func(it volley.Item) { wantTotal += extendRow(it, pitch, distance, want) })
			checkSame(t, got, want, "at a distance of %d", distance)
			checkSame(t, []int{total}, []int{wantTotal}, "the total at a distance of %d", distance)
		}
	})
}

// checkFaultAt wants a fault at one item.
func checkFaultAt(t target, err error, x int) {
	t.Helper()
	if fault, ok := errors.AsType[*volley.Fault](err); !ok || fault.Item.X != x {
		t.Errorf("got %v, want a fault at item %d", err, x)
	}
}

func TestATableMayBeShorterThanItsIndexCouldReach(t *testing.T) {
	const n = pastFourGangs
	onEveryDevice(t, func(t target) {
		for _, entries := range []int{1, 3, 10, 255, 256} {
			table := tabulate(entries, func(i int) uint8 { return uint8(200 - 3*i) })
			src, got := tabulate(n, func(i int) uint8 { return uint8(i * 7 % entries) }), make([]uint8, n)
			t.must(translateKernel.Run(t.Context(), t.over(n), table, got, src))
			checkSame(t, got, tabulate(n, func(i int) uint8 { return table[src[i]] }), "%d entries", entries)
			if src[100] = uint8(entries); entries < 256 {
				checkFaultAt(t, translateKernel.Run(t.Context(), t.over(n), table, got, src), 100)
			}
		}
	})
}

func TestACoordinateMayBeHuge(t *testing.T) {
	const n, width = pastFourGangs, 13
	huge(t, 1<<40)
	onEveryDevice(t, func(t target) {
		image, places := tabulate(width*9, func(i int) uint8 { return uint8(i) }), tabulate(2*n, func(i int) float32 { return float32(i % 11) })
		places[2*70], places[2*200+1] = 1<<32+2, 1<<40
		got, want := make([]uint8, n), make([]uint8, n)
		t.must(sampleAtKernel.Run(t.Context(), t.over(n), width, places, got, image))
		loop(n, func(it volley.Item) { sampleAt(it, width, places, want, image) })
		checkSame(t, got, want, "clamped")
		places[2*30] = -1 << 32
		checkFaultAt(t, sampleAtKernel.Run(t.Context(), t.over(n), width, places, got, image), 30)
	})
}

func TestRowsOfUnequalLengths(t *testing.T) {
	onEveryDevice(t, func(t target) {
		r := seeded()
		for _, n := range []int{1, 2, 3, 4, 5, 90} {
			starts := make([]int32, n+1)
			for i := range n {
				starts[i+1] = starts[i] + r.Int32N(3)*r.Int32N(30)
			}
			values, got, want := tabulate(int(starts[n])+1, func(i int) float32 { return float32(i) }), make([]float32, n), make([]float32, n)
			t.must(sparseRowsKernel.Run(t.Context(), t.over(n), starts, values, got))
			loop(n, func(it volley.Item) { sparseRows(it, starts, values, want) })
			checkSame(t, got, want, "%d rows", n)
			starts[n] += 2
			checkFaultAt(t, sparseRowsKernel.Run(t.Context(), t.over(n), starts, values, got), n-1)
		}
	})
}

func TestMatrixProductsOfAwkwardSizes(t *testing.T) {
	onVectorDevices(t, func(t target) {
		for _, size := range [][4]int{{64, 24, 1, 32}, {131, 29, 2, 37}, {7, 50, 1, 40}, {70, 5, 3, 33}, {130, 1, 1, 9}, {64, 3, 2, 40}, {65, 25, 1, scaled(4200, 31)}} {
			width, height, planes, depth := size[0], size[1], size[2], size[3]
			a, b := tabulate(height*depth, func(i int) float32 { return float32(i % 5) }), make([]float32, planes*depth*width)
			got, want, r := make([]float32, width*height*planes), make([]float32, width*height*planes), t.over(width, height, planes)
			for round := range 2 { // the second must not find the first's columns
				for i := range b {
					b[i] = float32((i + round) % 7)
				}
				t.must(multiplyKernel.Run(t.Context(), r, depth, a, b, got))
				for i := range want {
					multiply(r.Item(i%width, i/width%height, i/width/height), depth, a, b, want)
				}
				checkSame(t, got, want, "%v", size)
			}
		}
	})
}

func TestProductsWithATranspose(t *testing.T) {
	onVectorDevices(t, func(t target) {
		checkRowProducts(t, multiplyRowsFloat32Kernel.Run)
		checkRowProducts(t, multiplyRowsFloat64Kernel.Run)
		checkRowProducts(t, multiplyRowsInt32Kernel.Run)
	})
}

func checkRowProducts[T float32 | float64 | int32](t target, run func(ctx context.Context, r volley.Range, skipped, depth int, a, b, dst []T) error) {
	sizes := [][5]int{{128, 24, 1, 0, 64}, {171, 29, 2, 3, 38}, {200, 50, 1, 0, 3}, {150, 70, 1, 1, 6}, {70, 5, 3, 0, 33}, {10, 300, 2, 1, 50}, {65, 7, 1, 2, scaled(4200, 31)}}
	for _, size := range sizes {
		width, height, planes, skipped, depth := size[0], size[1], size[2], size[3], size[4]
		a, b := tabulate(height*depth, func(i int) T { return T(i % 5) }), make([]T, planes*width*depth)
		got, want, r := make([]T, width*height*planes), make([]T, width*height*planes), t.over(width, height, planes)
		for round := range 2 { // the second must not find the first's rows
			for i := range b {
				b[i] = T((i + round) % 7)
			}
			t.must(run(t.Context(), r, skipped, depth, a, b, got))
			for i := range want {
				multiplyRows(r.Item(i%width, i/width%height, i/width/height), skipped, depth, a, b, want)
			}
			checkSame(t, got, want, "%v", size)
		}
		if err := run(t.Context(), r, skipped, depth, a, b[:len(b)-1], got); !errors.As(err, new(*volley.Fault)) {
			t.Errorf("%v with b too short: got %v, want a fault", size, err)
		}
	}
}

func TestALoopHoldsOnlyASumOfItsOwn(t *testing.T) {
	const width, height = 150, 20
	onVectorDevices(t, func(t target) {
		for _, size := range [][2]int{{width, 9}, {width + 3, 9}, {width - 1, 9}, {63, 9}, {5, 9}, {0, 9}, {width, 0}} {
			pitch, depth := size[0], size[1]
			a, b := tabulate(height*depth, func(i int) int32 { return int32(i % 5) }), tabulate(width*depth, func(i int) int32 { return int32(i % 7) })
			got := tabulate(min(depth, 1)*(height*pitch+width), func(i int) int32 { return int32(i) })
			want, r := slices.Clone(got), t.over(width, height)
			t.must(addProductsKernel.Run(t.Context(), r, pitch, depth, a, b, got))
			for i := range width * height {
				addProducts(r.Item(i%width, i/width, 0), pitch, depth, a, b, want)
			}
			checkSame(t, got, want, "pitch %d, depth %d", pitch, depth)
		}
	})
}

func TestStreamedStoresAtEveryAlignment(t *testing.T) {
	const n = 2 * pastFourGangs
	defer func(old float64) { cpu.Magnification = old }(cpu.Magnification)
	cpu.Magnification = 1 << 24
	onVectorDevices(t, func(t target) {
		src := tabulate(n, func(i int) float32 { return float32(i + 1) })
		for skew := range 17 {
			got, want := make([]float32, n+32), make([]float32, n+32)
			loop(n, func(it volley.Item) { forward(it, want[skew:], src) })
			t.must(forwardFloat32Kernel.Run(t.Context(), t.over(n), got[skew:], src))
			checkSame(t, got, want, "%d elements in", skew)
		}
	})
}

func TestShortCallsOfEveryLength(t *testing.T) {
	const most = 300
	a, b := tabulate(most, func(i int) int8 { return int8(37*i - 128) }), tabulate(most, func(i int) uint8 { return uint8(255 - 29*i) })
	values := tabulate(most, func(i int) float32 { return 1 / float32(i+1) })
	var want [3]int32
	for n := 1; n <= most; n++ {
		for i, v := range dotBytes(volley.Over(n).Item(n-1), a, b) {
			want[i] += v
		}
		got := dotBytesKernel.Call(n, a[:n], b[:n])
		checkSame(t, got[:], want[:], "products of %d bytes", n)

		total, err := sumFloat32Kernel.Run(t.Context(), volley.Over(n), values)
		if err != nil {
			t.Fatal(err)
		}
		checkSame(t, []float32{sumFloat32Kernel.Call(n, values[:n])}, []float32{total}, "a sum of %d", n)

		copied, plain := make([]float32, most), make([]float32, most)
		loop(n, func(it volley.Item) { forward(it, plain, values) })
		forwardFloat32Kernel.Call(n, copied, values)
		checkSame(t, copied, plain, "a copy of %d", n)
	}
}

func TestALoadBeforeTheLoopsTestReadsNoFurther(t *testing.T) {
	const n, pitch, last = 256, 24, 9
	src := fenced.Slice[int32](newRegion(t, 4*n*pitch), (n-1)*pitch+last+3, true)
	for i := range src {
		src[i] = int32(i%5 - 1)
	}
	onVectorDevices(t, func(t target) {
		got, want := make([]int32, n), make([]int32, n)
		t.must(sumAheadKernel.Run(t.Context(), t.over(n), pitch, last, got, src))
		loop(n, func(it volley.Item) { sumAhead(it, pitch, last, want, src) })
		checkSame(t, got, want, "sums")
	})
}

func TestLoopsOfAGroupAgainstUnreadablePages(t *testing.T) {
	const n = 32
	onVectorDevices(t, func(t target) {
		for _, atEnd := range []bool{false, true} {
			src := fenced.Slice[int32](newRegion(t.T, 4*n), n, atEnd)
			copy(src, tabulate(n, func(int) int32 { return 1 }))
			from, to := slices.Clone(src), slices.Clone(src)
			t.must(sumFromPlaceKernel.Run(t.Context(), t.over(n), n, from, src))
			t.must(sumToPlaceKernel.Run(t.Context(), t.over(n), to, src))
			checkSame(t, from, tabulate(n, func(i int) int32 { return int32(n - i%16) }), "sums from each place")
			checkSame(t, to, tabulate(n, func(i int) int32 { return int32(i % 16) }), "sums to each place")
		}
	})
}

func TestAnUnrolledLoopReadsNoFurther(t *testing.T) {
	src := fenced.Slice[int32](newRegion(t, 4), 1, true)
	src[0] = 7
	onVectorDevices(t, func(t target) {
		got := make([]int32, 200)
		t.must(sumFewKernel.Run(t.Context(), t.over(len(got)), len(src), got, src))
		checkSame(t, got, slices.Repeat(src, len(got)), "sums")
	})
}

func TestAnItemAppendsAtItsOwnEnd(t *testing.T) {
	const items, n = 150, 6
	src := tabulate(items+n, func(i int) int32 { return int32(i%7 - 2) })
	onVectorDevices(t, func(t target) {
		ends := tabulate(items, func(i int) int { return i * n })
		got, want, wantEnds := make([]int32, items*n), make([]int32, items*n), slices.Clone(ends)
		t.must(appendPositiveKernel.Run(t.Context(), t.over(items), n, ends, got, src))
		loop(items, func(it volley.Item) { appendPositive(it, n, wantEnds, want, src) })
		checkSame(t, got, want, "lists")
		checkSame(t, ends, wantEnds, "ends")
	})
}

func TestARowOfABandMayMakeNoStore(t *testing.T) {
	const height, depth = 24, 9
	onVectorDevices(t, func(t target) {
		for _, width := range []int{1, 3, 70} {
			n, r := width*height, t.over(width, height)
			cleared := tabulate(n, func(i int) bool { return i/width%3 == 0 })
			factors := tabulate(depth*max(width, height), func(i int) uint32 { return uint32(i) })
			got, want, products := make([]uint32, 2*n), make([]uint32, 2*n), make([]uint32, n)
			t.must(clearSomeKernel.Run(t.Context(), r, depth, cleared, factors, factors, got, products))
			for i := range n {
				clearSome(r.Item(i%width, i/width), depth, cleared, factors, factors, want, products)
			}
			checkSame(t, got, want, "%d wide", width)
		}
	})
}

func TestAPackageVariableIsReadAtEachLaunch(t *testing.T) {
	const n = pastFourGangs
	src, initial := tabulate(n+5, func(i int) float32 { return float32(int(1) << (i % 4)) }), taps
	onEveryDevice(t, func(t target) {
		for name, change := range map[string]func(){
			"nothing":        func() {},
			"an offset":      func() { taps[0].at = 5 },
			"a weight":       func() { taps[1].weight = 8 },
			"a zero's signs": func() { taps[0].weight, taps[1].weight = float32(math.Copysign(0, -1)), float32(math.Copysign(0, -1)) },
		} {
			change()
			got, want := make([]float32, n), make([]float32, n)
			err := tappedKernel.Run(t.Context(), t.over(n), got, src)
			loop(n, func(it volley.Item) { tapped(it, want, src) })
			taps = initial
			t.must(err)
			checkSame(t, got, want, "after changing %s", name)
		}
	})
}
