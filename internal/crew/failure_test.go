package crew_test

import (
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/volley-hpc/volley"
	"github.com/volley-hpc/volley/driver"
	host "github.com/volley-hpc/volley/internal/cpu"
	"github.com/volley-hpc/volley/internal/crew"
	"github.com/volley-hpc/volley/internal/crew/kernels"
	"github.com/volley-hpc/volley/internal/enginetest"
	"github.com/volley-hpc/volley/internal/place"
	"github.com/volley-hpc/volley/internal/prereq"
	"github.com/volley-hpc/volley/pgas"
	"github.com/volley-hpc/volley/pgas/pgastest"
)

func (s *session) goesOn(t *testing.T) {
	t.Helper()
	if count, err := kernels.CountKernel.Run(s.ctx, volley.Over(1000, 3).On(s.Engine)); count != 3000 || err != nil {
		t.Errorf("the next launch gave %d, %v", count, err)
	}
}

func TestAFaultOnAnyRankIsOneNodesFault(t *testing.T) {
	onRanks(t, []int{3, 19}, func(t *testing.T, s *session) {
		const n = 10_000
		for _, bad := range [][]int{{0}, {n - 1}, {n / 2, n - 5}} {
			index, src := reversed(n), numbers(n, 0)
			for _, i := range bad {
				index[i] = n
			}
			want, _ := errors.AsType[*volley.Fault](kernels.GatherKernel.Run(s.ctx, volley.Over(n).On(cpu), make([]int32, n), src, index))
			for _, err := range []error{
				kernels.GatherKernel.Run(s.ctx, volley.Over(n).On(s.Engine), make([]int32, n), src, index),
				kernels.GatherKernel.Enqueue(volley.NewQueue(s.Engine), volley.Over(n), volley.NewArray[int32](n), volley.ArrayOf(src), volley.ArrayOf(index)).Wait(s.ctx),
			} {
				if got, ok := errors.AsType[*volley.Fault](err); !ok || *got != *want {
					t.Errorf("got %v, want %v", err, want)
				}
			}
			s.goesOn(t)
		}
	})
}

func TestEndlessLaunchesEnd(t *testing.T) {
	prereq.Slow(t)
	onRanks(t, []int{3, 19}, func(t *testing.T, s *session) {
		const n = 19 * 256
		over, out := volley.Over(n).On(s.Engine), make([]int32, n)
		ctx, cancel := context.WithTimeout(s.ctx, 20*time.Millisecond)
		defer cancel()
		if err := kernels.SpinKernel.Run(ctx, over, n-1, -1, out); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("with a deadline: %v", err)
		}
		if fault, ok := errors.AsType[*volley.Fault](kernels.SpinKernel.Run(s.ctx, over, n-1, n/2, out)); !ok || fault.Item.X != n/2 {
			t.Errorf("with a fault on another rank: %v", fault)
		}
		s.goesOn(t)

		// A launch is reported even though the next never ends, and closing ends that.
		q, a := volley.NewQueue(s.Engine), volley.NewArray[int32](n)
		first := kernels.NumberKernel.Enqueue(q, volley.Over(n), 0, a)
		kernels.SpinKernel.Enqueue(q, volley.Over(n), 0, -1, a)
		check(first.Wait(s.ctx))
	})
}

func TestRotationNeverPutsAnEndlessItemBeforeAFault(t *testing.T) {
	const n, faulty = 1 << 16, 5
	one := func(int) volley.Device { return host.Device{ISA: host.Best().ISA, MaxThreads: 1} }
	job{ranks: 2, device: one}.run(t, func(s *session) {
		s.RotateFrom(n / 4)
		ctx, cancel := context.WithTimeout(s.ctx, time.Minute)
		defer cancel()
		err := kernels.SpinKernel.Run(ctx, volley.Over(n).On(s.Engine), 1000, faulty, make([]int32, n))
		if fault, ok := errors.AsType[*volley.Fault](err); !ok || fault.Item.X != faulty {
			t.Errorf("got %v, want the fault of item %d", err, faulty)
		}
	})
}

func TestOverlapsAndEmptyRangesAreAsOnOneNode(t *testing.T) {
	onRanks(t, []int{3}, func(t *testing.T, s *session) {
		const n = 999
		x, want := numbers(n+1, 0), numbers(n+1, 0)
		over := volley.Over(n).On(s.Engine)
		check(errors.Join(kernels.AxpyKernel.Run(s.ctx, over, 2, x, x), kernels.AxpyKernel.Run(s.ctx, over.On(cpu), 2, want, want)))
		for _, err := range []error{kernels.AxpyKernel.Run(s.ctx, over, 2, x[1:], x), kernels.AxpyKernel.Run(s.ctx, over, 2, x, x[1:])} {
			if !errors.Is(err, volley.ErrOverlap) {
				t.Errorf("shifted arguments gave %v", err)
			}
		}
		half := volley.Over(n / 2)
		check(errors.Join(kernels.AxpyKernel.Run(s.ctx, half.On(s.Engine), 2, x[n/2:], x), kernels.AxpyKernel.Run(s.ctx, half.On(cpu), 2, want[n/2:], want)))
		check(kernels.AxpyKernel.Run(s.ctx, volley.Over(1, 0).On(s.Engine), 2, nil, nil))
		same(t, "in place", x, want)
		if fault, ok := errors.AsType[*volley.Fault](kernels.AxpyKernel.Run(s.ctx, over, 2, nil, x)); !ok || fault.Item.X != 0 {
			t.Errorf("a nil slice gave %v", fault)
		}
		s.goesOn(t)
	})
}

func TestALaunchBehindAnEndlessOneCanBeCancelled(t *testing.T) {
	onRanks(t, []int{3}, func(t *testing.T, s *session) {
		const n = 3000
		q := volley.NewQueue(s.Engine)
		state := volley.NewArray[int32](n)
		check(kernels.NumberKernel.Enqueue(q, volley.Over(n), 0, state).Wait(s.ctx))
		endless := kernels.SpinKernel.Enqueue(q, volley.Over(n), 0, -1, state)

		// A launch that gets in first ends by itself.
		x, y, err := numbers(n, 1), numbers(n, 2), error(nil)
		for err == nil {
			limited, cancel := context.WithTimeout(s.ctx, 20*time.Millisecond)
			err = kernels.AxpyKernel.Run(limited, volley.Over(n).On(s.Engine), 3, x, y)
			cancel()
		}
		if !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("the launch behind gave %v", err)
		}
		copy(y, numbers(n, 5))
		q.Cancel()
		if err := endless.Wait(s.ctx); !errors.Is(err, context.Canceled) {
			t.Errorf("the endless launch gave %v", err)
		}
		s.goesOn(t)
		same(t, "the slice of the cancelled launch", y, numbers(n, 5))
	})
}

func TestAtomicsRunInOneMemory(t *testing.T) {
	onRanks(t, []int{3}, func(t *testing.T, s *session) {
		const n = 50_000
		q, taken := volley.NewQueue(s.Engine), volley.NewArray[int32](n)
		kernels.NumberKernel.Enqueue(q, volley.Over(n), 0, taken)
		kernels.TicketKernel.Enqueue(q, volley.Over(n), volley.NewArray[int32](1), taken)
		same(t, "tickets", read(taken), slices.Repeat([]int32{1}, n))
	})
}

func TestAtomicsWhoseResultsAreUnusedAreSplit(t *testing.T) {
	onRanks(t, []int{3}, func(t *testing.T, s *session) {
		const n = 300_000
		q, src := volley.NewQueue(s.Engine), volley.NewArray[int32](n)
		check(kernels.NumberKernel.Enqueue(q, volley.Over(n), 0, src).Wait(s.ctx))
		want, plain, onArray := numbers(101, 1), numbers(101, 1), volley.ArrayOf(numbers(101, 1))
		check(kernels.TallyKernel.Run(s.ctx, volley.Over(n).On(cpu), want[1:], want[:1], numbers(n, 0)))

		counts, flags, before := volley.ArrayOf(plain[1:]), volley.ArrayOf(plain[:1]), s.sent()
		check(kernels.TallyKernel.Enqueue(q, volley.Over(n), counts, flags, src).Wait(s.ctx))
		if moved := s.sent() - before; moved > n/10 {
			t.Errorf("%d bytes moved, so the input did not stay where it was", moved)
		}
		same(t, "two arrays", append(read(flags), read(counts)...), want)

		kernels.TallyKernel.Enqueue(q, volley.Over(n), onArray.Slice(1, 101), onArray.Slice(0, 1), src)
		same(t, "parts of one array", read(onArray), want)
		check(kernels.TallyKernel.Run(s.ctx, volley.Over(n).On(s.Engine), plain[1:], plain[:1], numbers(n, 0)))
		same(t, "slices", plain, want)

		level := volley.NewArray[int32](1)
		kernels.SeesawKernel.Enqueue(q, volley.Over(n), level)
		same(t, "atomics of two kinds", read(level), []int32{n & 0xffff})
	})
}

func TestJoinedDevicesCombineAtomicsToo(t *testing.T) {
	const n = 300_000
	joined, src := must(place.Join(cpu, enginetest.New("fake", 1<<30))), numbers(n, 0)
	var results [2][]int32
	for i, device := range []volley.Device{cpu, joined} {
		counts, flags := numbers(100, 1), []int32{1 << 30}
		check(kernels.TallyKernel.Run(t.Context(), volley.Over(n).On(device), counts, flags, src))
		results[i] = slices.Concat(counts, flags)
	}
	same(t, "tallies", results[1], results[0])
}

func TestRowsFindTheirBest(t *testing.T) {
	onRanks(t, []int{3}, func(t *testing.T, s *session) {
		for _, over := range []volley.Range{volley.Over(50_000, 2), volley.Over(100, 1000)} {
			src, got, want := numbers(100_000, 0), make([]volley.Best[int32], over.Size().Y), make([]volley.Best[int32], over.Size().Y)
			check(errors.Join(kernels.RowBestKernel.Run(s.ctx, over.On(s.Engine), src, got), kernels.RowBestKernel.Run(s.ctx, over.On(cpu), src, want)))
			same(t, "argmax", got, want)
		}
	})
}

func TestALaunchThatNeedsMoreThanARankHasNamesItsLine(t *testing.T) {
	t.Setenv("VOLLEY_MEMORY", "12MiB")
	onRanks(t, []int{4}, func(t *testing.T, s *session) {
		const n = 5 << 20
		q, large, index := volley.NewQueue(s.Engine), volley.NewArray[int32](n), volley.ArrayOf(reversed(1000))
		check(kernels.NumberKernel.Enqueue(q, volley.Over(n), 0, large).Wait(s.ctx))
		out := volley.NewArray[int32](1000)
		kernels.GatherKernel.Enqueue(q, volley.Over(1000), out, large, index)
		err := out.Read(s.ctx, make([]int32, 1000))
		if !errors.Is(err, driver.ErrOutOfMemory) || !strings.Contains(err.Error(), "kernels.go:72: one rank's items may reach over 20 MiB of src") {
			t.Errorf("got %v", err)
		}
		same(t, "the array afterwards", read(large), numbers(n, 0))
	})
}

func TestSpareCopiesGiveWay(t *testing.T) {
	t.Setenv("VOLLEY_MEMORY", "15MiB")
	onRanks(t, []int{4}, func(t *testing.T, s *session) {
		const n = 2 << 20
		q, index := volley.NewQueue(s.Engine), volley.ArrayOf(reversed(1000))
		tables := []array{volley.NewArray[int32](n), volley.NewArray[int32](n)}
		for round := range 4 { // every rank needs all of a table, and has no room for both
			table, out := tables[round%2], volley.NewArray[int32](1000)
			if round < 2 {
				kernels.NumberKernel.Enqueue(q, volley.Over(n), int32(round), table)
			}
			kernels.GatherKernel.Enqueue(q, volley.Over(1000), out, table, index)
			want := numbers(1000, int32(round%2))
			slices.Reverse(want)
			same(t, "gathered", read(out), want)
		}
		same(t, "a table", read(tables[0]), numbers(n, 0))
	})
}

func TestABadMemoryLimitIsRefused(t *testing.T) {
	for _, text := range []string{"much", "0", "-1G", "1.5G", "9999999999T"} {
		t.Setenv("VOLLEY_MEMORY", text)
		errs := pgastest.Errors(t, 1, func(ctx context.Context, world *pgas.Team) error { return must(crew.New(cpu)).Lead(ctx, world, false) })
		if errs[0] == nil || !strings.Contains(errs[0].Error(), "VOLLEY_MEMORY") {
			t.Errorf("%s gave %v", text, errs[0])
		}
	}
}

func TestALostRankFailsTheLaunchInItsName(t *testing.T) {
	lose, loseNow := context.WithCancel(t.Context())
	defer loseNow()
	errs := pgastest.Errors(t, 3, func(ctx context.Context, world *pgas.Team) error {
		if world.Rank() > 0 {
			if world.Rank() == 2 {
				defer context.AfterFunc(lose, func() { world.Abort(errors.New("lost")) })()
			}
			return crew.Serve(ctx, world, cpu)
		}
		e := must(crew.New(cpu))
		check(e.Lead(ctx, world, false))
		time.AfterFunc(10*time.Millisecond, loseNow)
		_, err := kernels.ChurnKernel.Run(context.Background(), volley.Over(3000).On(e), math.MaxInt)
		return err
	})
	for _, err := range errs[:2] {
		if lost, ok := errors.AsType[*pgas.RankError](err); !ok || lost.Rank != 2 {
			t.Errorf("got %v", err)
		}
	}
}
