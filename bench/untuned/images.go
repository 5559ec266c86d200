package untuned

import "github.com/volley-hpc/volley"

// erode gives each pixel of a grey image the darkest level in the square around it. What lies outside the image is ignored.
//
//volley:kernel
func erode(it volley.Item, width, height, radius int, src, dst []uint8) {
	darkest := uint8(255)
	for y := max(it.Y-radius, 0); y <= min(it.Y+radius, height-1); y++ {
		for x := max(it.X-radius, 0); x <= min(it.X+radius, width-1); x++ {
			darkest = min(darkest, src[y*width+x])
		}
	}
	dst[it.Y*width+it.X] = darkest
}
