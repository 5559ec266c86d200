package untuned

import "github.com/volley-hpc/volley"

// bitShuffle splits samples into a plane for each bit, which compresses better. Each group of eight gives a byte of every plane.
//
//volley:kernel
func bitShuffle(it volley.Item, groups int, samples []uint16, planes []byte) {
	for bit := range 16 {
		var b byte
		for k, sample := range samples[8*it.X : 8*it.X+8] {
			b |= byte(sample>>bit&1) << k
		}
		planes[bit*groups+it.X] = b
	}
}
