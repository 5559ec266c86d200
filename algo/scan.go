package algo

import (
	"cmp"
	"context"

	"github.com/volley-hpc/volley"
)

// Scan sets dst[i] to the sum of src[0] through src[i]. They have one length, and may be the same slice.
//
// Integers wrap. Floats are added in order within blocks of 4,096, each of which starts from
// the total of those before it. So the bits are not a plain loop's, and are usually more accurate.
func Scan[T Number](ctx context.Context, dst, src []T, options ...Option) error {
	return checkedScan(onSlices(ctx, options), "Scan", ofSlice(dst), ofSlice(src), inclusive)
}

// ScanArray is [Scan] on arrays.
func ScanArray[T Number](ctx context.Context, dst, src *volley.Array[T], options ...Option) error {
	return checkedScan(onArrays(ctx, options), "Scan", ofArray(dst), ofArray(src), inclusive)
}

// ExclusiveScan is [Scan] with src[i] left out of dst[i], so dst[0] is 0.
func ExclusiveScan[T Number](ctx context.Context, dst, src []T, options ...Option) error {
	return checkedScan(onSlices(ctx, options), "ExclusiveScan", ofSlice(dst), ofSlice(src), exclusive)
}

// ExclusiveScanArray is [ExclusiveScan] on arrays.
func ExclusiveScanArray[T Number](ctx context.Context, dst, src *volley.Array[T], options ...Option) error {
	return checkedScan(onArrays(ctx, options), "ExclusiveScan", ofArray(dst), ofArray(src), exclusive)
}

type scanForm bool

const (
	inclusive scanForm = false
	exclusive scanForm = true
)

// scanBlock is the same on every device, because it decides the bits of a float scan.
const scanBlock = 4096

// scanBlocks scans a block in each item. Before has the sum of the earlier blocks, for all but the first.
//
//volley:kernel types=uint8,uint16,uint32,uint64,float32,float64
func scanBlocks[T Number](it volley.Item, form scanForm, dst, src, before []T) {
	var sum T
	if it.X > 0 {
		sum = before[it.X]
	}
	in := blockOf(src, it.X, scanBlock)
	scanFrom(sum, form, dst[it.X*scanBlock:], in)
}

func scanFrom[T Number](sum T, form scanForm, out, in []T) {
	out = out[:len(in)]
	if form == exclusive {
		for i, v := range in {
			out[i] = sum
			sum += v
		}
		return
	}
	for i, v := range in {
		sum += v
		out[i] = sum
	}
}

// scanBlocksInPlace spares a launch the test of how its arguments overlap, which takes microseconds.
//
//volley:kernel types=uint8,uint16,uint32,uint64,float32,float64
func scanBlocksInPlace[T Number](it volley.Item, form scanForm, x, before []T) {
	scanBlocks(it, form, x, x, before)
}

func scanInPlaceStep(k kind) step[scanForm] {
	return steps[scanForm]{
		stepOf(scanBlocksInPlaceUint8Kernel), stepOf(scanBlocksInPlaceUint16Kernel), stepOf(scanBlocksInPlaceUint32Kernel), stepOf(scanBlocksInPlaceUint64Kernel),
		stepOf(scanBlocksInPlaceFloat32Kernel), stepOf(scanBlocksInPlaceFloat64Kernel),
	}[k]
}

func scanStep(k kind) step3[scanForm] {
	return steps3[scanForm]{
		step3Of(scanBlocksUint8Kernel), step3Of(scanBlocksUint16Kernel), step3Of(scanBlocksUint32Kernel), step3Of(scanBlocksUint64Kernel),
		step3Of(scanBlocksFloat32Kernel), step3Of(scanBlocksFloat64Kernel),
	}[k]
}

func checkedScan[T Number](r run, function string, dst, src buffer[T], form scanForm) (err error) {
	defer named(function, &err)
	err = cmp.Or(r.admit(writes(dst), reads(src)), checkLengths("dst", dst.len(), "src", src.len()))
	if err == nil && !startTogether(dst, src) {
		err = checkApart("dst", dst, "src", src)
	}
	if err != nil {
		return err
	}
	return scan(r, dst, src, form)
}

func scan[T Number](r run, dst, src buffer[T], form scanForm) error {
	blocks := blocksOf(src.len(), scanBlock)
	const worthVectors = 512
	if (src.len() < worthVectors || blocks <= 1 && isFloat[T]()) && !r.onArrays() {
		scanFrom(0, form, dst.elements, src.elements)
		return nil
	}
	var before buffer[T]
	if blocks > 1 {
		sums := newScratch[T](r, blocks)
		defer sums.free()
		before = sums.buffer
		if err := blockTotals(r, sumStep(kindOf[T]()), none{}, before, src, scanBlock); err != nil {
			return err
		}
		if err := scan(r, before, before, exclusive); err != nil {
			return err
		}
	}
	if startTogether(dst, src) {
		return scanInPlaceStep(kindOf[T]()).launch(r, volley.Over(blocks), form, dst.operand(), before.operand())
	}
	return scanStep(kindOf[T]()).launch(r, volley.Over(blocks), form, dst.operand(), src.operand(), before.operand())
}
