package untuned

import "github.com/volley-hpc/volley"

const (
	shortestChunk = 128
	longestChunk  = 2048
	cutMask       = 0x1FF << 55
)

// gear cuts each file into chunks by its content, with a rolling Gear hash, as a deduplicating store does.
// It lists where the chunks end, and counts them. Each file's list has room for the worst case.
//
//volley:kernel
func gear(it volley.Item, size int, table []uint64, data []byte, ends, counts []int32) {
	file := data[it.X*size : (it.X+1)*size]
	list := ends[it.X*mostChunks(size):]
	count := 0
	for at := 0; at < len(file); count++ {
		at += chunkLength(table, file[at:])
		list[count] = int32(at)
	}
	counts[it.X] = int32(count)
}

func mostChunks(size int) int { return size/shortestChunk + 1 }

func chunkLength(table []uint64, data []byte) int {
	limit := min(len(data), longestChunk)
	var hash uint64
	for i := shortestChunk; i < limit; i++ {
		hash = hash<<1 + table[data[i]]
		if hash&cutMask == 0 {
			return i + 1
		}
	}
	return limit
}
