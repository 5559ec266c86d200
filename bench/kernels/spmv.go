package kernels

import "github.com/volley-hpc/volley"

// SpMV multiplies a sparse matrix, in compressed rows, by the vector x.
//
//volley:kernel
func SpMV(it volley.Item, row, col []int32, val, x, out []float32) {
	var sum float32
	for k := row[it.X]; k < row[it.X+1]; k++ {
		sum += val[k] * x[col[k]]
	}
	out[it.X] = sum
}
