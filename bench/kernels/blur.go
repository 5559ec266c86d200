package kernels

import "github.com/volley-hpc/volley"

// Blur is a 5 by 5 Gaussian filter on an n by n grey image.
//
//volley:kernel
func Blur(it volley.Item, n int, in, out []byte) {
	weight := [5]int{1, 4, 6, 4, 1}
	sum := 128
	for dy := -2; dy <= 2; dy++ {
		for dx := -2; dx <= 2; dx++ {
			y, x := clamp(it.Y+dy, 0, n-1), clamp(it.X+dx, 0, n-1)
			sum += weight[dy+2] * weight[dx+2] * int(in[y*n+x])
		}
	}
	out[it.Y*n+it.X] = byte(sum >> 8)
}

func clamp(i, lo, hi int) int {
	return min(max(i, lo), hi)
}
