package untuned

import "github.com/volley-hpc/volley"

// ssim is the structural similarity of two planes, in windows of 8 by 8 pixels that lie 4 apart.
//
//volley:kernel
func ssim(it volley.Item, width int, first, second []uint8, out []float32) {
	const n = 64
	const c1, c2 = 0.01 * 0.01 * 255 * 255 * n * n, 0.03 * 0.03 * 255 * 255 * n * n
	var sumA, sumB, squares, products int
	for y := range 8 {
		for x := range 8 {
			i := (4*it.Y+y)*width + 4*it.X + x
			a, b := int(first[i]), int(second[i])
			sumA += a
			sumB += b
			squares += a*a + b*b
			products += a * b
		}
	}
	means := sumA*sumA + sumB*sumB
	variances, covariance := n*squares-means, n*products-sumA*sumB
	out[it.Y*(width/4-1)+it.X] = (float32(2*sumA*sumB) + c1) * (float32(2*covariance) + c2) / ((float32(means) + c1) * (float32(variances) + c2))
}
