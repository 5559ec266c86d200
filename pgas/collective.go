package pgas

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"unsafe"

	"github.com/volley-hpc/volley/internal/combine"
)

// Barrier returns once every rank of the team has called it.
func (t *Team) Barrier(ctx context.Context) error {
	if p := t.lastBurst[barrierName].Load(); p != nil {
		return t.repeat(ctx, p, nil, nil)
	}
	var c call
	return t.do(ctx, &c)
}

// Broadcast copies the root's buf to every other rank's.
func Broadcast[T any](ctx context.Context, t *Team, buf []T, root int) error {
	if p := recall(t, broadcastName, buf, nil, 0, root); p != nil {
		return t.repeat(ctx, p, first(buf), nil)
	}
	var c call
	prepare(&c, broadcastName, buf, nil, len(buf), root)
	return t.do(ctx, &c)
}

// Reduce sets the root's dst[i] to the combination of every rank's src[i]. Elsewhere dst is ignored, and may be nil.
func Reduce[T any](ctx context.Context, t *Team, dst, src []T, op Op, root int) error {
	if p := recall(t, reduceName, dst, src, op, root); p != nil {
		return t.repeat(ctx, p, first(dst), first(src))
	}
	var c call
	prepareReduce(&c, t, dst, src, op, root)
	return t.do(ctx, &c)
}

// AllReduce sets every rank's dst[i] to the combination of every rank's src[i]. All ranks get the same bits.
func AllReduce[T any](ctx context.Context, t *Team, dst, src []T, op Op) error {
	if p := recall(t, allReduceName, dst, src, op, 0); p != nil {
		return t.repeat(ctx, p, first(dst), first(src))
	}
	var c call
	prepareVector(&c, allReduceName, dst, src, op, 0)
	return t.do(ctx, &c)
}

// AllReduceFunc is [AllReduce] with an operation of the caller's, which must be associative and the same on all ranks.
// It need not commute: a always comes from lower ranks than b.
func AllReduceFunc[T any](ctx context.Context, t *Team, dst, src []T, f func(a, b T) T) error {
	var c call
	prepareVector(&c, allReduceName, dst, src, Sum, 0)
	if c.op, c.user = userOp, combine.Func[T](f); f == nil {
		c.refuse(errors.New("the function is nil"))
	}
	return t.do(ctx, &c)
}

// Scan sets dst[i] on rank r to the combination of src[i] on ranks 0 to r.
func Scan[T any](ctx context.Context, t *Team, dst, src []T, op Op) error {
	if p := recall(t, scanName, dst, src, op, 0); p != nil {
		return t.repeat(ctx, p, first(dst), first(src))
	}
	var c call
	prepareVector(&c, scanName, dst, src, op, 0)
	return t.do(ctx, &c)
}

// ReduceScatter combines every rank's src, which is a block of len(dst) elements for each rank, and leaves block r in rank r's dst.
func ReduceScatter[T any](ctx context.Context, t *Team, dst, src []T, op Op) error {
	if p := recall(t, reduceScatterName, dst, src, op, 0); p != nil {
		return t.repeat(ctx, p, first(dst), first(src))
	}
	var c call
	prepareReduceScatter(&c, t, dst, src, op)
	return t.do(ctx, &c)
}

// Scatter copies block r of the root's src to rank r's dst. Elsewhere src is ignored, and may be nil.
func Scatter[T any](ctx context.Context, t *Team, dst, src []T, root int) error {
	if p := recall(t, scatterName, dst, src, 0, root); p != nil {
		return t.repeat(ctx, p, first(dst), first(src))
	}
	var c call
	prepareScatter(&c, t, dst, src, root)
	return t.do(ctx, &c)
}

// Gather copies rank r's src to block r of the root's dst. Elsewhere dst is ignored, and may be nil.
func Gather[T any](ctx context.Context, t *Team, dst, src []T, root int) error {
	if p := recall(t, gatherName, dst, src, 0, root); p != nil {
		return t.repeat(ctx, p, first(dst), first(src))
	}
	var c call
	prepareGather(&c, t, dst, src, root)
	return t.do(ctx, &c)
}

// AllGather copies rank r's src to block r of every rank's dst.
func AllGather[T any](ctx context.Context, t *Team, dst, src []T) error {
	if p := recall(t, allGatherName, dst, src, 0, 0); p != nil {
		return t.repeat(ctx, p, first(dst), first(src))
	}
	var c call
	prepareAllGather(&c, t, dst, src)
	return t.do(ctx, &c)
}

// AllToAll copies block j of rank i's src to block i of rank j's dst.
func AllToAll[T any](ctx context.Context, t *Team, dst, src []T) error {
	if p := recall(t, allToAllName, dst, src, 0, 0); p != nil {
		return t.repeat(ctx, p, first(dst), first(src))
	}
	var c call
	prepareAllToAll(&c, t, dst, src)
	return t.do(ctx, &c)
}

// Permute copies rank r's src to the dst of rank targets[r]. All ranks give the same targets, which name each rank once.
func Permute[T any](ctx context.Context, t *Team, dst, src []T, targets []int) error {
	var c call
	prepare(&c, permuteName, dst, src, len(src), 0)
	c.needLen("dst", len(dst), 1, len(src))
	for _, target := range targets {
		c.detail = (c.detail ^ c.detail>>29 + uint64(target) + 1) * 0x9e3779b97f4a7c15
	}
	c.targets = targets
	return t.do(ctx, &c)
}

func (t *Team) checkPermutation(targets []int) error {
	if !slices.Equal(slices.Sorted(slices.Values(targets)), ranksBelow(t.Size())) {
		return fmt.Errorf("the %d targets do not name each of %d ranks once", len(targets), t.Size())
	}
	return nil
}

// The rest check one function's arguments and fill in its call.

func prepare[T any](c *call, n name, dst, src []T, count, root int) {
	c.name, c.root, c.count, c.elem = n, root, count, reflect.TypeFor[T]()
	c.dst, c.src, c.witness = bytesOf(dst), bytesOf(src), (*T)(nil)
}

func prepareVector[T any](c *call, n name, dst, src []T, op Op, root int) {
	prepare(c, n, dst, src, len(src), root)
	c.needLen("dst", len(dst), 1, len(src))
	if c.setOp(op); unsafe.SliceData(dst) == unsafe.SliceData(src) {
		c.inPlace, c.src = true, nil
	}
}

func prepareReduce[T any](c *call, t *Team, dst, src []T, op Op, root int) {
	if t.rank == root {
		prepareVector(c, reduceName, dst, src, op, root)
		return
	}
	prepare(c, reduceName, nil, src, len(src), root)
	c.setOp(op)
}

func prepareReduceScatter[T any](c *call, t *Team, dst, src []T, op Op) {
	prepare(c, reduceScatterName, dst, src, len(dst), 0)
	c.needLen("src", len(src), t.Size(), len(dst))
	c.setOp(op)
}

func prepareScatter[T any](c *call, t *Team, dst, src []T, root int) {
	if t.rank == root {
		c.needLen("src", len(src), t.Size(), len(dst))
	} else {
		src = nil
	}
	prepare(c, scatterName, dst, src, len(dst), root)
}

func prepareGather[T any](c *call, t *Team, dst, src []T, root int) {
	if t.rank == root {
		c.needLen("dst", len(dst), t.Size(), len(src))
	} else {
		dst = nil
	}
	prepare(c, gatherName, dst, src, len(src), root)
}

func prepareAllGather[T any](c *call, t *Team, dst, src []T) {
	prepare(c, allGatherName, dst, src, len(src), 0)
	c.needLen("dst", len(dst), t.Size(), len(src))
}

func prepareAllToAll[T any](c *call, t *Team, dst, src []T) {
	prepare(c, allToAllName, dst, src, len(src)/t.Size(), 0)
	c.needLen("src", len(src), t.Size(), c.count)
	c.needLen("dst", len(dst), 1, len(src))
}
