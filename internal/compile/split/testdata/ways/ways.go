// Package ways has kernels whose directives say what should be inferred.
package ways

import (
	"image"

	"github.com/volley-hpc/volley"
)

//volley:kernel
//volley:split c=block a=block b=all
func matmul(it volley.Item, n, k int, c, a, b []float32) {
	var sum float32
	for i := range k {
		sum += a[it.Y*k+i] * b[i*n+it.X]
	}
	c[it.Y*n+it.X] = sum
}

//volley:kernel
//volley:split dst=block src=halo weights=all
func convolve(it volley.Item, n, radius int, dst, src, weights []float32) {
	var sum float32
	for i := -radius; i <= radius; i++ {
		sum += weights[i+radius] * src[min(max(it.X+i, 0), n-1)]
	}
	dst[it.X] = sum
}

//volley:kernel
//volley:split dst=block src=halo
func ring(it volley.Item, n int, dst, src []float32) {
	dst[it.X] = src[(it.X+n-1)%n] + src[(it.X+1)%n]
}

//volley:kernel
//volley:split dst=block rows=block
func records(it volley.Item, width int, dst, rows []float32) {
	for k := it.X * width; k < (it.X+1)*width; k++ {
		dst[it.X] = max(dst[it.X], rows[k]) / 2
	}
}

//volley:kernel
//volley:split m.Pix=block
func invert(it volley.Item, m *image.RGBA) {
	for c := range 3 {
		m.Pix[it.Y*m.Stride+4*it.X+c] ^= 255
	}
}

//volley:kernel
//volley:split y=block starts=halo columns=all x=all
func sparse(it volley.Item, y []float32, starts, columns []int32, x []float32) {
	var sum float32
	for k := starts[it.X]; k < starts[it.X+1]; k++ {
		sum += x[columns[k]]
	}
	y[it.X] = sum
}

//volley:kernel
//volley:split sums=accumulate out=all to=block
func scatter(it volley.Item, sums, out []float32, to []int32) {
	sums[it.X%8]++
	out[to[it.X]] = 1
}

//volley:kernel
//volley:split dst.Pix=block src.Pix=halo
func smear(it volley.Item, dst, src *image.RGBA) {
	dst.Pix[dst.PixOffset(it.X, it.Y)] = src.Pix[src.PixOffset(it.X, it.Y)] + src.Pix[src.PixOffset(it.X, it.Y+1)]
}
