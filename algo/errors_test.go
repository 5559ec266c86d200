package algo_test

import (
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/volley-hpc/volley"
	"github.com/volley-hpc/volley/algo"
)

func second[T any](_ T, err error) error { return err }

func third[A, B any](_ A, _ B, err error) error { return err }

func TestBadArgumentsAreRefusedBeforeAnyWrite(t *testing.T) {
	ctx, original := t.Context(), tabulate(24, func(i int) float64 { return float64(i * 7 % 24) })
	x, y, all, counts := slices.Clone(original), slices.Clone(original), slices.Repeat([]bool{true}, 24), make([]int, 4)
	array, closed := volley.ArrayOf(x), volley.NewArray[float64](1)
	_ = closed.Close()
	const wraps = math.MaxInt/2 + 7 // four times this is 24
	for _, c := range []struct {
		err, kind error
		text      string
	}{
		{algo.Scan(ctx, x[:3], y), algo.ErrLength, "algo: Scan: wrong length: dst has 3 elements, but src has 24"},
		{algo.ExclusiveScan(ctx, x[1:], x[:23]), volley.ErrOverlap, "algo: ExclusiveScan: arguments overlap: dst and src share memory"},
		{algo.ScanArray(ctx, array.Slice(0, 23), array.Slice(1, 24)), volley.ErrOverlap, "dst and src"},
		{algo.SortByKey(ctx, x, y[:3]), algo.ErrLength, "values has 3 elements, but keys has 24"},
		{algo.SortByKey(ctx, x, x), volley.ErrOverlap, "keys and values"},
		{algo.SortByKeyArray(ctx, array, array), volley.ErrOverlap, "keys and values"},
		{second(algo.Select(ctx, x[:23], y, all)), algo.ErrLength, "dst has 23 elements, but 24 are kept"},
		{second(algo.Select(ctx, x, y, all[:5])), algo.ErrLength, "keep has 5"},
		{second(algo.Select(ctx, x, x, all)), volley.ErrOverlap, "dst and src"},
		{second(algo.Select(ctx, all, make([]bool, 24), all)), volley.ErrOverlap, "dst and keep"},
		{algo.Transpose(ctx, x, y, 5, 5), algo.ErrLength, "src has 24 elements, so it is not 5 rows of 5"},
		{algo.Transpose(ctx, x, y, -4, -6), algo.ErrLength, "-4 rows"},
		{algo.Transpose(ctx, x, y, wraps, 4), algo.ErrLength, "src has 24"},
		{algo.Transpose(ctx, x[:5], y, 4, 6), algo.ErrLength, "dst has 5"},
		{algo.TransposeArray(ctx, array, array, 4, 6), volley.ErrOverlap, "dst and src"},
		{algo.MatMul(ctx, x[:16], y, y, 4, 4, 5), algo.ErrLength, "a has 24"},
		{algo.MatMul(ctx, x[:16], y, y, 4, 5, 6), algo.ErrLength, "b has 24"},
		{algo.MatMul(ctx, x[:15], y, y, 4, 4, 6), algo.ErrLength, "c has 15"},
		{algo.MatMul(ctx, x[8:], y, x, 4, 4, 6), volley.ErrOverlap, "c and b"},
		{algo.Histogram(ctx, counts, counts, 0, 1), volley.ErrOverlap, "counts and x"},
		{algo.Histogram(ctx, counts, x, 0, 0), nil, "bins of width 0 from 0"},
		{algo.Histogram(ctx, counts, x, math.NaN(), 1), nil, "must be finite"},
		{algo.Histogram(ctx, counts, x, 0, math.Inf(1)), nil, "must be finite"},
		{second(algo.Min(ctx, x[:0])), algo.ErrEmpty, "algo: Min: no elements"},
		{second(algo.ArgMaxArray[int8](ctx, nil)), algo.ErrEmpty, "algo: ArgMax"},
		{third(algo.TopK(ctx, x, -1)), nil, "k is negative"},
		{algo.SortArray(ctx, closed), volley.ErrClosed, "algo: Sort"},
		{algo.SortArray(ctx, array.Slice(3, 99)), nil, "[3:99]"},
		{algo.Sort(nil, x), nil, "the context is nil"}, //nolint:staticcheck // that is the mistake under test
	} {
		if c.err == nil || c.kind != nil && !errors.Is(c.err, c.kind) || !strings.Contains(c.err.Error(), c.text) {
			t.Errorf("got %v, want %q", c.err, c.text)
		}
	}
	if err := array.Read(ctx, y); err != nil || !slices.Equal(x, original) || !slices.Equal(y, original) {
		t.Errorf("the arguments became %v and %v, %v", x, y, err)
	}
}

func TestEveryFunctionHeedsItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	x, y := make([]float64, 4), make([]float64, 4)
	for i, err := range []error{
		second(algo.Sum(ctx, x)), second(algo.Max(ctx, x)), second(algo.ArgMin(ctx, x)), algo.Scan(ctx, x, y),
		algo.Histogram(ctx, make([]int, 1), x, 0, 1), second(algo.Select(ctx, x, y, make([]bool, 4))), algo.Sort(ctx, x),
		algo.SortByKey(ctx, x, y), third(algo.TopK(ctx, x, 1)), algo.Transpose(ctx, x, y, 2, 2), algo.MatMul(ctx, x, y, y, 2, 2, 2),
	} {
		if !errors.Is(err, context.Canceled) {
			t.Errorf("call %d gave %v", i, err)
		}
	}
}

func TestArraysTakeTheirTurnAmongCommands(t *testing.T) {
	ctx, q, a := t.Context(), volley.NewQueue(nil), volley.NewArray[int32](1<<20)
	volley.Fill(q, a, 3)
	volley.Fill(q, a.Slice(5, 10), -1)
	if sum, err := algo.SumArray(ctx, a); err != nil || sum != 3<<20-20 {
		t.Errorf("got %d, %v", sum, err)
	}
}

func TestAWaitBehindOtherCommandsCanBeGivenUp(t *testing.T) {
	held, free := volley.ArrayOf([]float64{3, 1, 2, 0}), volley.NewArray[float64](4)
	givesUp := func(name string, call func(context.Context) error) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
		defer cancel()
		if err := call(ctx); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("%s gave %v", name, err)
		}
	}
	err := held.Update(t.Context(), func([]float64) error {
		givesUp("Sum", func(ctx context.Context) error { return second(algo.SumArray(ctx, held)) })
		givesUp("Scan", func(ctx context.Context) error { return algo.ScanArray(ctx, free, held) })
		return nil
	})
	err = errors.Join(err, held.View(t.Context(), func([]float64) error {
		err := algo.ScanArray(t.Context(), free, held) // a reader need not wait for another
		givesUp("Sort", func(ctx context.Context) error { return algo.SortArray(ctx, held) })
		givesUp("Transpose", func(ctx context.Context) error { return algo.TransposeArray(ctx, held, free, 2, 2) })
		return err
	}))
	got := make([]float64, 4)
	if err := errors.Join(err, free.Read(t.Context(), got)); err != nil || !slices.Equal(got, []float64{3, 4, 6, 6}) {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestSmallCallsOnSlicesAllocateNothing(t *testing.T) {
	ctx, x, y, keep, counts := t.Context(), make([]float32, 100), make([]float32, 100), make([]bool, 100), make([]int, 10)
	for name, call := range map[string]func() error{
		"Sum":       func() error { return second(algo.Sum(ctx, x)) },
		"Scan":      func() error { return algo.Scan(ctx, x, x) },
		"Histogram": func() error { return algo.Histogram(ctx, counts, x, 0, 1) },
		"Select":    func() error { return second(algo.Select(ctx, y, x, keep)) },
		"Transpose": func() error { return algo.Transpose(ctx, y, x, 10, 10) },
	} {
		var err error
		if allocations := testing.AllocsPerRun(100, func() { err = call() }); err != nil || allocations > 0 {
			t.Errorf("%s allocates %v times, with error %v", name, allocations, err)
		}
	}
}

func TestCallsAtOnceShareNoScratch(t *testing.T) {
	var group sync.WaitGroup
	for g := range int32(8) {
		group.Go(func() {
			for range 5 {
				keys := tabulate(20_000, func(i int) int32 { return int32(i*7919%20_000)*8 + g })
				want := tabulate(20_000, func(i int) int32 { return int32(i)*8 + g })
				if err := algo.Sort(t.Context(), keys); err != nil || !slices.Equal(keys, want) {
					t.Errorf("goroutine %d: wrong keys, or %v", g, err)
				}
			}
		})
	}
	group.Wait()
}
