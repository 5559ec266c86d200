package untuned

import "github.com/volley-hpc/volley"

const queryTerms = 8

// bm25 scores each candidate of a hybrid search, from its length and how often it holds each term of the query.
//
//volley:kernel
func bm25(it volley.Item, meanLength float32, idf []float32, counts []uint8, lengths []int32, scores []float32) {
	const k1, b = 1.2, 0.75
	norm := k1 * (1 - b + b*float32(lengths[it.X])/meanLength)
	var score float32
	for t, count := range counts[it.X*queryTerms : (it.X+1)*queryTerms] {
		tf := float32(count)
		score += idf[t] * tf * (k1 + 1) / (tf + norm)
	}
	scores[it.X] = score
}
