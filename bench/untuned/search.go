package untuned

import (
	"math"

	"github.com/volley-hpc/volley"
)

// A bfloat16 is the upper half of a float32.
type bfloat16 uint16

func (b bfloat16) float() float32 { return math.Float32frombits(uint32(b) << 16) }

// rerank scores the candidates that an index found, by the dot product of the query with each one's stored vector.
//
//volley:kernel
func rerank(it volley.Item, dim int, query []float32, vectors []bfloat16, candidates []int32, scores []float32) {
	id := int(candidates[it.X])
	var sum float32
	for k, v := range vectors[id*dim : (id+1)*dim] {
		sum += query[k] * v.float()
	}
	scores[it.X] = sum
}
