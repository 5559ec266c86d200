package conformance

import (
	"bytes"
	"context"
	"errors"
	"path"
	"reflect"
	"runtime"
	"runtime/pprof"
	"slices"
	"sync"
	"testing"
	"time"
	"unsafe"

	"github.com/google/pprof/profile"

	"github.com/volley-hpc/volley"
)

// hangGuard is beyond what anything here takes, even under an emulator.
const hangGuard = 2 * time.Minute

// checkInterruptible collects garbage during a launch that never ends, and then cancels it.
func checkInterruptible(t target, launch func(context.Context) error) {
	t.Helper()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	done := make(chan error, 1)
	go func() { done <- launch(ctx) }()
	time.Sleep(2 * time.Millisecond)
	runtime.GC()
	cancel()
	select {
	case err := <-done:
		if !errors.Is(err, context.Canceled) {
			t.Errorf("got %v, want context.Canceled", err)
		}
	case <-time.After(hangGuard):
		t.Fatal("the launch ignored its context")
	}
}

func TestEndlessItemAllowsCollectionAndCancellation(t *testing.T) {
	onCompiledDevices(t, func(t target) {
		atThreadCounts(t, func(t target) {
			for _, n := range []int{1, scaled(100_000, 1000)} {
				out := make([]uint32, n)
				checkInterruptible(t, func(ctx context.Context) error { return spinKernel.Run(ctx, t.over(n), n-1, 3, out) })
				checkInterruptible(t, func(ctx context.Context) error { return spinIdlyKernel.Run(ctx, t.over(n)) })
				t.must(spinKernel.Run(t.Context(), t.over(n), -1, 3, out))
			}
		})
	})
}

func TestHugeLaunchAllowsCollectionAndCancellation(t *testing.T) {
	side := huge(t, 1<<31)
	onEveryDevice(t, func(t target) {
		atThreadCounts(t, func(t target) {
			for _, size := range [][]int{{volley.MaxIndex}, {side, side}, {1, side, side}} {
				checkInterruptible(t, func(ctx context.Context) error {
					_, err := nearestKernel.Run(ctx, t.over(size...), 5, 5)
					return err
				})
			}
		})
	})
}

func TestExpiredContextIsAnError(t *testing.T) {
	onEveryDevice(t, func(t target) {
		ctx, cancel := context.WithDeadline(t.Context(), time.Time{})
		defer cancel()
		if _, err := countKernel.Run(ctx, t.over(10)); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("got %v, want context.DeadlineExceeded", err)
		}
	})
}

// A worker that outlived the launch would crash on the pages that are made read-only.
func TestCancelledLaunchLeavesItsSlicesAlone(t *testing.T) {
	const n = 1 << 16
	onEveryDevice(t, func(t target) {
		atThreadCounts(t, func(t target) {
			for range scaled(5, 1) {
				region := newRegion(t, n)
				ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
				err := visitKernel.Run(ctx, t.over(n), 1, 20_000, region.Bytes, make([]uint32, n))
				t.must(region.Freeze(0, n))
				cancel()
				if err != nil && !errors.Is(err, context.DeadlineExceeded) {
					t.Errorf("got %v, want context.DeadlineExceeded", err)
				}
				time.Sleep(2 * time.Millisecond)
			}
		})
	})
}

func TestConcurrentLaunches(t *testing.T) {
	onEveryDevice(t, func(t target) {
		var group sync.WaitGroup
		for id := range 12 {
			group.Go(func() {
				n := 1 + id*id*scaled(2000, 20)
				values := slices.Repeat([]int32{int32(id)}, n)
				for round := range scaled(12, 3) {
					// Every third launch faults, which must not disturb the others.
					extra := round % 3 / 2
					got, err := sumInt32Kernel.Run(t.Context(), t.over(n+extra), values)
					if (err != nil) != (extra > 0) || err == nil && got != int32(id*n) {
						t.Errorf("goroutine %d, round %d: got %d, %v", id, round, got, err)
					}
					if runtime.Gosched(); round == id {
						runtime.GC()
					}
				}
			})
		}
		group.Wait()
	})
}

type churnData struct{ in, out [67]uint32 }

// churnOnStack reports whether its slices moved during the call.
//
//go:noinline
func churnOnStack(rounds int) (total uint32, out [67]uint32, moved bool) {
	var data churnData
	for i := range data.in {
		data.in[i] = uint32(i)
	}
	before := uintptr(unsafe.Pointer(&data))
	total = churnKernel.Call(len(data.in), rounds, data.in[:], data.out[:])
	return total, data.out, before != uintptr(unsafe.Pointer(&data))
}

// churnChecker returns a function that runs churnOnStack and checks what it gives.
func churnChecker(t *testing.T, rounds int) func() (moved bool) {
	var want [67]uint32
	var wantTotal uint32
	in := tabulate(len(want), func(i int) uint32 { return uint32(i) })
	loop(len(want), func(it volley.Item) { wantTotal += churn(it, rounds, in, want[:]) })
	return func() bool {
		total, out, moved := churnOnStack(rounds)
		if total != wantTotal || out != want {
			t.Errorf("wrong results; the stack moved: %t", moved)
		}
		return moved
	}
}

//go:noinline
func atDepth(depth int, f func()) {
	if depth > 0 {
		atDepth(depth-1, f)
	} else {
		f()
	}
}

// Each depth leaves a little less room, so at some the stack grows within a pause.
func TestCallSurvivesAGrowingStack(t *testing.T) {
	check, moves := churnChecker(t, scaled(20_000, 5000)), 0
	for depth := 0; depth < 1200; depth += scaled(1, 17) {
		var group sync.WaitGroup
		group.Go(func() {
			atDepth(depth, func() {
				if check() {
					moves++
				}
			})
		})
		group.Wait()
	}
	t.Logf("the stack moved in %d calls", moves)
}

func TestCallSurvivesAShrinkingStack(t *testing.T) {
	if len(vectorDevices()) == 0 {
		t.Skip("only vector code pauses")
	}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	check := churnChecker(t, scaled(500_000, 50_000))
	ctx, cancel := context.WithTimeout(t.Context(), hangGuard)
	var collector sync.WaitGroup
	defer collector.Wait()
	defer cancel()
	collector.Go(func() {
		for ctx.Err() == nil {
			runtime.GC()
		}
	})
	for moves := 0; moves < scaled(10, 2); {
		atDepth(30_000, func() {})
		if check() {
			moves++
		} else if ctx.Err() != nil {
			t.Fatal("the slices never moved with the stack")
		}
	}
}

func TestSmallLaunchesAllocateNothing(t *testing.T) {
	onVectorDevices(t, func(t target) {
		x, y, bins := make([]float32, 500), make([]float32, 500), make([]uint32, 256)
		text, ctx := make([]uint8, 500), t.Context()
		for name, launch := range map[string]func() error{
			"Run":              func() error { return saxpyKernel.Run(ctx, t.over(500), 2, x, y) },
			"Run by default":   func() error { return saxpyKernel.Run(ctx, volley.Over(500), 2, x, y) },
			"Run in place":     func() error { return saxpyKernel.Run(ctx, t.over(500), 2, x, x) },
			"Run accumulating": func() error { return histogramKernel.Run(ctx, t.over(500), text, bins) },
			"Run along=X":      func() error { return rowSumsKernel.Run(ctx, t.over(50, 10), x, y) },
			"Run reducing": func() error {
				_, err := measureKernel.Run(ctx, t.over(50, 10), x)
				return err
			},
			"Call on the stack": func() error {
				var a, b [300]float32
				saxpyKernel.Call(len(a), sumFloat32Kernel.Call(len(a), a[:]), a[:], b[:])
				return nil
			},
		} {
			if allocations := testing.AllocsPerRun(100, func() { t.must(launch()) }); allocations > 0 {
				t.Errorf("%s allocates %v times", name, allocations)
			}
		}
	})
}

func TestProfileShowsTheKernelsLines(t *testing.T) {
	if testing.Short() {
		t.Skip("emulators deliver profiling signals poorly")
	}
	pc := reflect.ValueOf(churn).Pointer()
	file, first := runtime.FuncForPC(pc).FileLine(pc)
	inLoop := func(line profile.Line) bool {
		return path.Base(line.Function.Filename) == path.Base(file) && int(line.Line) >= first+2 && int(line.Line) <= first+3
	}
	in, out := make([]uint32, 1024), make([]uint32, 1024)
	onVectorDevices(t, func(t target) {
		for start := time.Now(); time.Since(start) < hangGuard/10; {
			var recording bytes.Buffer
			if err := pprof.StartCPUProfile(&recording); err != nil {
				t.Skip(err)
			}
			_, err := churnKernel.Run(t.Context(), t.over(len(in)), 1_000_000, in, out)
			pprof.StopCPUProfile()
			t.must(err)
			parsed, err := profile.Parse(&recording)
			t.must(err)
			for _, sample := range parsed.Sample {
				if slices.ContainsFunc(sample.Location[0].Line, inLoop) {
					return
				}
			}
		}
		t.Errorf("no sample lies in the loop at %s:%d", file, first+2)
	})
}
