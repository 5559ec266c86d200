package untuned

import "github.com/volley-hpc/volley"

const blockLength = 256

// The top four bits of a word choose how the other 60 are divided.
var packings = [16]struct{ count, width int }{
	{240, 0}, {120, 0}, {60, 1}, {30, 2}, {20, 3}, {15, 4}, {12, 5}, {10, 6},
	{8, 7}, {7, 8}, {6, 10}, {5, 12}, {4, 15}, {3, 20}, {2, 30}, {1, 60},
}

// simple8b decodes each block of a time series from its Simple-8b words.
//
//volley:kernel
func simple8b(it volley.Item, offsets []int32, words, values []uint64) {
	n := it.X * blockLength
	for _, word := range words[offsets[it.X]:offsets[it.X+1]] {
		packing := packings[word>>60]
		mask := uint64(1)<<packing.width - 1
		for range packing.count {
			values[n] = word & mask
			word >>= packing.width
			n++
		}
	}
}
