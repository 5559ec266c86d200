package crew_test

import (
	"context"
	"fmt"
	"slices"
	"testing"

	"github.com/volley-hpc/volley"
	"github.com/volley-hpc/volley/internal/crew"
	"github.com/volley-hpc/volley/internal/fabric"
	"github.com/volley-hpc/volley/pgas"
	"github.com/volley-hpc/volley/pgas/pgastest"
)

// A job runs ranks as goroutines.
type job struct {
	ranks     int
	selective bool
	options   []pgastest.Option
	device    func(rank int) volley.Device // nil for the CPU
}

// A session is rank 0's view of a job.
type session struct {
	*crew.Engine
	ctx       context.Context
	endpoints []*fabric.Endpoint
}

func (j job) run(t *testing.T, test func(s *session)) {
	t.Helper()
	endpoints := make([]*fabric.Endpoint, j.ranks)
	pgastest.Run(t, j.ranks, func(ctx context.Context, world *pgas.Team) error {
		endpoints[world.Rank()] = fabric.OfTeam(world)
		own := cpu
		if j.device != nil {
			own = j.device(world.Rank())
		}
		if world.Rank() > 0 {
			return crew.Serve(ctx, world, own)
		}
		e := must(crew.New(own))
		check(e.Lead(ctx, world, j.selective))
		test(&session{e, ctx, endpoints})
		return e.Close()
	}, j.options...)
}

// sent returns the bytes that all ranks have sent each other.
func (s *session) sent() (bytes int64) {
	for _, e := range s.endpoints {
		for peer := range s.endpoints {
			bytes += e.Traffic(peer)
		}
	}
	return bytes
}

func onRanks(t *testing.T, counts []int, test func(t *testing.T, s *session)) {
	for _, ranks := range counts {
		t.Run(fmt.Sprint(ranks, " ranks"), func(t *testing.T) { job{ranks: ranks}.run(t, func(s *session) { test(t, s) }) })
	}
}

var cpu = must(volley.Open("cpu"))

// check panics, since ranks do not run on the test's goroutine.
func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func numbers(n int, seed int32) []int32 {
	values := make([]int32, n)
	for i := range values {
		values[i] = (int32(i) + seed) * 40503 >> 7 & 1023
	}
	return values
}

func read[T any](a *volley.Array[T]) []T {
	values := make([]T, a.Len())
	check(a.Read(context.Background(), values))
	return values
}

func same[T comparable](t *testing.T, what string, got, want []T) {
	t.Helper()
	if !slices.Equal(got, want) {
		i := 0
		for i < min(len(got), len(want))-1 && got[i] == want[i] {
			i++
		}
		t.Errorf("%s: element %d of %d is %v, want %v", what, i, len(got), got[i], want[i])
	}
}
