package kernels

import "github.com/volley-hpc/volley"

const tile = 32

// MatMulTiled multiplies two n by n matrices, a tile of each at a time.
//
//volley:kernel group=32x32
func MatMulTiled(it volley.Item, n int, a, b, out []float32, tileA, tileB volley.Local[[tile][tile]float32]) {
	x, y := it.Local().X, it.Local().Y
	var sum float32
	for start := 0; start < n; start += tile {
		tileA[y][x] = a[it.Y*n+start+x]
		tileB[y][x] = b[(start+y)*n+it.X]
		it.Barrier()
		for k := range tile {
			sum += tileA[y][k] * tileB[k][x]
		}
		it.Barrier()
	}
	out[it.Y*n+it.X] = sum
}
