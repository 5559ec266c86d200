package untuned

import (
	"math/bits"

	"github.com/volley-hpc/volley"
)

const fingerprintWords = 32

// A fingerprint has a bit for each fragment that a molecule contains.
type fingerprint [fingerprintWords]uint64

// tanimoto is the similarity of each fingerprint to a query: the bits that both have, over the bits that either has.
//
//volley:kernel
func tanimoto(it volley.Item, query []uint64, library []fingerprint, scores []float32) {
	both, either := 0, 0
	for i, word := range library[it.X] {
		both += bits.OnesCount64(word & query[i])
		either += bits.OnesCount64(word | query[i])
	}
	scores[it.X] = float32(both) / float32(max(either, 1))
}
