package conformance

import (
	"context"
	"math"
	"slices"
	"strconv"
	"testing"

	"github.com/volley-hpc/volley"
	"github.com/volley-hpc/volley/internal/prereq"
)

// reductionSizes reach tails, several blocks, odd numbers of rows, and several threads.
func reductionSizes() [][3]int {
	return [][3]int{
		{1, 1, 1}, {31, 1, 1}, {257, 1, 1}, {1, 67, 1}, {67, 7, 3}, {1031, 3, 1},
		{scaled(150_007, 5003), 1, 1}, {scaled(601, 33), 203, 1},
	}
}

func indexOf(rank int, size [3]int) volley.Index {
	return volley.Index{X: rank % size[0], Y: rank / size[0] % size[1], Z: rank / size[0] / size[1]}
}

// firstBest finds the first of values that is best, which slices.Min or slices.Max gave.
func firstBest[T number](values []T, best T, size [3]int) volley.Best[T] {
	rank := slices.IndexFunc(values, func(v T) bool { return v == best || math.IsNaN(float64(v)) })
	return volley.Best[T]{Value: values[rank], At: indexOf(rank, size)}
}

type reduceRun[T, R any] = func(context.Context, volley.Range, []T) (R, error)

// reducers are the launchers for one type of total.
type reducers[T number] struct {
	sum, least, greatest      reduceRun[T, T]
	whereLeast, whereGreatest reduceRun[T, volley.Best[T]]
	tally                     func(context.Context, volley.Range, []int32, []T, []T) error
}

// totalTests hides the type of reducers.
type totalTests interface {
	everyForm(target)
	emptyRanges(target)
	accumulate(target)
}

var (
	int8Totals = reducers[int8]{
		sumInt8Kernel.Run, leastInt8Kernel.Run, greatestInt8Kernel.Run,
		whereLeastInt8Kernel.Run, whereGreatestInt8Kernel.Run, tallyInt8Kernel.Run,
	}
	uint16Totals = reducers[uint16]{
		sumUint16Kernel.Run, leastUint16Kernel.Run, greatestUint16Kernel.Run,
		whereLeastUint16Kernel.Run, whereGreatestUint16Kernel.Run, tallyUint16Kernel.Run,
	}
	int32Totals = reducers[int32]{
		sumInt32Kernel.Run, leastInt32Kernel.Run, greatestInt32Kernel.Run,
		whereLeastInt32Kernel.Run, whereGreatestInt32Kernel.Run, tallyInt32Kernel.Run,
	}
	uint64Totals = reducers[uint64]{
		sumUint64Kernel.Run, leastUint64Kernel.Run, greatestUint64Kernel.Run,
		whereLeastUint64Kernel.Run, whereGreatestUint64Kernel.Run, tallyUint64Kernel.Run,
	}
	float32Totals = reducers[float32]{
		sumFloat32Kernel.Run, leastFloat32Kernel.Run, greatestFloat32Kernel.Run,
		whereLeastFloat32Kernel.Run, whereGreatestFloat32Kernel.Run, tallyFloat32Kernel.Run,
	}
	float64Totals = reducers[float64]{
		sumFloat64Kernel.Run, leastFloat64Kernel.Run, greatestFloat64Kernel.Run,
		whereLeastFloat64Kernel.Run, whereGreatestFloat64Kernel.Run, tallyFloat64Kernel.Run,
	}
	everyTotal = []totalTests{int8Totals, uint16Totals, int32Totals, uint64Totals, float32Totals, float64Totals}
)

func forEveryTotal(test func(totalTests, target)) func(target) {
	return func(t target) {
		for _, total := range everyTotal {
			test(total, t)
		}
	}
}

func TestEveryFormOfReduction(t *testing.T) {
	onEveryDevice(t, forEveryTotal(totalTests.everyForm))
}

func (k reducers[T]) everyForm(t target) {
	r := seeded()
	for _, size := range reductionSizes() {
		n := size[0] * size[1] * size[2]
		// Small whole numbers tie often and add exactly. Some runs lie on one side of zero.
		for _, low := range []int{-20, 1, -41} {
			k.check(t, size, tabulate(n, func(int) T { return T(low + r.IntN(40)) }))
		}
	}
}

func (k reducers[T]) check(t target, size [3]int, values []T) {
	t.Helper()
	var total T
	for _, v := range values {
		total += v
	}
	low, high := slices.Min(values), slices.Max(values)
	for i, run := range []reduceRun[T, T]{k.sum, k.least, k.greatest} {
		got, err := run(t.Context(), t.over(size[:]...), values)
		t.must(err)
		// The sign of a sum of zeros is not promised.
		if want := []T{total, low, high}[i]; !same(got, want) && (i > 0 || got != want) {
			t.Errorf("%s of %T, size %v: got %v, want %v", []string{"sum", "min", "max"}[i], values, size, got, want)
		}
	}
	for i, run := range []reduceRun[T, volley.Best[T]]{k.whereLeast, k.whereGreatest} {
		got, err := run(t.Context(), t.over(size[:]...), values)
		t.must(err)
		if want := firstBest(values, []T{low, high}[i], size); got.At != want.At || !same(got.Value, want.Value) {
			t.Errorf("%s of %T, size %v: got %v, want %v", []string{"argmin", "argmax"}[i], values, size, got, want)
		}
	}
}

func TestReductionsOfExtremeValues(t *testing.T) {
	onEveryDevice(t, func(t target) {
		for _, size := range reductionSizes() {
			n := size[0] * size[1] * size[2]
			// Every item equals the identity of one of the forms.
			for _, v := range []float32{float32(math.Inf(1)), float32(math.Inf(-1))} {
				float32Totals.check(t, size, slices.Repeat([]float32{v}, n))
			}
			for _, v := range []int8{math.MinInt8, math.MaxInt8} {
				int8Totals.check(t, size, slices.Repeat([]int8{v}, n))
			}
			values := tabulate(n, func(i int) float64 { return float64(i%100 - 50) })
			values[n-1], values[n*2/3] = math.NaN(), math.NaN()
			float64Totals.check(t, size, values)
		}
	})
}

func TestTheBestItemMayLieBeyond32Bits(t *testing.T) {
	prereq.Slow(t)
	if testing.Short() || strconv.IntSize < 64 {
		t.Skip("runs billions of items")
	}
	at := int(int64(1)<<32&math.MaxInt + 77)
	if got, want := nearestKernel.Call(at+100, at, 0), (volley.Best[int]{At: volley.Index{X: at}}); got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestMinAndMaxOrderTheZeros(t *testing.T) {
	negativeZero := math.Copysign(0, -1)
	onEveryDevice(t, func(t target) {
		for odd := range 70 {
			values := make([]float64, 70)
			values[odd] = negativeZero
			low, err := leastFloat64Kernel.Run(t.Context(), t.over(70), values)
			t.must(err)
			high, err := greatestFloat64Kernel.Run(t.Context(), t.over(70), tabulate(70, func(i int) float64 { return -values[i] }))
			t.must(err)
			checkSame(t, []float64{low, high}, []float64{negativeZero, 0}, "the odd zero at %d", odd)
		}
	})
}

func TestEmptyReductionGivesZero(t *testing.T) {
	onEveryDevice(t, forEveryTotal(totalTests.emptyRanges))
	onEveryDevice(t, func(t target) {
		if got, err := boundsKernel.Run(t.Context(), t.over(0), nil); err != nil || got != (interval{}) {
			t.Errorf("reduce=hull: got %v, %v", got, err)
		}
		rows := []float32{1, 2, 3}
		t.must(rowLeastKernel.Run(t.Context(), t.over(0, 2), nil, rows))
		checkSame(t, rows, []float32{0, 0, 3}, "two empty rows")
		t.must(rowLeastKernel.Run(t.Context(), t.over(5, 0), nil, nil))
	})
	checkSame(t, []float32{leastFloat32Kernel.Call(0, nil), sumFloat32Kernel.Call(0, nil)}, []float32{0, 0}, "Call")
}

func (k reducers[T]) emptyRanges(t target) {
	for _, r := range []volley.Range{t.over(0), t.over(1, 0).From(4, 4), t.over(3, 3, 0)} {
		for _, run := range []reduceRun[T, T]{k.sum, k.least, k.greatest} {
			if got, err := run(t.Context(), r, nil); err != nil || !same(got, 0) {
				t.Errorf("got %T %v, %v", got, got, err)
			}
		}
		for _, run := range []reduceRun[T, volley.Best[T]]{k.whereLeast, k.whereGreatest} {
			if got, err := run(t.Context(), r, nil); err != nil || got != (volley.Best[T]{}) {
				t.Errorf("got %T %v, %v", got, got, err)
			}
		}
	}
}

func TestBestIncludesTheOrigin(t *testing.T) {
	x, y := huge(t, 1<<32+5), -3
	onEveryDevice(t, func(t target) {
		got, err := nearestKernel.Run(t.Context(), t.over(200, 9, 2).From(x-150, y-7, 4), x, y)
		if want := (volley.Best[int]{At: volley.Index{X: x, Y: y, Z: 4}}); err != nil || got != want {
			t.Errorf("got %v, %v, want %v", got, err, want)
		}
	})
}

func TestCompositeTotals(t *testing.T) {
	onEveryDevice(t, func(t target) {
		for _, size := range reductionSizes() {
			n, r := size[0]*size[1]*size[2], t.over(size[:]...)
			values := tabulate(n, func(i int) float32 { return float32((i+3)%7 - 2) })
			var want moments
			loop(n, func(it volley.Item) {
				m := measure(it, values)
				want = moments{want.count + m.count, want.sum + m.sum, [2]float32{want.squares[0] + m.squares[0], want.squares[1] + m.squares[1]}}
			})
			if got, err := measureKernel.Run(t.Context(), r, values); err != nil || got != want {
				t.Errorf("reduce=sum, size %v: got %v, %v, want %v", size, got, err, want)
			}
			positive := tabulate(n, func(i int) int32 { return int32(5 + (i+n/2)%n) })
			if got, err := boundsKernel.Run(t.Context(), r, positive); err != nil || got != (interval{5, int32(4 + n)}) {
				t.Errorf("reduce=hull, size %v: got %v, %v", size, got, err)
			}
		}
	})
}

func TestOneTotalForEachRow(t *testing.T) {
	onEveryDevice(t, func(t target) {
		random := seeded()
		for _, size := range reductionSizes() {
			width, rows, r := size[0], size[1]*size[2], t.over(size[:]...)
			whole := tabulate(width*rows, func(int) int32 { return 1 + random.Int32N(30) })
			values := tabulate(len(whole), func(i int) float32 { return float32(whole[i]) })
			if rows > 1 {
				values[width+width/2] = float32(math.NaN())
			}
			sums, lows := slices.Repeat([]float32{sentinel}, rows+1), make([]float32, rows)
			bests, hulls := make([]volley.Best[float32], rows), make([]interval, rows)
			t.must(rowSumsKernel.Run(t.Context(), r, values, sums))
			t.must(rowLeastKernel.Run(t.Context(), r, values, lows))
			t.must(rowWhereGreatestKernel.Run(t.Context(), r, values, bests))
			t.must(rowBoundsKernel.Run(t.Context(), r, whole, hulls))
			checkSame(t, sums[rows:], []float32{sentinel}, "after the last row")
			for y := range rows {
				row, wholeRow, total := values[y*width:][:width], whole[y*width:][:width], float32(0)
				for _, v := range row {
					total += v
				}
				best := firstBest(row, slices.Max(row), size)
				checkSame(t, []float32{sums[y], lows[y], bests[y].Value}, []float32{total, slices.Min(row), best.Value}, "size %v, row %d", size, y)
				if at := indexOf(y*width+best.At.X, size); bests[y].At != at || hulls[y] != (interval{slices.Min(wholeRow), slices.Max(wholeRow)}) {
					t.Fatalf("size %v, row %d: got hull %v and argmax at %v, want it at %v", size, y, hulls[y], bests[y].At, at)
				}
			}
		}
		if err := rowSumsKernel.Run(t.Context(), t.over(4, 3), make([]float32, 12), make([]float32, 2)); err == nil {
			t.Error("three rows fitted in two totals")
		}
	})
}

func TestTenBillionItems(t *testing.T) {
	if testing.Short() {
		t.Skip("runs 10^10 items")
	}
	const side = 100_000
	items := huge(t, side*side)
	onCompiledDevices(t, func(t target) {
		for _, size := range [][]int{{side, side}, {items}} {
			if got, err := countKernel.Run(t.Context(), t.over(size...)); err != nil || got != items {
				t.Errorf("size %v: counted %d, %v", size, got, err)
			}
		}
	})
}

func TestReductionOverDistantPlaces(t *testing.T) {
	x0, y0 := huge(t, 1<<32-100), huge(t, -1<<31-2)
	onEveryDevice(t, func(t target) {
		const w, h = 301, 7
		got, err := sumPlacesKernel.Run(t.Context(), t.over(w, h).From(x0, y0, -2))
		if want := [3]int{w * h * (x0 + w/2), w * h * (y0 + h/2), w * h * -2}; err != nil || got != want {
			t.Errorf("got %v, %v, want %v", got, err, want)
		}
	})
}
