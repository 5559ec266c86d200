package untuned

import "github.com/volley-hpc/volley"

// hyperplanes gives each embedding a locality-sensitive signature: a bit for the side on which it lies of each of 64 planes.
//
//volley:kernel
func hyperplanes(it volley.Item, dim int, normals, vectors []float32, signatures []uint64) {
	vector := vectors[it.X*dim : (it.X+1)*dim]
	var signature uint64
	for plane := range 64 {
		var dot float32
		for k, v := range vector {
			dot += v * normals[plane*dim+k]
		}
		if dot > 0 {
			signature |= 1 << plane
		}
	}
	signatures[it.X] = signature
}
