package conformance

import "github.com/volley-hpc/volley"

// paddedFilter weighs a square of an image that is surrounded by zeros. The item's square starts at a multiple of the stride, plus a shift.
//
//volley:kernel
func paddedFilter(it volley.Item, width, height, size, stride, shift int, pixels, weights, out []int32) {
	var sum int32
	for dy := range size {
		for dx := range size {
			if x, y := it.X*stride+dx+shift, it.Y*stride+dy+shift; x >= 0 && x < width && y >= 0 && y < height {
				sum += pixels[y*width+x] * weights[dy*size+dx]
			}
		}
	}
	out[it.Y*it.Size().X+it.X] = sum
}
