package main

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"runtime"
	"runtime/debug"
	"slices"

	"github.com/volley-hpc/volley/algo"
)

const (
	small = 1000
	large = 10_000_000
)

func sorts() (rows []row) {
	for _, n := range []int{10, 100, small, 100_000, large} {
		rows = append(rows, sortRow("uint32", n, (*rand.Rand).Uint32, nil))
	}
	const n = 1_000_000
	skewed := func(r *rand.Rand) uint32 { return r.Uint32() >> r.IntN(32) }
	return append(rows,
		cold(sortRow("cold", large, (*rand.Rand).Uint32, nil)),
		sortRow("uint32", n, (*rand.Rand).Uint32, nil),
		sortRow("uint64", n, (*rand.Rand).Uint64, nil),
		sortRow("uint8", n, func(r *rand.Rand) uint8 { return uint8(r.Uint32()) }, nil),
		sortRow("normal-float32", n, normal, nil),
		sortRow("normal-float64", n, (*rand.Rand).NormFloat64, nil),
		sortRow("skewed", n, skewed, nil),
		sortRow("16-values", n, func(r *rand.Rand) uint32 { return r.Uint32N(16) * 0x1234567 }, nil),
		sortRow("sorted", n, (*rand.Rand).Uint32, slices.Sort),
		sortRow("reversed", n, (*rand.Rand).Uint32, func(keys []uint32) {
			slices.Sort(keys)
			slices.Reverse(keys)
		}),
		sortRow("nearly-sorted", n, (*rand.Rand).Uint32, func(keys []uint32) { slices.Sort(keys[:n-n/100]) }),
		sortByKeyRow(small),
		sortByKeyRow(n),
	)
}

// cold makes each run of a row fetch fresh pages for its temporary memory, as a program's first sort does.
func cold(warm row) row {
	return row{warm.name, func() job {
		j := warm.make()
		reset := j.reset
		j.reset = func() {
			reset()
			runtime.GC() // a sync.Pool outlives one collection
			debug.FreeOSMemory()
		}
		return j
	}}
}

func normal(r *rand.Rand) float32 { return float32(r.NormFloat64()) }

// rotation gives each run of a small sort other keys than the last, so that branches are not learnt.
type rotation[T any] struct {
	pool []T
	at   int
}

func rotate[T any](n int, next func(*rand.Rand) T) *rotation[T] {
	return &rotation[T]{pool: generate(max(n, 100_000), next)}
}

func (r *rotation[T]) fill(keys []T) {
	copy(keys, r.pool[r.at:])
	r.at = (r.at + len(keys)) % len(r.pool)
}

// rewinder returns a job's rewind function, for runs of n keys.
func (r *rotation[T]) rewinder(n int) func() {
	if n == len(r.pool) {
		return nil
	}
	return func() { r.at = 0 }
}

func sortRow[T algo.Number](name string, n int, next func(*rand.Rand) T, arrange func([]T)) row {
	return row{fmt.Sprintf("sort/%s/%d", name, n), func() job {
		inputs, keys := rotate(n, next), make([]T, n)
		if arrange != nil {
			arrange(inputs.pool)
		}
		return job{
			contenders: []contender{
				plain("slices.Sort", func() { slices.Sort(keys) }),
				{name: "algo", run: func(ctx context.Context) error { return algo.Sort(ctx, keys) }},
			},
			reset:  func() { inputs.fill(keys) },
			rewind: inputs.rewinder(n),
			agree:  agreement(keys),
		}
	}}
}

// sortByKeyRow has plain Go sort pairs by key and then by their first place, which is faster than its stable sort.
func sortByKeyRow(n int) row {
	type pair struct {
		key   float32
		place int32
	}
	return row{fmt.Sprintf("sortbykey/%d", n), func() job {
		inputs, keys, values, pairs := rotate(n, normal), make([]float32, n), make([]int32, n), make([]pair, n)
		byPairs := func() {
			for i := range pairs {
				pairs[i] = pair{keys[i], values[i]}
			}
			slices.SortFunc(pairs, func(a, b pair) int {
				if a.key != b.key {
					return cmp.Compare(a.key, b.key)
				}
				return cmp.Compare(a.place, b.place)
			})
			for i, p := range pairs {
				keys[i], values[i] = p.key, p.place
			}
		}
		return job{
			contenders: []contender{
				plain("slices.SortFunc", byPairs),
				{name: "algo", run: func(ctx context.Context) error { return algo.SortByKey(ctx, keys, values) }},
			},
			reset: func() {
				inputs.fill(keys)
				for i := range values {
					values[i] = int32(i)
				}
			},
			rewind: inputs.rewinder(n),
			agree:  agreement(values),
		}
	}}
}
