package conformance

import (
	"errors"
	"slices"
	"testing"

	"github.com/volley-hpc/volley"
	"github.com/volley-hpc/volley/internal/conformance/fenced"
)

func someText(n int) []byte {
	return tabulate(n, func(i int) byte { return "a\"{}[ 7:z\n#"[i*i/3%11] })
}

func TestABitForEachByteOfABlock(t *testing.T) {
	const n = pastFourGangs
	text, want := someText(64*n), make([]uint64, 2*n)
	loop(n, func(it volley.Item) { markClasses(it, text, want) })
	onEveryDevice(t, func(t target) {
		got := make([]uint64, 2*n)
		t.must(markClassesKernel.Run(t.Context(), t.over(n), text, got))
		checkSame(t, got, want, "marks")
	})
}

func TestABitForEachItem(t *testing.T) {
	const n = pastFourGangs
	text, wantWords, wantBytes, wantCount := someText(n), make([]uint64, n/64+1), make([]uint8, n/8+1), []int32{0}
	loop(n, func(it volley.Item) { markItems(it, text, wantWords, wantBytes, wantCount) })
	onEveryDevice(t, func(t target) {
		words, bytes, count := make([]uint64, n/64+1), make([]uint8, n/8+1), []int32{0}
		t.must(markItemsKernel.Run(t.Context(), t.over(n), text, words, bytes, count))
		checkSame(t, words, wantWords, "words")
		checkSame(t, bytes, wantBytes, "bytes")
		checkSame(t, count, wantCount, "count")
	})
}

func TestABitForEachElementOfARow(t *testing.T) {
	const n = pastFourGangs
	onEveryDevice(t, func(t target) {
		for _, width := range []int{0, 7, 32, 77, 128} {
			text, got, want := someText(width*n), make([]uint32, 4*n), make([]uint32, 4*n)
			loop(n, func(it volley.Item) { markRows(it, width, text, want) })
			t.must(markRowsKernel.Run(t.Context(), t.over(n), width, text, got))
			checkSame(t, got, want, "rows of %d", width)
		}
	})
}

func TestASearchEndsAtEveryPlace(t *testing.T) {
	onEveryDevice(t, func(t target) {
		for _, width := range []int{1, 31, 32, 33, 64, 100} {
			text, got := slices.Repeat([]byte{1}, width*(width+1)), make([]int32, width+1)
			for row := range width {
				text[row*width+row], text[row*width+width-1] = 0, 0
			}
			t.must(firstZeroKernel.Run(t.Context(), t.over(width+1), width, text, got))
			checkSame(t, got, append(tabulate(width, func(i int) int32 { return int32(i) }), -1), "rows of %d", width)
		}
	})
}

func TestSearchesFromBothEndsOfARow(t *testing.T) {
	const most = 70
	starts, want := []int32{0}, []int32{}
	var text []byte
	for zeros := range most {
		for letters := range int32(3) {
			text = slices.Concat(text, make([]byte, zeros), slices.Repeat([]byte{1}, int(letters)), make([]byte, most-1-zeros))
			starts, want = append(starts, int32(len(text))), append(want, letters, letters)
		}
	}
	withEachBody(t, func(t target) {
		got := make([]int32, len(want))
		t.must(trimZerosKernel.Run(t.Context(), t.over(len(starts)-1), starts, text, got))
		checkSame(t, got, want, "trimmed lengths")
	})
}

func TestSearchesOfTwoSlicesAgainstUnreadablePages(t *testing.T) {
	const n, width = 40, 100
	starts, text := tabulate(n+1, func(i int) int32 { return int32(i * width) }), slices.Repeat([]byte{1}, n*width)
	withEachBody(t, func(t target) {
		for _, length := range []int{1, 4, 9, 33, 70} {
			word, got := fenced.Slice[byte](newRegion(t.T, length), length, true), make([]int32, 2*n)
			copy(word, text)
			t.must(sharedStartsKernel.Run(t.Context(), t.over(n), starts, text, word, got))
			checkSame(t, got, slices.Repeat([]int32{int32(length)}, 2*n), "a word of %d", length)
		}
	})
}

func TestASearchOfRecordsFaultsOnlyIfItGetsThere(t *testing.T) {
	withEachBody(t, func(t target) {
		for _, count := range []int{7, 8, 31, 32, 33, 100} {
			spans, got := slices.Repeat([]int32{0, 9, 0}, count*count), make([]int32, count)
			for row := range count {
				spans[3*(row*count+row/2)+2] = 1
			}
			lastHit := 3 * ((count-1)*count + (count-1)/2)
			t.must(firstSpanHoldingKernel.Run(t.Context(), t.over(count), count, 5, slices.Clip(spans[:lastHit+3]), got))
			checkSame(t, got, tabulate(count, func(i int) int32 { return int32(i / 2) }), "rows of %d", count)

			err := firstSpanHoldingKernel.Run(t.Context(), t.over(count), count, 5, slices.Clip(spans[:lastHit+2]), got)
			if fault, ok := errors.AsType[*volley.Fault](err); !ok || fault.Item.X != count-1 {
				t.Errorf("rows of %d: got %v, want a fault of the last item", count, err)
			}
		}
	})
}

func TestNeighbouringBytesAtTheEndOfASlice(t *testing.T) {
	const n = pastFourGangs
	onEveryDevice(t, func(t target) {
		for _, length := range []int{3, 4, 5, 40} {
			text, places := slices.Clip(someText(length)), tabulate(n, func(i int) int32 { return int32(i % (length - 2)) })
			got, want := make([]int32, n), make([]int32, n)
			loop(n, func(it volley.Item) { threeBytesAt(it, places, text, want) })
			t.must(threeBytesAtKernel.Run(t.Context(), t.over(n), places, text, got))
			checkSame(t, got, want, "in %d bytes", length)
		}
	})
}
