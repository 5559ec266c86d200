package launches

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/volley-hpc/volley"
)

// everywhere runs a test on each device with several numbers of threads.
func everywhere(t *testing.T, test func(*testing.T, volley.Device)) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(5))
	for _, threads := range []int{1, 2, 5} {
		t.Setenv("VOLLEY_THREADS", strconv.Itoa(threads))
		for _, d := range volley.Devices() {
			t.Run(d.Name()+"/"+strconv.Itoa(threads), func(t *testing.T) { test(t, d) })
		}
	}
}

func numbers(n int) []float32 {
	random, x := rand.New(rand.NewPCG(1, 2)), make([]float32, n)
	for i := range x {
		x[i] = float32(random.NormFloat64())
	}
	return x
}

func panicOf(f func()) (err error) {
	defer func() { err, _ = recover().(error) }()
	f()
	return nil
}

func TestReductionsGiveTheSameBits(t *testing.T) {
	for _, size := range [][3]int{{1, 1, 1}, {300_001, 1, 1}, {70_001, 3, 1}, {5, 9001, 3}, {300, 300, 2}} {
		x, rows := numbers(size[0]*size[1]*size[2]), size[1]*size[2]
		at := slices.Index(x, slices.Min(x))
		wantLeast := volley.Best[float32]{Value: x[at], At: volley.Index{X: at % size[0], Y: at / size[0] % size[1], Z: at / size[0] / size[1]}}
		var wantRows []float32
		for row := range slices.Chunk(x, size[0]) {
			wantRows = append(wantRows, sumKernel.Call(len(row), row))
		}
		sums := map[float32]bool{}
		everywhere(t, func(t *testing.T, d volley.Device) {
			r, gotRows := volley.Over(size[:]...).On(d), make([]float32, rows)
			total, err1 := sumKernel.Run(t.Context(), r, x)
			low, err2 := leastKernel.Run(t.Context(), r, x)
			high, err3 := largestKernel.Run(t.Context(), r, x)
			err := errors.Join(err1, err2, err3, rowSumsKernel.Run(t.Context(), r, x, gotRows))
			if sums[total] = true; err != nil || len(sums) > 1 || low != wantLeast || high != slices.Max(x) || !slices.Equal(gotRows, wantRows) {
				t.Errorf("size %v: sums %v, least %v, largest %v, error %v", size, sums, low, high, err)
			}
		})
	}
}

func TestAccumulations(t *testing.T) {
	keys := make([]uint8, 400_000)
	for i := range keys {
		keys[i] = uint8(i * i >> 9 % 200)
	}
	type tallies struct {
		counts [256]uint32
		lows   [256]int16
		masks  [256]uint64
		mixed  [512]int32
	}
	start := tallies{lows: [256]int16(slices.Repeat([]int16{999}, 256)), masks: [256]uint64(slices.Repeat([]uint64{math.MaxUint64}, 256))}
	want := start
	for i := range keys {
		tally(volley.Over(len(keys)).Item(i), keys, want.counts[:], want.lows[:], want.masks[:], want.mixed[:])
	}
	everywhere(t, func(t *testing.T, d volley.Device) {
		got := start
		err := tallyKernel.Run(t.Context(), volley.Over(len(keys)).On(d), keys, got.counts[:], got.lows[:], got.masks[:], got.mixed[:])
		if err != nil || got != want {
			t.Errorf("wrong tallies, error %v", err)
		}
		got = start
		err = tallyKernel.Run(t.Context(), volley.Over(len(keys)).On(d), keys, got.counts[:], got.lows[:], got.masks[:], nil)
		if got.mixed = want.mixed; err != nil || got != want {
			t.Errorf("wrong tallies without mixed, error %v", err)
		}
	})
}

func TestCall(t *testing.T) {
	for range 2 { // the first call of a kernel takes the long way
		x := []float32{1, 2, 3}
		saxpyKernel.Call(3, 2, x, x)
		saxpyKernel.Call(0, 2, nil, nil)
		row := make([]float32, 1)
		rowSumsKernel.Call(3, x, row)
		if best := leastKernel.Call(2, []float32{5, 4}); row[0] != 18 || best.At.X != 1 || largestKernel.Call(3, x) != 9 || largestKernel.Call(0, x) != 0 {
			t.Errorf("x is %v, its sum %v, the least %v", x, row, best)
		}
		if err := panicOf(func() { saxpyKernel.Call(2, 2, x[1:], x) }); !errors.Is(err, volley.ErrOverlap) {
			t.Errorf("shifted slices: %v", err)
		}
		y := make([]int32, 9)
		beyondKernel.Call(4, y[:0], make([]int32, 4))
		if err := panicOf(func() { beyondKernel.Call(4, y[:0], y[2:]) }); !errors.Is(err, volley.ErrOverlap) {
			t.Errorf("overlap beyond the length: %v", err)
		}
		if err := panicOf(func() { saxpyKernel.Call(-1, 2, x, x) }); err == nil {
			t.Error("a negative count was accepted")
		}
		want := volley.Fault{
			Kernel: "saxpy", File: "example.com/user/launches/kernels.go", Line: 7,
			Item: volley.Index{X: 3}, Message: "runtime error: index out of range [3] with length 3",
		}
		err := panicOf(func() { saxpyKernel.Call(4, 2, x, make([]float32, 4)) })
		if fault, ok := errors.AsType[*volley.Fault](err); !ok || *fault != want {
			t.Errorf("got %v, want %v", err, &want)
		}
	}
}

func TestSmallLaunchesAllocateNothing(t *testing.T) {
	heap, ctx := numbers(64), context.Background()
	allocations := testing.AllocsPerRun(200, func() {
		var x, y [32]float32
		var row [1]float32
		saxpyKernel.Call(32, 2, x[:], y[:])
		saxpyKernel.Call(16, 2, x[:], x[16:])
		rowSumsKernel.Call(32, x[:], row[:])
		leastKernel.Call(32, x[:])
		gainedKernel.Call(32, 0, &options{2})
		_, err := leastKernel.Run(ctx, volley.Over(8, 8), heap)
		if err != nil || saxpyKernel.Run(ctx, volley.Over(64), 0, heap, heap) != nil {
			t.Fatal(err)
		}
	})
	if allocations != 0 {
		t.Errorf("%v allocations", allocations)
	}
}

func TestANilPointerFaultsWhereItIsFollowed(t *testing.T) {
	everywhere(t, func(t *testing.T, d volley.Device) {
		if got, err := gainedKernel.Run(t.Context(), volley.Over(9).On(d), 9, nil); got != 9 || err != nil {
			t.Errorf("never followed: %d, %v", got, err)
		}
		_, err := gainedKernel.Run(t.Context(), volley.Over(9).On(d), 5, nil)
		if fault, ok := errors.AsType[*volley.Fault](err); !ok || fault.Item.X != 5 {
			t.Errorf("followed: %v", err)
		}
	})
}

func TestEndlessItemsLetTimersAndCollectionsRun(t *testing.T) {
	everywhere(t, func(t *testing.T, d volley.Device) {
		if d.Name() == "go" {
			t.Skip("it cancels only between items")
		}
		for _, items := range []int{1, 100_000} {
			ctx, cancel := context.WithCancel(t.Context())
			time.AfterFunc(time.Millisecond, func() {
				runtime.GC()
				cancel()
			})
			if _, err := endlessKernel.Run(ctx, volley.Over(items).On(d), 1); !errors.Is(err, context.Canceled) {
				t.Errorf("%d items: %v", items, err)
			}
		}
	})
}
