package kernels

import "github.com/volley-hpc/volley"

// Histogram adds one to the bin of each byte.
//
//volley:kernel
func Histogram(it volley.Item, in []byte, hist []int32) {
	hist[in[it.X]]++
}
