package conformance

import (
	"context"
	"math"
	"slices"
	"testing"

	"github.com/volley-hpc/volley"
)

type binaryRun[T any] = func(ctx context.Context, r volley.Range, as, bs, out []T) error

// checkAllPairs compares a kernel with its function on each pair of values.
func checkAllPairs[T integer | float](t target, run binaryRun[T], plain func(volley.Item, []T, []T, []T), results int, values []T) {
	n := len(values) * len(values)
	as := tabulate(n, func(i int) T { return values[i/len(values)] })
	bs := slices.Repeat(values, len(values))
	got, want := make([]T, results*n), make([]T, results*n)
	loop(n, func(it volley.Item) { plain(it, as, bs, want) })
	t.must(run(t.Context(), t.over(n), as, bs, got))
	for i := range want {
		if !same(got[i], want[i]) {
			t.Fatalf("%T result %d of %v and %v is %v, want %v", got[i], i/n, as[i%n], bs[i%n], got[i], want[i])
		}
	}
}

func checkIntegers[T integer](t target, run binaryRun[T]) {
	var values []T
	for _, power := range []int{0, 3, 4, 5, 6, 7, 8, 15, 24, 31, 32, 53, 63} {
		v := T(1) << power
		values = append(values, v-1, v, v+1, -v)
	}
	slices.Sort(values)
	checkAllPairs(t, run, integerOps[T], integerResults, slices.Compact(values))
}

func TestIntegerEdgesHaveGosMeaning(t *testing.T) {
	onEveryDevice(t, func(t target) {
		checkIntegers(t, integerOpsInt8Kernel.Run)
		checkIntegers(t, integerOpsUint8Kernel.Run)
		checkIntegers(t, integerOpsInt16Kernel.Run)
		checkIntegers(t, integerOpsUint16Kernel.Run)
		checkIntegers(t, integerOpsInt32Kernel.Run)
		checkIntegers(t, integerOpsUint32Kernel.Run)
		checkIntegers(t, integerOpsInt64Kernel.Run)
		checkIntegers(t, integerOpsUint64Kernel.Run)
	})
}

func floatEdges[T float]() (values []T) {
	for _, v := range []float64{
		0, 0.1, 0.99, 1, 3, 41, 127.9, 128, 129, 65535.5, 65536, 1<<31 - 128, 1<<31 - 1, 1 << 31, 1<<31 + 256, 1<<32 - 1, 1 << 32,
		1<<63 - 1<<39, 1 << 63, 1<<64 - 1<<40, 1 << 64, math.SmallestNonzeroFloat32, math.SmallestNonzeroFloat64, 0x1p-126, 0x1p-1022,
		math.MaxFloat32, math.MaxFloat64, math.Inf(1), math.NaN(),
	} {
		values = append(values, T(v), T(-v))
	}
	return values
}

func TestFloatEdgesHaveGosMeaning(t *testing.T) {
	onEveryDevice(t, func(t target) {
		checkAllPairs(t, floatOpsFloat32Kernel.Run, floatOps[float32], floatResults, floatEdges[float32]())
		checkAllPairs(t, floatOpsFloat64Kernel.Run, floatOps[float64], floatResults, floatEdges[float64]())
	})
}

func TestOnlyASumWithOneWrittenProductFuses(t *testing.T) {
	// The product is 1 - 2^-60, which rounds to 1.
	const x, y, z, fused = 1 + 0x1p-30, 1 - 0x1p-30, -1, -0x1p-60
	onCompiledDevices(t, func(t target) {
		got := make([]float64, fusionResults*pastFourGangs)
		t.must(fusionKernel.Run(t.Context(), t.over(pastFourGangs), x, y, z, got))
		checkSame(t, got, slices.Repeat([]float64{fused, fused, fused, fused, 0, 0, 0, 0}, pastFourGangs), "fusion")
	})
}

func TestFloatToIntegerSaturates(t *testing.T) {
	onCompiledDevices(t, func(t target) {
		checkSaturation(t, saturateFloat32Kernel.Run)
		checkSaturation(t, saturateFloat64Kernel.Run)
	})
}

func checkSaturation[T float](t target, run func(context.Context, volley.Range, []T, []int8, []uint16, []int32, []uint32, []int64, []uint64) error) {
	in := slices.Repeat(floatEdges[T](), 3)
	n := len(in)
	i8, u16, i32, u32, i64, u64 := make([]int8, n), make([]uint16, n), make([]int32, n), make([]uint32, n), make([]int64, n), make([]uint64, n)
	t.must(run(t.Context(), t.over(n), in, i8, u16, i32, u32, i64, u64))
	checkSaturated(t, in, i8, math.MinInt8, math.MaxInt8)
	checkSaturated(t, in, u16, 0, math.MaxUint16)
	checkSaturated(t, in, i32, math.MinInt32, math.MaxInt32)
	checkSaturated(t, in, u32, 0, math.MaxUint32)
	checkSaturated(t, in, i64, math.MinInt64, math.MaxInt64)
	checkSaturated(t, in, u64, 0, math.MaxUint64)
}

func checkSaturated[F float, I integer](t target, in []F, got []I, low, high I) {
	for i := range in {
		var want I
		switch v := float64(in[i]); {
		case v <= float64(low):
			want = low
		case v >= float64(high):
			want = high
		case !math.IsNaN(v):
			want = I(v)
		}
		if got[i] != want {
			t.Errorf("%T(%T(%v)) is %v, want %v", want, in[i], in[i], got[i], want)
		}
	}
}
