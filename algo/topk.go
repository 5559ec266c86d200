package algo

import (
	"context"
	"fmt"
	"slices"

	"github.com/volley-hpc/volley"
)

// TopK returns the k greatest elements of x, greatest first, and their indexes; or all of them if there
// are fewer. Of equal elements the first wins. NaNs come after every number.
func TopK[T Number](ctx context.Context, x []T, k int, options ...Option) (values []T, indexes []int, err error) {
	return checkedBest(onSlices(ctx, options), "TopK", ofSlice(x), k, descending)
}

// TopKArray is [TopK] of an array. Only the likely parts of it come to the host.
func TopKArray[T Number](ctx context.Context, x *volley.Array[T], k int, options ...Option) (values []T, indexes []int, err error) {
	return checkedBest(onArrays(ctx, options), "TopK", ofArray(x), k, descending)
}

// BottomK is [TopK] for the least elements, least first. NaNs come last here too.
func BottomK[T Number](ctx context.Context, x []T, k int, options ...Option) (values []T, indexes []int, err error) {
	return checkedBest(onSlices(ctx, options), "BottomK", ofSlice(x), k, ascending)
}

// BottomKArray is [BottomK] of an array.
func BottomKArray[T Number](ctx context.Context, x *volley.Array[T], k int, options ...Option) (values []T, indexes []int, err error) {
	return checkedBest(onArrays(ctx, options), "BottomK", ofArray(x), k, ascending)
}

func checkedBest[T Number](r run, function string, x buffer[T], k int, d direction) (_ []T, _ []int, err error) {
	defer named(function, &err)
	if k < 0 {
		return nil, nil, fmt.Errorf("k is negative: %d", k)
	}
	if err := r.admit(reads(x)); err != nil || min(k, x.len()) == 0 {
		return nil, nil, err
	}
	return best(r, x, min(k, x.len()), orderOf[T](d, nanLast))
}

// best returns the first k elements in an order. They lie in the k blocks whose own first elements come
// first, so one pass of vector code sets aside all other blocks, whatever the data.
func best[T Number](r run, x buffer[T], k int, o order) (values []T, indexes []int, err error) {
	if x.len() <= fewElements && k <= fewBest && !r.onArrays() {
		values, indexes = bestOfFew(x.elements, k, o)
		return values, indexes, nil
	}
	block := max(2*nearRoot(x.len()/k), 16)
	if r.onArrays() && !r.onHost() {
		block = max(block, 1024) // each is a transfer
	}
	if k > x.len()/block/2 {
		return bestByRanking(r, x, k, o)
	}
	blocks, err := bestBlocks(r, x, k, o, block)
	if err != nil {
		return nil, nil, err
	}
	home, err := r.home()
	if err != nil {
		return nil, nil, err
	}
	candidates, filled := newScratch[T](home, k*block), 0
	defer candidates.free()
	for _, b := range blocks {
		size := min(block, x.len()-b*block)
		if err := x.slice(b*block, b*block+size).read(r, candidates.elements[filled:filled+size]); err != nil {
			return nil, nil, err
		}
		filled += size
	}
	values, indexes, err = best(home, candidates.slice(0, filled), k, o)
	for i, at := range indexes {
		indexes[i] = blocks[at/block]*block + at%block
	}
	return values, indexes, err
}

// Up to these, a plain loop is done sooner than the launches would be.
const (
	fewElements = 4096
	fewBest     = 32
)

func bestOfFew[T Number](x []T, k int, o order) (values []T, indexes []int) {
	switch all := ofSlice(x); wordOf[T]() {
	case word8:
		indexes = firstIndexes(reinterpret[uint8](all).elements, k, o)
	case word16:
		indexes = firstIndexes(reinterpret[uint16](all).elements, k, o)
	case word32:
		indexes = firstIndexes(reinterpret[uint32](all).elements, k, o)
	default:
		indexes = firstIndexes(reinterpret[uint64](all).elements, k, o)
	}
	values = make([]T, k)
	for i, at := range indexes {
		values[i] = x[at]
	}
	return values, indexes
}

// firstIndexes keeps the best so far in order, by insertion.
func firstIndexes[W word](x []W, k int, o order) []int {
	var keys [fewBest]W
	indexes := make([]int, k)
	for i := 0; i < len(x); i++ {
		if i >= k {
			if i += firstBelow(x[i:], o.recoding, W(o.bias), keys[k-1]); i == len(x) {
				break
			}
		}
		at, key := min(i, k-1), keyOf(o, x[i])
		for ; at > 0 && keys[at-1] > key; at-- {
			keys[at], indexes[at] = keys[at-1], indexes[at-1]
		}
		keys[at], indexes[at] = key, i
	}
	return indexes
}

// firstBelow returns the first index whose key is less than limit, or else len(x). It need not
// merge the keys of NaNs, which come last. Inlined, its loop would share registers with the caller's.
//
//go:noinline
func firstBelow[W word](x []W, c recoding, bias, limit W) int {
	for i, v := range x {
		if recoded(c, v)+bias < limit {
			return i
		}
	}
	return len(x)
}

// bestBlocks returns the numbers of the k blocks that have the least keys, in ascending order.
func bestBlocks[T Number](r run, x buffer[T], k int, o order, block int) ([]int, error) {
	keys := newScratch[T](r, blocksOf(x.len(), block))
	defer keys.free()
	if err := blockTotals(r, leastKeyStep(wordOf[T]()), o, keys.buffer, x, block); err != nil {
		return nil, err
	}
	_, blocks, err := best(r, keys.buffer, k, order{})
	slices.Sort(blocks)
	return blocks, err
}

func bestByRanking[T Number](r run, x buffer[T], k int, o order) ([]T, []int, error) {
	ranked, first := newRanking(r, x.len()), newScratch[T](r, k)
	defer ranked.free()
	defer first.free()
	if err := rank(r, ranked, x, o); err != nil {
		return nil, nil, err
	}
	if err := arrange(r, first.buffer, x, ranked); err != nil {
		return nil, nil, err
	}
	values, indexes := make([]T, k), make([]int, k)
	if err := first.read(r, values); err != nil {
		return nil, nil, err
	}
	err := ranked.slice(0, k).view(r, func(records []uint64) {
		for i, record := range records {
			indexes[i] = int(record & ranked.indexMask())
		}
	})
	if err != nil {
		return nil, nil, err
	}
	return values, indexes, nil
}
