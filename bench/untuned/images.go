package untuned

import (
	"image/color"

	"github.com/volley-hpc/volley"
)

// curves maps the colours in the Pix of an image.NRGBA through a table, as for gamma or contrast.
//
//volley:kernel
func curves(it volley.Item, table, src, dst []uint8) {
	i := 4 * it.X
	dst[i] = table[src[i]]
	dst[i+1] = table[src[i+1]]
	dst[i+2] = table[src[i+2]]
	dst[i+3] = src[i+3]
}

// turn rotates an image of the given size by 90 degrees clockwise. The items are the pixels of the result.
//
//volley:kernel
func turn(it volley.Item, width, height int, src, dst []color.RGBA) {
	dst[it.Y*height+it.X] = src[(height-1-it.X)*width+it.Y]
}
