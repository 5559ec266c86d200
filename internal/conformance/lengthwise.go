package conformance

import "github.com/volley-hpc/volley"

// In these kernels an item has a row of alike values, which can share vectors.

//volley:kernel
func neighbourSums(it volley.Item, offsets, neighbours, features, dst []int32) {
	var sums [24]int32
	for _, j := range neighbours[offsets[it.X]:offsets[it.X+1]] {
		for d := range sums {
			sums[d] += features[int(j)*24+d] * j
		}
	}
	for d, sum := range sums {
		dst[it.X*24+d] = sum - sums[5]
	}
}

//volley:kernel
func majorityBits(it volley.Item, offsets []int32, words, dst []uint64) {
	var votes [64]int
	for _, word := range words[offsets[it.X]:offsets[it.X+1]] {
		for bit := range votes {
			if word>>bit&1 == 1 {
				votes[bit]++
			} else {
				votes[bit]--
			}
		}
	}
	var majority uint64
	for bit, vote := range votes {
		if vote > 0 {
			majority |= 1 << bit
		}
	}
	dst[it.X] = majority
}

//volley:kernel
func rampedRow(it volley.Item, rows, src, dst []int32) {
	from, to := src[rows[it.X]:][:32], dst[it.X*64:][:32]
	for d, v := range from {
		to[d] = v + int32(3*d)
	}
}

//volley:kernel
func spreadRoundARing(it volley.Item, heat, dst []int32) {
	const size = 32
	var ring [size]int32
	for _, added := range heat[:it.X%len(heat)] {
		var next [size]int32
		for k := range ring {
			next[k] = (ring[(k+1)%size]+ring[(k+size-1)%size])>>1 + added
		}
		ring = next
	}
	for k, v := range ring {
		dst[it.X*size+k] = v
	}
}
