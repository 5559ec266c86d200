package untuned

import "github.com/volley-hpc/volley"

// rendezvous gives each key to the server with which it has the highest hash.
//
//volley:kernel
func rendezvous(it volley.Item, count int, servers, keys []uint64, owners []int32) {
	var highest uint64
	owner := 0
	for i, server := range servers[:count] {
		if weight := splitMix(keys[it.X] ^ server); weight > highest {
			highest, owner = weight, i
		}
	}
	owners[it.X] = int32(owner)
}

func splitMix(x uint64) uint64 {
	x = (x ^ x>>30) * 0xBF58476D1CE4E5B9
	x = (x ^ x>>27) * 0x94D049BB133111EB
	return x ^ x>>31
}
