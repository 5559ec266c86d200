package main

import (
	"context"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/volley-hpc/volley/pgas"
	"github.com/volley-hpc/volley/pgas/pgastest"
)

func TestSortsAndBalancesEvenEqualKeys(t *testing.T) {
	for _, c := range []struct{ ranks, each, distinct int }{{1, 100, 9}, {3, 0, 1}, {4, 1, 9}, {5, 3000, 1 << 30}, {5, 3000, 1}} {
		random, keys := rand.New(rand.NewPCG(1, 2)), make([]uint64, c.ranks*c.each)
		for i := range keys {
			keys[i] = uint64(random.IntN(c.distinct))
		}
		want, shares := slices.Sorted(slices.Values(keys)), make([][]uint64, c.ranks)
		pgastest.Run(t, c.ranks, func(ctx context.Context, world *pgas.Team) (err error) {
			shares[world.Rank()], err = sampleSort(ctx, world, keys[world.Rank()*c.each:][:c.each])
			return err
		})
		if !slices.Equal(slices.Concat(shares...), want) {
			t.Errorf("%+v: not sorted", c)
		}
		for rank, share := range shares {
			if len(share) > c.each*5/4 {
				t.Errorf("%+v: rank %d has %d keys", c, rank, len(share))
			}
		}
	}
}

func TestASummarySeesDisorderBetweenRanks(t *testing.T) {
	pgastest.Run(t, 3, func(ctx context.Context, world *pgas.Team) error {
		s, err := summarize(ctx, world, [][]uint64{{1, 5}, {}, {4}}[world.Rank()])
		if want := (summary{3, 2, 10, 1, 4, false}); s != want {
			t.Errorf("got %+v, want %+v", s, want)
		}
		return err
	})
}
