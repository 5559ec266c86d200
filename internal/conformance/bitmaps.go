package conformance

import (
	"slices"

	"github.com/volley-hpc/volley"
)

// These kernels make bits of comparisons, or search along rows, which masks do for many elements at once.

//volley:kernel
func markClasses(it volley.Item, text []byte, dst []uint64) {
	var quotes, others uint64
	for i, c := range text[it.X*64:][:64] {
		switch c {
		case '"':
			quotes |= 1 << i
		case '{', '}', '[', ']', ':', ',', ' ', '\t', '\n', '"' + 1:
			others |= 1 << i
		}
	}
	dst[2*it.X], dst[2*it.X+1] = quotes, others
}

//volley:kernel
func markItems(it volley.Item, text []byte, words []uint64, bytes []uint8, count []int32) {
	if text[it.X] > '9' {
		words[it.X/64] |= 1 << (it.X % 64)
		bytes[it.X>>3] |= 1 << (it.X & 7)
		count[0] += 3
	}
}

//volley:kernel
func markRows(it volley.Item, n int, text []byte, dst []uint32) {
	for i, c := range text[it.X*n:][:n] {
		if c > '9' {
			dst[it.X*4+i/32] |= 1 << (i % 32)
		}
	}
}

//volley:kernel
func firstZero(it volley.Item, n int, text []byte, dst []int32) {
	dst[it.X] = -1
	for i, c := range text[it.X*n:][:n] {
		if c == 0 {
			dst[it.X] = int32(i)
			return
		}
	}
}

//volley:kernel
func threeBytesAt(it volley.Item, places []int32, text []byte, dst []int32) {
	at := int(places[it.X])
	dst[it.X] = int32(text[at]) - 3*int32(text[at+1]) + 7*int32(text[at+2])
}

//volley:kernel
func firstSpanHolding(it volley.Item, count, wanted int, spans []int32, dst []int32) {
	own := spans[it.X*count*3:]
	for k := range count {
		if int(own[3*k]) <= wanted {
			if own[3*k+2] == 0 {
				continue
			}
			if wanted < int(own[3*k+1]) {
				dst[it.X] = int32(k)
				return
			}
		}
	}
	dst[it.X] = -1
}

//volley:kernel
func trimZeros(it volley.Item, starts []int32, text []byte, dst []int32) {
	row := text[starts[it.X]:starts[it.X+1]]
	for len(row) > 0 && row[0] == 0 {
		row = row[1:]
	}
	end := int32(len(row))
	for end > 0 && row[end-1] == 0 {
		end--
	}
	last := -1
	for i, c := range slices.Backward(row) {
		if c != 0 {
			last = i
			break
		}
	}
	dst[2*it.X], dst[2*it.X+1] = end, int32(last+1)
}

//volley:kernel
func sharedStarts(it volley.Item, starts []int32, text, word []byte, dst []int32) {
	row, k := text[starts[it.X]:starts[it.X+1]], 0
	for row[k] != 0 && k < len(word) && row[k] == word[k] {
		k++
	}
	rest := word
	for i := range row {
		if len(rest) == 0 || row[i] != rest[0] {
			break
		}
		rest = rest[1:]
	}
	dst[2*it.X], dst[2*it.X+1] = int32(k), int32(len(word)-len(rest))
}
