package kernels

import "github.com/volley-hpc/volley"

// Mandelbrot counts the iterations before each point of an n by n grid escapes.
//
//volley:kernel
func Mandelbrot(it volley.Item, n int, out []int32) {
	step := 3 / float32(n)
	cx, cy := float32(it.X)*step-2, float32(it.Y)*step-1.5
	var x, y float32
	count := 0
	for count < 256 && x*x+y*y <= 4 {
		x, y = x*x-y*y+cx, 2*x*y+cy
		count++
	}
	out[it.Y*n+it.X] = int32(count)
}
