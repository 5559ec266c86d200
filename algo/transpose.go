package algo

import (
	"cmp"
	"context"

	"github.com/volley-hpc/volley"
)

// Transpose sets dst, of columns by rows, to the transpose of src, of rows by columns.
// Both are stored row after row.
func Transpose[T any](ctx context.Context, dst, src []T, rows, columns int, options ...Option) error {
	return transpose(onSlices(ctx, options), ofSlice(dst), ofSlice(src), shape{rows, columns})
}

// TransposeArray is [Transpose] on arrays.
func TransposeArray[T Number](ctx context.Context, dst, src *volley.Array[T], rows, columns int, options ...Option) error {
	return transpose(onArrays(ctx, options), ofArray(dst), ofArray(src), shape{rows, columns})
}

type shape struct{ rows, columns int }

// strip is how many elements an item moves. It fills whole cache lines, whatever their type.
const strip = 64

// transposeDown has an item for each strip of each column of src, and writes along dst.
//
//volley:kernel types=uint8,uint16,uint32,uint64
func transposeDown[T any](it volley.Item, s shape, dst, src []T) {
	for row := it.Y * strip; row < min(it.Y*strip+strip, s.rows); row++ {
		dst[it.X*s.rows+row] = src[row*s.columns+it.X]
	}
}

func transposeDownStep(k kind) step[shape] {
	return steps[shape]{
		stepOf(transposeDownUint8Kernel), stepOf(transposeDownUint16Kernel), stepOf(transposeDownUint32Kernel), stepOf(transposeDownUint64Kernel),
	}[k]
}

// transposeAcross is its mirror, for columns that are too few to fill a vector.
//
//volley:kernel types=uint8,uint16,uint32,uint64
func transposeAcross[T any](it volley.Item, s shape, dst, src []T) {
	for column := range s.columns {
		dst[column*s.rows+it.X] = src[it.X*s.columns+column]
	}
}

func transposeAcrossStep(k kind) step[shape] {
	return steps[shape]{
		stepOf(transposeAcrossUint8Kernel), stepOf(transposeAcrossUint16Kernel), stepOf(transposeAcrossUint32Kernel), stepOf(transposeAcrossUint64Kernel),
	}[k]
}

func transpose[T any](r run, dst, src buffer[T], s shape) (err error) {
	defer named("Transpose", &err)
	err = cmp.Or(r.admit(writes(dst), reads(src)), checkMatrix("src", src.len(), s.rows, s.columns),
		checkLengths("dst", dst.len(), "src", src.len()), checkApart("dst", dst, "src", src))
	if err != nil || src.len() == 0 {
		return err
	}
	const fewColumns = 16

	switch {
	case !movesAsWord[T]():
		return r.asGo(volley.Over(blocksOf(s.columns, strip), blocksOf(s.rows, strip)), func(tile volley.Item) {
			for column := tile.X * strip; column < min(tile.X*strip+strip, s.columns); column++ {
				transposeDown(volley.Item{X: column, Y: tile.Y}, s, dst.elements, src.elements)
			}
		})
	case s.columns < min(fewColumns, s.rows):
		return transposeAcrossStep(wordOf[T]()).launch(r, volley.Over(s.rows), s, dst.operand(), src.operand())
	}
	return transposeDownStep(wordOf[T]()).launch(r, volley.Over(s.columns, blocksOf(s.rows, strip)), s, dst.operand(), src.operand())
}
