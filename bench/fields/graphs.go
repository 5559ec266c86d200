package fields

import "github.com/volley-hpc/volley"

// pageRank is one iteration of PageRank, scaled so that the mean rank is about 1.
// Each page has a list of the pages that link to it, and a count of its own links.
//
//volley:kernel
func pageRank(it volley.Item, damping float32, offsets, sources, links []int32, ranks, next []float32) {
	var sum float32
	for _, source := range sources[offsets[it.X]:offsets[it.X+1]] {
		sum += ranks[source] / float32(links[source])
	}
	next[it.X] = 1 - damping + damping*sum
}
