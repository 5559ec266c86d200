package pgas

import (
	"context"
	"fmt"
	"math"
	"reflect"
)

// The functions in this file move blocks of unequal sizes. Each first exchanges the counts, and returns new slices.

// ScatterV returns block r of the root's src on rank r. The block has counts[r] elements. Elsewhere src and counts are ignored.
func ScatterV[T any](ctx context.Context, t *Team, src []T, counts []int, root int) (got []T, err error) {
	var c call
	sizes := make([]int64, t.Size())
	if t.rank == root {
		c.needBlocks(t, len(src), counts)
		copy(sizes, convert[int64](counts))
	} else {
		src = nil
	}
	prepare(&c, broadcastName, sizes, nil, len(sizes), root)
	shown := unevenLabel[T](scatterVName, root)
	if counts, _, err = t.exchangeCounts(ctx, &c, shown, sizes); err != nil {
		return nil, err
	}
	got = make([]T, counts[t.rank])
	c = call{shown: &shown, counts: counts}
	prepare(&c, scatterName, got, src, 0, root)
	if err := t.do(ctx, &c); err != nil {
		return nil, err
	}
	return got, nil
}

// GatherV returns every rank's src on the root, one after another, with the length of each. Elsewhere it returns nil.
func GatherV[T any](ctx context.Context, t *Team, src []T, root int) (got []T, gotCounts []int, err error) {
	return gatherUneven(ctx, t, gatherName, unevenLabel[T](gatherVName, root), src)
}

// AllGatherV returns every rank's src on every rank, one after another, with the length of each.
func AllGatherV[T any](ctx context.Context, t *Team, src []T) (got []T, gotCounts []int, err error) {
	return gatherUneven(ctx, t, allGatherName, unevenLabel[T](allGatherVName, 0), src)
}

func gatherUneven[T any](ctx context.Context, t *Team, n name, shown label, src []T) (got []T, gotCounts []int, err error) {
	var c call
	sizes := make([]int64, t.Size())
	prepareAllGather(&c, t, sizes, []int64{int64(len(src))})
	counts, total, err := t.exchangeCounts(ctx, &c, shown, sizes)
	if err != nil {
		return nil, nil, err
	}
	if n == allGatherName || t.rank == shown.root {
		got, gotCounts = make([]T, total), counts
	}
	c = call{shown: &shown, counts: counts}
	prepare(&c, n, got, src, 0, shown.root)
	if err := t.do(ctx, &c); err != nil {
		return nil, nil, err
	}
	return got, gotCounts, nil
}

// AllToAllV sends block r of src, which has counts[r] elements, to rank r.
// It returns the blocks that the ranks sent to this one, one after another, with the length of each.
func AllToAllV[T any](ctx context.Context, t *Team, src []T, counts []int) (got []T, gotCounts []int, err error) {
	var c call
	sizes := make([]int64, t.Size())
	c.needBlocks(t, len(src), counts)
	prepareAllToAll(&c, t, sizes, convert[int64](counts))
	shown := unevenLabel[T](allToAllVName, 0)
	gotCounts, total, err := t.exchangeCounts(ctx, &c, shown, sizes)
	if err != nil {
		return nil, nil, err
	}
	got = make([]T, total)
	c = call{shown: &shown, counts: counts, incoming: gotCounts}
	prepare(&c, allToAllName, got, src, 0, 0)
	if err := t.do(ctx, &c); err != nil {
		return nil, nil, err
	}
	return got, gotCounts, nil
}

func unevenLabel[T any](n name, root int) label {
	return label{name: n, root: root, count: unknownSize, elem: reflect.TypeFor[T]()}
}

// exchangeCounts makes the call that fills sizes, as the first part of the call shown.
func (t *Team) exchangeCounts(ctx context.Context, c *call, shown label, sizes []int64) (counts []int, total int, err error) {
	e := elementOf(shown.elem)
	c.refuse(e.problem)
	c.refuse(t.checkRank("root", shown.root))
	c.passFor(shown)
	if err := t.do(ctx, c); err != nil {
		return nil, 0, err
	}
	for _, size := range sizes {
		if size > int64(math.MaxInt/max(e.size, 1)-total) {
			return nil, 0, t.fail(shown.signature(), fmt.Errorf("the blocks are together too large for rank %d", t.ep.Rank()))
		}
		total += int(size)
	}
	return convert[int](sizes), total, nil
}

// needBlocks refuses the call unless counts divides n elements among the team.
func (c *call) needBlocks(t *Team, n int, counts []int) {
	c.needLen("counts", len(counts), 1, t.Size())
	rest := n
	for rank, count := range counts {
		if count < 0 || count > rest {
			c.refuse(fmt.Errorf("counts[%d] is %d, but src has %d of its %d elements left", rank, count, rest, n))
			return
		}
		rest -= count
	}
	if rest != 0 {
		c.refuse(fmt.Errorf("counts add up to %d, but src has %d elements", n-rest, n))
	}
}

func convert[To, From int | int64](from []From) []To {
	to := make([]To, len(from))
	for i, n := range from {
		to[i] = To(n)
	}
	return to
}
