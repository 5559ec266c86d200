package untuned

import "github.com/volley-hpc/volley"

// featureHash turns each document's tokens into a vector of dim counts, by the hashing trick.
// A token's hash picks its place, and also its sign, so that collisions tend to cancel.
//
//volley:kernel
func featureHash(it volley.Item, dim int, offsets []int32, tokens []uint32, vectors []float32) {
	vector := vectors[it.X*dim : (it.X+1)*dim]
	clear(vector)
	for _, token := range tokens[offsets[it.X]:offsets[it.X+1]] {
		h := mix(token)
		place := int(h>>1) % dim
		if h&1 == 0 {
			vector[place]++
		} else {
			vector[place]--
		}
	}
}

// mix is the finaliser of MurmurHash3.
func mix(h uint32) uint32 {
	h ^= h >> 16
	h *= 0x85EBCA6B
	h ^= h >> 13
	h *= 0xC2B2AE35
	return h ^ h>>16
}
