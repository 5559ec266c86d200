package untuned

import "github.com/volley-hpc/volley"

// simHash gives each document Charikar's fingerprint: the bits that are set in most of its tokens' hashes.
//
//volley:kernel
func simHash(it volley.Item, offsets []int32, hashes, fingerprints []uint64) {
	var votes [64]int
	for _, h := range hashes[offsets[it.X]:offsets[it.X+1]] {
		for bit := range votes {
			if h>>bit&1 == 1 {
				votes[bit]++
			} else {
				votes[bit]--
			}
		}
	}
	var fingerprint uint64
	for bit, vote := range votes {
		if vote > 0 {
			fingerprint |= 1 << bit
		}
	}
	fingerprints[it.X] = fingerprint
}
