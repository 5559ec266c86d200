package algo

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/bits"

	"github.com/volley-hpc/volley"
)

// Histogram sets each counts[i] to the number of elements of x from low + i*width up to, but not
// including, low + (i+1)*width. Those in no bin, NaNs among them, are not counted.
//
// For integers that is exact. A float's bin is the whole part of (x - low) / width, in its own arithmetic.
func Histogram[T Number](ctx context.Context, counts []int, x []T, low, width T, options ...Option) error {
	return histogram(onSlices(ctx, options), ofSlice(counts), ofSlice(x), low, width)
}

// HistogramArray is [Histogram] on arrays.
func HistogramArray[T Number](ctx context.Context, counts *volley.Array[int], x *volley.Array[T], low, width T, options ...Option) error {
	return histogram(onArrays(ctx, options), ofArray(counts), ofArray(x), low, width)
}

// integerBins hold the words that are at most span above low, counting round the word's end.
type integerBins struct{ low, width, span uint64 }

//volley:kernel types=uint8,uint16,uint32,uint64
func countIntegers[W word](it volley.Item, b integerBins, counts []int, x []W) {
	if bin := x[it.X] - W(b.low); bin <= W(b.span) {
		counts[bin/W(b.width)]++
	}
}

func countIntegerStep(k kind) step[integerBins] {
	return steps[integerBins]{
		stepOf(countIntegersUint8Kernel), stepOf(countIntegersUint16Kernel), stepOf(countIntegersUint32Kernel), stepOf(countIntegersUint64Kernel),
	}[k]
}

// countValues is countIntegers for a width of 1. It spares the division.
//
//volley:kernel types=uint8,uint16,uint32,uint64
func countValues[W word](it volley.Item, b integerBins, counts []int, x []W) {
	if bin := x[it.X] - W(b.low); bin <= W(b.span) {
		counts[bin]++
	}
}

func countValueStep(k kind) step[integerBins] {
	return steps[integerBins]{
		stepOf(countValuesUint8Kernel), stepOf(countValuesUint16Kernel), stepOf(countValuesUint32Kernel), stepOf(countValuesUint64Kernel),
	}[k]
}

// countBytes is for bins that are the bytes themselves.
//
//volley:kernel
func countBytes(it volley.Item, _ integerBins, counts []int, x []uint8) { counts[x[it.X]]++ }

type floatBins struct{ low, width float64 }

//volley:kernel types=float32,float64
func countFloats[T Float](it volley.Item, b floatBins, counts []int, x []T) {
	if bin := (x[it.X] - T(b.low)) / T(b.width); x[it.X] >= T(b.low) && bin < T(len(counts)) {
		counts[int(bin)]++
	}
}

func countFloatStep(k kind) step[floatBins] {
	return steps[floatBins]{real32: stepOf(countFloatsFloat32Kernel), real64: stepOf(countFloatsFloat64Kernel)}[k]
}

func histogram[T Number](r run, counts buffer[int], x buffer[T], low, width T) (err error) {
	defer named("Histogram", &err)
	err = cmp.Or(r.admit(writes(counts), reads(x)), checkBins(low, width), checkApart("counts", counts, "x", x))
	if err != nil || counts.len() == 0 {
		return err
	}
	if err := counts.clear(r); err != nil {
		return err
	}
	if isFloat[T]() {
		return countFloatStep(kindOf[T]()).launch(r, volley.Over(x.len()), floatBins{float64(low), float64(width)}, counts.operand(), x.operand())
	}
	bins := integerBinsOf(counts.len(), low, width)
	return bins.step(kindOf[T]()).launch(r, volley.Over(x.len()), bins, counts.operand(), x.operand())
}

// step returns the quickest that counts words of a kind into these bins.
func (b integerBins) step(k kind) step[integerBins] {
	switch {
	case k == word8 && b == integerBins{width: 1, span: math.MaxUint8}:
		return stepOf(countBytesKernel)
	case b.width == 1:
		return countValueStep(k)
	}
	return countIntegerStep(k)
}

func checkBins[T Number](low, width T) error {
	finite := func(v T) bool { return math.Abs(float64(v)) <= math.MaxFloat64 }
	if !finite(low) || !finite(width) || width <= 0 {
		return fmt.Errorf("bins of width %v from %v: both must be finite, and the width above 0", width, low)
	}
	return nil
}

// integerBinsOf ends the bins at T's greatest value, so that nothing below low wraps into them.
func integerBinsOf[T Number](count int, low, width T) integerBins {
	greatest := signBit[T]()<<1 - 1
	if isSigned[T]() {
		greatest >>= 1
	}
	b := integerBins{low: uint64(low), width: uint64(width), span: greatest - uint64(low)}
	if overflow, covered := bits.Mul64(uint64(count), b.width); overflow == 0 {
		b.span = min(b.span, covered-1)
	}
	return b
}
