package algo

import (
	"cmp"
	"context"
	"fmt"

	"github.com/volley-hpc/volley"
)

// Select copies each src[i] for which keep[i] is true to the start of dst, in order, and returns their
// number. Keep has the length of src. Dst needs room for them, and the rest of it is left alone.
func Select[T any](ctx context.Context, dst, src []T, keep []bool, options ...Option) (int, error) {
	return selectKept(onSlices(ctx, options), ofSlice(dst), ofSlice(src), ofSlice(keep))
}

// SelectArray is [Select] on arrays.
func SelectArray[T Number](ctx context.Context, dst, src *volley.Array[T], keep *volley.Array[bool], options ...Option) (int, error) {
	return selectKept(onArrays(ctx, options), ofArray(dst), ofArray(src), ofArray(keep))
}

const selectBlock = 4096

// A flag is a bool as the byte 0 or 1, which a kernel can add.
type flag uint8

//volley:kernel reduce=sum along=X
func countKept(it volley.Item, _ none, keep []flag) int { return int(keep[inRows(it)]) }

// compact moves a block's kept elements to between two of the bounds.
//
//volley:kernel types=uint8,uint16,uint32,uint64
func compact[T any](it volley.Item, dst, src []T, keep []flag, bounds []int) {
	in, out, at := blockOf(src, it.X, selectBlock), dst[bounds[it.X]:bounds[it.X+1]], 0
	flags := keep[it.X*selectBlock:][:len(in)]
	for i, v := range in {
		if flags[i] != 0 {
			out[at] = v
			at++
		}
	}
}

type compactLauncher[W word] interface {
	Run(context.Context, volley.Range, []W, []W, []flag, []int) error
	Enqueue(*volley.Queue, volley.Range, *volley.Array[W], *volley.Array[W], *volley.Array[flag], *volley.Array[int]) volley.Event
}

// A compactor is the adapter for compact, whose bounds take the place of a plan.
type compactor[L compactLauncher[W], W word] struct{ kernel L }

func compactorOf[L compactLauncher[W], W word](kernel L) step3[buffer[int]] {
	return compactor[L, W]{kernel}
}

func (s compactor[L, W]) launch(r run, over volley.Range, bounds buffer[int], first, second, third operand) error {
	dst, src, keep := typed[W](first), typed[W](second), typed[flag](third)
	if r.onArrays() {
		return r.await(s.kernel.Enqueue(r.queue, over, dst.array, src.array, keep.array, bounds.array))
	}
	return s.kernel.Run(r.ctx, over.On(r.device), dst.elements, src.elements, keep.elements, bounds.elements)
}

func compactStep(k kind) step3[buffer[int]] {
	return steps3[buffer[int]]{
		compactorOf(compactUint8Kernel), compactorOf(compactUint16Kernel), compactorOf(compactUint32Kernel), compactorOf(compactUint64Kernel),
	}[k]
}

func selectKept[T any](r run, dst, src buffer[T], keep buffer[bool]) (_ int, err error) {
	defer named("Select", &err)
	err = cmp.Or(r.admit(writes(dst), reads(src), reads(keep)), checkLengths("keep", keep.len(), "src", src.len()),
		checkApart("dst", dst, "src", src), checkApart("dst", dst, "keep", keep))
	if err != nil {
		return 0, err
	}
	blocks := blocksOf(src.len(), selectBlock)
	bounds := newScratch[int](r, blocks+1)
	defer bounds.free()
	if err := blockTotals(r, stepOf(countKeptKernel), none{}, bounds.buffer, keep, selectBlock); err != nil {
		return 0, err
	}
	if err := scan(r, bounds.buffer, bounds.buffer, exclusive); err != nil {
		return 0, err
	}
	kept, err := bounds.at(r, blocks)
	switch {
	case err != nil:
	case kept > dst.len():
		err = fmt.Errorf("%w: dst has %d elements, but %d are kept", ErrLength, dst.len(), kept)
	case movesAsWord[T]():
		err = compactStep(wordOf[T]()).launch(r, volley.Over(blocks), bounds.buffer, dst.slice(0, kept).operand(), src.operand(), keep.operand())
	default:
		flags := reinterpret[flag](keep).elements
		err = r.asGo(volley.Over(blocks), func(it volley.Item) { compact(it, dst.elements, src.elements, flags, bounds.elements) })
	}
	if err != nil {
		return 0, err
	}
	return kept, nil
}
