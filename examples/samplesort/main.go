// Samplesort sorts random numbers that are spread over the ranks of a job, and checks the result.
//
//	volley run -n 4 samplesort -n 1000000
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"sort"
	"time"

	"github.com/volley-hpc/volley/pgas"
)

var count = flag.Uint("n", 1_000_000, "keys on each rank")

func main() {
	flag.Parse()
	pgas.Main(run)
}

func run(ctx context.Context, world *pgas.Team) error {
	random := rand.New(rand.NewPCG(1, uint64(world.Rank())))
	keys := make([]uint64, *count)
	for i := range keys {
		keys[i] = random.Uint64()
	}
	before, err := summarize(ctx, world, keys)
	if err != nil {
		return err
	}
	start := time.Now()
	if keys, err = sampleSort(ctx, world, keys); err != nil {
		return err
	}
	elapsed := time.Since(start)
	after, err := summarize(ctx, world, keys)
	if err != nil {
		return err
	}
	if !after.sorted || after.count != before.count || after.sum != before.sum {
		return errors.New("the result is not the input in order")
	}
	if world.Rank() == 0 {
		fmt.Printf("sorted %d keys on %d ranks in %v; the largest share is %d\n", after.count, world.Size(), elapsed.Round(time.Microsecond), after.largestShare)
	}
	return nil
}

// A sample is a key and where it is. The place tells equal keys apart, so that even those are shared out evenly.
type sample struct {
	key         uint64
	rank, index int
}

func compare(a, b sample) int {
	return cmp.Or(cmp.Compare(a.key, b.key), cmp.Compare(a.rank, b.rank), cmp.Compare(a.index, b.index))
}

// sampleSort returns this rank's share of all the keys: each share is in order, and precedes that of the next rank.
func sampleSort(ctx context.Context, t *pgas.Team, keys []uint64) ([]uint64, error) {
	const samplesPerRank = 64
	slices.Sort(keys)
	at := func(i int) sample { return sample{keys[i], t.Rank(), i} }
	var mine []sample
	for i := 0; i < len(keys); i += len(keys)/samplesPerRank + 1 {
		mine = append(mine, at(i))
	}
	samples, _, err := pgas.AllGatherV(ctx, t, mine)
	if err != nil || len(samples) == 0 {
		return nil, err
	}
	slices.SortFunc(samples, compare)

	counts, from := make([]int, t.Size()), 0
	for rank := range t.Size() - 1 {
		splitter := samples[(rank+1)*len(samples)/t.Size()]
		to := sort.Search(len(keys), func(i int) bool { return compare(at(i), splitter) >= 0 })
		counts[rank], from = to-from, to
	}
	counts[t.Size()-1] = len(keys) - from

	share, _, err := pgas.AllToAllV(ctx, t, keys, counts)
	slices.Sort(share)
	return share, err
}

// A summary describes the keys of a run of ranks.
type summary struct {
	count, largestShare int
	sum, first, last    uint64
	sorted              bool
}

func summarize(ctx context.Context, t *pgas.Team, keys []uint64) (summary, error) {
	s := []summary{{count: len(keys), largestShare: len(keys), sorted: slices.IsSorted(keys)}}
	if len(keys) > 0 {
		s[0].first, s[0].last = keys[0], keys[len(keys)-1]
	}
	for _, key := range keys {
		s[0].sum += key
	}
	err := pgas.AllReduceFunc(ctx, t, s, s, func(a, b summary) summary {
		switch {
		case a.count == 0:
			return b
		case b.count == 0:
			return a
		}
		return summary{
			a.count + b.count, max(a.largestShare, b.largestShare),
			a.sum + b.sum, a.first, b.last, a.sorted && b.sorted && a.last <= b.first,
		}
	})
	return s[0], err
}
