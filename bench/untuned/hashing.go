package untuned

import (
	"math/bits"

	"github.com/volley-hpc/volley"
)

const (
	precision  = 8
	sketchSize = 1 << precision
)

// hyperLogLog sketches the visitors of each page, so that the distinct ones can be counted.
//
//volley:kernel
func hyperLogLog(it volley.Item, offsets []int32, visitors []uint64, sketches []uint8) {
	registers := sketches[it.X*sketchSize : (it.X+1)*sketchSize]
	clear(registers)
	for _, id := range visitors[offsets[it.X]:offsets[it.X+1]] {
		hash := avalanche(id)
		register := hash >> (64 - precision)
		rank := uint8(min(bits.LeadingZeros64(hash<<precision), 64-precision) + 1)
		if rank > registers[register] {
			registers[register] = rank
		}
	}
}

// avalanche is the last step of MurmurHash3.
func avalanche(h uint64) uint64 {
	h ^= h >> 33
	h *= 0xFF51AFD7ED558CCD
	h ^= h >> 33
	h *= 0xC4CEB9FE1A85EC53
	return h ^ h>>33
}
