package pgas_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/volley-hpc/volley/pgas"
	"github.com/volley-hpc/volley/pgas/pgastest"
)

func TestPutAndGet(t *testing.T) {
	inEachJob(t, func(ctx context.Context, world *pgas.Team) error {
		const n = 20_000
		team, err := world.Split(ctx, 0, -world.Rank()) // so that its ranks are not the job's
		if err != nil {
			return err
		}
		me, size := team.Rank(), team.Size()
		left, right := (me+size-1)%size, (me+1)%size
		s, err := pgas.Alloc[int64](ctx, team, n+1)
		if err != nil {
			return err
		}
		mine, got := data(me, n), make([]int64, n)
		rest := s.StartPut(ctx, right, 4, mine[3:])
		err = errors.Join(s.Put(ctx, right, 1, mine[:3]), rest.Wait(), team.Barrier(ctx))
		err = expect("Put", err, s.Local(), append([]int64{0}, data(left, n)...))

		rest = s.StartGet(ctx, right, 4, got[3:])
		err = errors.Join(err, expect("Get", errors.Join(s.Get(ctx, right, 1, got[:3]), rest.Wait()), got, mine))
		return errors.Join(err, s.Close(ctx))
	})
}

func TestCollectivesOnSharedMemory(t *testing.T) {
	for _, j := range jobs[1:5] {
		pgastest.Run(t, j.ranks, func(ctx context.Context, world *pgas.Team) error {
			const n = 30_000
			s, err := pgas.Alloc[int64](ctx, world, 2*n*world.Size())
			if err != nil {
				return err
			}
			for _, c := range collectives(ctx, world, n, 1) {
				src, dst := s.Local()[:copy(s.Local(), c.src)], s.Local()[s.Len()/2:][:len(c.want)]
				err = errors.Join(err, expect(c.name, c.call(dst, src), dst, c.want))
			}
			return errors.Join(err, s.Close(ctx))
		}, j.options...)
	}
}

func TestAtomicsLoseNoUpdate(t *testing.T) {
	inEachJob(t, func(ctx context.Context, world *pgas.Team) error {
		const rounds = 20
		me, size := world.Rank(), world.Size()
		ints, errInts := pgas.Alloc[int32](ctx, world, 5)
		floats, errFloats := pgas.Alloc[float64](ctx, world, 1)
		err := errors.Join(errInts, errFloats)
		if err != nil {
			return err
		}
		note := func(_ any, failure error) { err = errors.Join(err, failure) }
		for range rounds {
			note(ints.FetchAdd(ctx, 0, 0, -1))
			note(floats.FetchAdd(ctx, 0, 0, 0.5))
			for swapped := false; !swapped && err == nil; {
				var old int32
				if old, err = ints.Load(ctx, 0, 1); err == nil {
					swapped, err = ints.CompareAndSwap(ctx, 0, 1, old, old+1)
				}
			}
		}
		note(ints.FetchOr(ctx, 0, 2, 3<<me))
		note(ints.FetchXor(ctx, 0, 3, 3<<me))
		note(ints.Swap(ctx, me, 4, 6))
		note(ints.FetchAnd(ctx, me, 4, 3))
		if note(nil, world.Barrier(ctx)); me != 0 {
			return err
		}
		n := int32(size * rounds)
		return errors.Join(
			expect("integers", err, ints.Local(), []int32{-n, n, 2<<size - 1, 1<<size | 1, 2}),
			expect("floats", nil, floats.Local(), []float64{float64(n) / 2}))
	})
}

func TestASignalFollowsItsData(t *testing.T) {
	inEachJob(t, func(ctx context.Context, world *pgas.Team) error {
		const n, rounds = 5000, 10
		me, size := world.Rank(), world.Size()
		s, errData := pgas.Alloc[int64](ctx, world, n*rounds)
		signals, errSignals := pgas.Alloc[uint64](ctx, world, 2)
		err := errors.Join(errData, errSignals)
		for round := 0; round < rounds && err == nil; round++ {
			err = s.PutSignal(ctx, (me+1)%size, round*n, data(round, n), signals, 1)
			if err == nil {
				_, err = signals.Await(ctx, 1, func(puts uint64) bool { return puts > uint64(round) })
			}
			err = expect("PutSignal", err, s.Local()[round*n:][:n], data(round, n))
		}
		return err
	})
}

func TestOneSidedCallsAreChecked(t *testing.T) {
	pgastest.Run(t, 2, func(ctx context.Context, world *pgas.Team) error {
		s, errShared := pgas.Alloc[uint16](ctx, world, 4)
		signals, errSignals := pgas.Alloc[uint64](ctx, world, 1)
		if err := errors.Join(errShared, errSignals); err != nil {
			return err
		}
		ones := []uint16{1, 1}
		second := func(_ any, err error) error { return err }
		refused := func(err error, want string) {
			if !strings.Contains(fmt.Sprint(err), want) {
				t.Errorf("got %v, want %q", err, want)
			}
		}
		refused(s.Put(ctx, 1, 3, ones), "2 elements at offset 3 are out of range with length 4")
		refused(s.Put(ctx, 1, -1, ones), "out of range")
		refused(s.Get(ctx, 1, math.MaxInt, ones), "out of range")
		refused(s.StartGet(ctx, 2, 0, ones).Wait(), "rank 2 is not in a team of 2")
		refused(s.PutSignal(ctx, 1, 0, ones, signals, 1), "out of range")
		refused(second(s.FetchAdd(ctx, 1, 0, 1)), "uint16 is not an integer or a float of 4 or 8 bytes")
		refused(second(signals.Swap(ctx, 1, 1, 1)), "out of range")
		err := expect("the memory", errors.Join(s.Put(ctx, 1, 4, nil), world.Barrier(ctx)), s.Local(), make([]uint16, 4))

		kept := s.Local()
		err = errors.Join(err, s.Close(ctx))
		refused(s.Get(ctx, 0, 0, ones), "after Close")
		refused(s.Close(ctx), "after Close")
		next, failure := pgas.Alloc[uint16](ctx, world, 4)
		if failure != nil {
			return failure
		}
		copy(kept, slices.Repeat(ones, 2))
		return errors.Join(err, expect("memory allocated later", world.Barrier(ctx), next.Local(), make([]uint16, 4)))
	})
}

func TestAnAllocationThatIsTooLargeFailsOnEveryRank(t *testing.T) {
	pgastest.Run(t, 3, func(ctx context.Context, world *pgas.Team) error {
		if _, err := pgas.Alloc[byte](ctx, world, math.MaxInt/2+1); err == nil {
			return errors.New("half of the address space was allocated")
		}
		return world.Barrier(ctx)
	})
}
