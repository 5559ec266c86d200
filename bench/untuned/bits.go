package untuned

import (
	"encoding/binary"
	"math"

	"github.com/volley-hpc/volley"
)

const blockSamples, blockBytes = 505, 256

var stepSizes = [89]int{
	7, 8, 9, 10, 11, 12, 13, 14, 16, 17, 19, 21, 23, 25, 28, 31, 34, 37, 41, 45, 50, 55, 60, 66, 73, 80, 88, 97, 107, 118,
	130, 143, 157, 173, 190, 209, 230, 253, 279, 307, 337, 371, 408, 449, 494, 544, 598, 658, 724, 796, 876, 963, 1060,
	1166, 1282, 1411, 1552, 1707, 1878, 2066, 2272, 2499, 2749, 3024, 3327, 3660, 4026, 4428, 4871, 5358, 5894, 6484,
	7132, 7845, 8630, 9493, 10442, 11487, 12635, 13899, 15289, 16818, 18500, 20350, 22385, 24623, 27086, 29794, 32767,
}

var indexChanges = [8]int{-1, -1, -1, -1, 2, 4, 6, 8}

// adpcm packs sound into four bits for each sample, as the blocks of an IMA ADPCM file.
// A block's header holds its first sample and the index of its first step, which is 0 here.
//
//volley:kernel
func adpcm(it volley.Item, sound []int16, packed []byte) {
	samples := sound[it.X*blockSamples : (it.X+1)*blockSamples]
	block := packed[it.X*blockBytes : (it.X+1)*blockBytes]
	binary.LittleEndian.PutUint16(block, uint16(samples[0]))
	block[2], block[3] = 0, 0
	predicted, index := int(samples[0]), 0
	for i, sample := range samples[1:] {
		step := stepSizes[index]
		difference := int(sample) - predicted
		var code byte
		if difference < 0 {
			code, difference = 8, -difference
		}
		change := step >> 3
		for bit := byte(4); bit > 0; bit >>= 1 {
			if difference >= step {
				code |= bit
				difference -= step
				change += step
			}
			step >>= 1
		}
		if code&8 != 0 {
			change = -change
		}
		predicted = min(max(predicted+change, math.MinInt16), math.MaxInt16)
		index = min(max(index+indexChanges[code&7], 0), len(stepSizes)-1)
		if i%2 == 0 {
			block[4+i/2] = code
		} else {
			block[4+i/2] |= code << 4
		}
	}
}
