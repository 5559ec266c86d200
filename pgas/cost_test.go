package pgas_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"math"
	"runtime"
	"runtime/debug"
	"slices"
	"testing"

	"github.com/volley-hpc/volley/pgas"
	"github.com/volley-hpc/volley/pgas/pgastest"
)

var huge = flag.Bool("huge", false, "also send more than 2 GiB at once, which needs 5 GiB of memory")

// allocations returns the fewest that the process makes in one of several runs of f on all ranks.
// The fewest leaves out those of heartbeats and of the runtime, and of queues that are still growing.
func allocations(ctx context.Context, world *pgas.Team, f func() error) (fewest uint64, err error) {
	var before, after runtime.MemStats
	found := []uint64{math.MaxUint64}
	for try := 0; try < 20 && found[0] > 0 && err == nil; try++ {
		if world.Rank() == 0 {
			runtime.ReadMemStats(&before)
		}
		err = errors.Join(world.Barrier(ctx), f(), f(), world.Barrier(ctx))
		if world.Rank() == 0 {
			runtime.ReadMemStats(&after)
			found[0] = min(found[0], after.Mallocs-before.Mallocs)
		}
		err = errors.Join(err, pgas.Broadcast(ctx, world, found, 0))
	}
	return found[0], err
}

func TestTheSteadyStateAllocatesNothing(t *testing.T) {
	if info, _ := debug.ReadBuildInfo(); slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		t.Skip("the race detector makes pools forget")
	}
	for _, j := range jobs[1:4] {
		pgastest.Run(t, j.ranks, func(ctx context.Context, world *pgas.Team) error {
			next, previous := (world.Rank()+1)%world.Size(), (world.Rank()+world.Size()-1)%world.Size()
			for _, n := range []int{1, 20_000} {
				s, err := pgas.Alloc[int64](ctx, world, n)
				if err != nil {
					return err
				}
				buffer := collective{src: data(0, n), want: data(0, n)}
				put, ring := buffer, buffer
				put.name, put.call = "Put", func(_, src []int64) error { return s.Put(ctx, world.Rank(), 0, src) }
				ring.name, ring.call = "SendRecv", func(dst, src []int64) error {
					_, err := pgas.SendRecv(ctx, world, dst, previous, src, next, 0)
					return err
				}
				for _, c := range append(collectives(ctx, world, n, 1), put, ring) {
					count, err := allocations(ctx, world, func() error { return c.call(c.want, c.src) })
					if err != nil {
						return err
					}
					if count > 0 && world.Rank() == 0 {
						t.Errorf("%s, %s of %d elements: %d allocations", j.name, c.name, n, count)
					}
				}
			}
			return nil
		}, j.options...)
	}
}

func TestMoreThan2GiB(t *testing.T) {
	if !*huge || math.MaxInt == math.MaxInt32 {
		t.Skip("needs -huge, and 64 bits")
	}
	const words = 1<<28 + 6
	check := func(call string, err error, got []uint64) error {
		for i, x := range got {
			if err == nil && x != uint64(i) {
				err = fmt.Errorf("%s: element %d is %d", call, i, x)
			}
		}
		clear(got)
		return err
	}
	buffers := [2][]uint64{make([]uint64, words), make([]uint64, words)}
	for _, j := range jobs[1:3] {
		pgastest.Run(t, 2, func(ctx context.Context, world *pgas.Team) error {
			buf := buffers[world.Rank()]
			if world.Rank() == 0 {
				for i := range buf {
					buf[i] = uint64(i)
				}
				return errors.Join(pgas.Send(ctx, world, buf, 1, 0), pgas.Gather(ctx, world, nil, buf[:words/2], 1))
			}
			n, err := pgas.Recv(ctx, world, buf, 0, 0)
			if err = check("Recv", err, buf); err == nil && n != words {
				err = fmt.Errorf("received %d elements", n)
			}
			return errors.Join(err, check("Gather", pgas.Gather(ctx, world, buf, buffers[0][words/2:], 1), buf))
		}, j.options...)
	}
}
