package cpu

import (
	"context"
	"errors"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"
	"unsafe"

	"github.com/volley-hpc/volley/driver"
	"github.com/volley-hpc/volley/internal/abi"
)

func randomSize(random *rand.Rand) [3]int {
	limits := [][3]int{{9000, 1, 1}, {3000, 5, 1}, {4, 3000, 1}, {150, 150, 1}, {30, 30, 30}, {2, 2, 2000}, {2000, 3, 3}}[random.IntN(7)]
	return [3]int{1 + random.IntN(limits[0]), 1 + random.IntN(limits[1]), 1 + random.IntN(limits[2])}
}

func randomTraits(random *rand.Rand) abi.Traits {
	return abi.Traits{
		GangX: []int{1, 8, 24, 64}[random.IntN(4)], GangY: []int{1, 1, 4, 6}[random.IntN(4)],
		Cost: 10 << random.IntN(20), Loops: random.IntN(2) == 0, Columns: random.IntN(3) == 0,
	}
}

func checkEachItemRunsOnce(t *testing.T, random *rand.Rand) {
	size, traits, threads := randomSize(random), randomTraits(random), 1+random.IntN(mostThreads)
	runs := make([]uint8, size[0]*size[1]*size[2])
	l := fake(size, traits, eachItem(func(task *abi.Task, _ *block, x, y int) abi.Status {
		runs[rank(task, x, y)]++
		if (task.X0-task.Origin[0])%traits.GangX != 0 || (task.Y0-task.Origin[1])%traits.GangY != 0 {
			return abi.FirstSite
		}
		return abi.Done
	}))
	l.Origin = [3]int{random.IntN(99) - 50, random.IntN(99) - 50, random.IntN(99) - 50}
	if err := on(threads).Run(t.Context(), l); err != nil {
		t.Errorf("size %v, %+v, %d threads: a task starts inside a gang: %v", size, traits, threads, err)
	} else if i := slices.IndexFunc(runs, func(n uint8) bool { return n != 1 }); i >= 0 {
		t.Errorf("size %v, %+v, %d threads: item %d ran %d times", size, traits, threads, i, runs[i])
	}
}

func TestEachItemRunsOnce(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 500 {
		checkEachItemRunsOnce(t, random)
	}
}

func TestManyGoroutinesLaunchAtOnce(t *testing.T) {
	var launchers sync.WaitGroup
	for seed := range uint64(12) {
		launchers.Go(func() {
			random := rand.New(rand.NewPCG(2, seed))
			for range 40 {
				checkEachItemRunsOnce(t, random)
			}
			runtime.GC()
		})
	}
	launchers.Wait()
}

func TestHugeRangesAreCutIntoFewTasks(t *testing.T) {
	const side = 1 << 15
	for _, size := range [][3]int{{side * side, 8, 1}, {8, side * side, 1}, {side, side, 8}} {
		var items, tasks atomic.Int64
		l := fake(size, costly, func(task *abi.Task, _ unsafe.Pointer) abi.Status {
			items.Add(int64(task.X1-task.X0) * int64(task.Y1-task.Y0))
			tasks.Add(1)
			return abi.Done
		})
		if err := on(4).Run(t.Context(), l); err != nil || items.Load() != 8*side*side || tasks.Load() > 4096 {
			t.Errorf("size %v: %d items in %d tasks, error %v", size, items.Load(), tasks.Load(), err)
		}
	}
}

// meeting makes each item wait until the given number of threads are running items.
func meeting(t *testing.T, threads int32) driver.EntryFunc {
	var arrived atomic.Int32
	return func(task *abi.Task, _ unsafe.Pointer) abi.Status {
		arrived.Add(1)
		return pauseUntil(t, task, func() bool { return arrived.Load() >= threads })
	}
}

func TestALaunchThatTurnsOutLongGetsHelp(t *testing.T) {
	for _, measured := range []int64{0, 1} {
		l := fake([3]int{64, 1, 1}, abi.Traits{GangX: 1, GangY: 1, Cost: 1, Loops: true}, meeting(t, 4))
		l.Kernel.Entries[driver.AVX2].Measured.Store(measured)
		if err := on(4).Run(t.Context(), l); err != nil {
			t.Fatal(err)
		}
	}
}

func TestThreadsAreCapped(t *testing.T) {
	var running, peak atomic.Int32
	l := fake([3]int{200, 1, 1}, costly, func(*abi.Task, unsafe.Pointer) abi.Status {
		if n := running.Add(1); n > 3 {
			peak.Store(n)
		}
		time.Sleep(100 * time.Microsecond)
		running.Add(-1)
		return abi.Done
	})
	if err := on(3).Run(t.Context(), l); err != nil || peak.Load() != 0 {
		t.Errorf("%d threads ran at once, error %v", peak.Load(), err)
	}
}

func TestCancellingStopsEndlessItems(t *testing.T) {
	for _, items := range []int{1, 1000} {
		ctx, cancel := context.WithCancel(t.Context())
		var running atomic.Int32
		l := fake([3]int{items, 1, 1}, costly, func(task *abi.Task, _ unsafe.Pointer) abi.Status {
			defer running.Add(-1)
			if int(running.Add(1)) == min(items, 4) {
				cancel()
			}
			return pauseUntil(t, task, never)
		})
		if err := on(4).Run(ctx, l); !errors.Is(err, context.Canceled) || running.Load() != 0 {
			t.Errorf("%d items: error %v with %d still running", items, err, running.Load())
		}
		cancel()
	}
}

func TestCancellingStopsARunOfTasksThatNeverPause(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	tasks := 0
	l := fake([3]int{1, 1, 1 << 30}, costly, func(*abi.Task, unsafe.Pointer) abi.Status {
		tasks++
		cancel()
		return abi.Done
	})
	if err := on(1).Run(ctx, l); !errors.Is(err, context.Canceled) || tasks > tasksPerPause {
		t.Errorf("error %v after %d tasks", err, tasks)
	}
}

func TestAFaultStopsEndlessItemsBeforeAndAfterIt(t *testing.T) {
	l := fake([3]int{3, 1, 1}, costly, eachItem(func(task *abi.Task, _ *block, x, _ int) abi.Status {
		if x == 1 {
			task.FaultOperands[0] = -5
			return abi.FirstSite
		}
		return pauseUntil(t, task, never)
	}))
	want := driver.Fault{File: "k.go", Line: 7, Item: [3]int{1, 0, 0}, Message: "bad -5"}
	err := on(3).Run(t.Context(), l)
	if fault, ok := errors.AsType[*driver.Fault](err); !ok || *fault != want {
		t.Errorf("got %#v, want %v", err, want)
	}
	checkEachItemRunsOnce(t, rand.New(rand.NewPCG(3, 3)))
}

func TestTheLowestOfSeveralFaultsIsReported(t *testing.T) {
	const threads = 4
	var arrived atomic.Int32
	l := fake([3]int{1, 2, 2}, costly, eachItem(func(*abi.Task, *block, int, int) abi.Status {
		arrived.Add(1)
		return abi.FirstSite
	}))
	faults := l.Kernel.Entries[driver.AVX2].Run
	meet := meeting(t, threads)
	l.Kernel.Entries[driver.AVX2].Run = func(task *abi.Task, args unsafe.Pointer) abi.Status {
		meet(task, args)
		return faults(task, args)
	}
	err := on(threads).Run(t.Context(), l)
	if fault, ok := errors.AsType[*driver.Fault](err); !ok || fault.Item != [3]int{} || arrived.Load() != threads {
		t.Errorf("got %#v from %d faults", err, arrived.Load())
	}
}

func TestIdleWorkersSleep(t *testing.T) {
	if err := on(4).Run(t.Context(), fake([3]int{4, 1, 1}, costly, meeting(t, 4))); err != nil {
		t.Fatal(err)
	}
	awake := func(w *worker) bool { return !w.asleep.Load() }
	for start := time.Now(); slices.ContainsFunc(*pool.workers.Load(), awake); time.Sleep(time.Millisecond) {
		if time.Since(start) > hangGuard {
			t.Fatal("a worker is still awake")
		}
	}
}

func TestTimingRefinesTheEstimate(t *testing.T) {
	l := fake([3]int{1 << 20, 1, 1}, costly, func(*abi.Task, unsafe.Pointer) abi.Status { return abi.Done })
	entry := l.Kernel.Entries[driver.AVX2]
	before := estimate(l, entry)
	for range 100 { // a worker may take every tile, and leave the caller nothing to time
		if err := on(2).Run(t.Context(), l); err != nil {
			t.Fatal(err)
		}
	}
	if after := estimate(l, entry); after >= before {
		t.Errorf("the estimate went from %v ns to %v", before, after)
	}
}

func TestYieldingGivesAPoliteGoroutineManyTurns(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	var turns atomic.Int64
	go func() {
		for ; t.Context().Err() == nil; runtime.Gosched() {
			turns.Add(1)
		}
	}()
	for start := time.Now(); time.Since(start) < hangGuard; {
		before := turns.Load()
		if yield(); turns.Load()-before >= 16 {
			return
		}
	}
	t.Error("it never had 16 turns in one yield")
}
