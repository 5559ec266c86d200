package fields

import (
	"image/color"

	"github.com/volley-hpc/volley"
)

// grayscale converts the Pix of an image.RGBA to its luma.
//
//volley:kernel
func grayscale(it volley.Item, pix, gray []uint8) {
	r, g, b := int(pix[4*it.X]), int(pix[4*it.X+1]), int(pix[4*it.X+2])
	gray[it.X] = uint8((77*r + 150*g + 29*b + 128) >> 8)
}

// blend draws one image over another, by the alpha of the upper.
//
//volley:kernel
func blend(it volley.Item, upper, lower, out []color.NRGBA) {
	s, d := upper[it.X], lower[it.X]
	mix := func(a, b uint8) uint8 {
		return uint8((uint32(a)*uint32(s.A) + uint32(b)*uint32(255-s.A)) / 255)
	}
	out[it.X] = color.NRGBA{R: mix(s.R, d.R), G: mix(s.G, d.G), B: mix(s.B, d.B), A: mix(255, d.A)}
}

// sobel finds the edges in a grey image. The border is black.
//
//volley:kernel
func sobel(it volley.Item, width, height int, in, out []uint8) {
	x, y := it.X, it.Y
	if x == 0 || y == 0 || x == width-1 || y == height-1 {
		out[y*width+x] = 0
		return
	}
	at := func(dx, dy int) int { return int(in[(y+dy)*width+x+dx]) }
	gx := at(1, -1) + 2*at(1, 0) + at(1, 1) - at(-1, -1) - 2*at(-1, 0) - at(-1, 1)
	gy := at(-1, 1) + 2*at(0, 1) + at(1, 1) - at(-1, -1) - 2*at(0, -1) - at(1, -1)
	out[y*width+x] = uint8(min(abs(gx)+abs(gy), 255))
}

func abs(x int) int {
	if x < 0 {
		return -x
	}
	return x
}

// resize scales a square RGBA image by bilinear interpolation.
//
//volley:kernel
func resize(it volley.Item, from, to int, src, dst []uint8) {
	scale := float32(from) / float32(to)
	fx, fy := float32(it.X)*scale, float32(it.Y)*scale
	x0, y0 := int(fx), int(fy)
	x1, y1 := min(x0+1, from-1), min(y0+1, from-1)
	tx, ty := fx-float32(x0), fy-float32(y0)
	for c := range 4 {
		at := func(x, y int) float32 { return float32(src[(y*from+x)*4+c]) }
		top, bottom := lerp(at(x0, y0), at(x1, y0), tx), lerp(at(x0, y1), at(x1, y1), tx)
		dst[(it.Y*to+it.X)*4+c] = uint8(lerp(top, bottom, ty) + 0.5)
	}
}

func lerp(a, b, t float32) float32 {
	return a + (b-a)*t
}

// yuv converts a square video frame with 4:2:0 chroma to RGBA.
//
//volley:kernel
func yuv(it volley.Item, n int, luma, blue, red, pix []uint8) {
	i, c := it.Y*n+it.X, it.Y/2*(n/2)+it.X/2
	y, u, v := 298*(int(luma[i])-16)+128, int(blue[c])-128, int(red[c])-128
	pix[4*i] = toByte((y + 409*v) >> 8)
	pix[4*i+1] = toByte((y - 100*u - 208*v) >> 8)
	pix[4*i+2] = toByte((y + 516*u) >> 8)
	pix[4*i+3] = 255
}

func toByte(v int) uint8 { return uint8(min(max(v, 0), 255)) }

// median removes specks from a square grey image, with a 3 by 3 window.
//
//volley:kernel
func median(it volley.Item, n int, in, out []uint8) {
	var low, middle, high [3]uint8
	for row := range 3 {
		line := in[min(max(it.Y+row-1, 0), n-1)*n:]
		a, b, c := line[max(it.X-1, 0)], line[it.X], line[min(it.X+1, n-1)]
		low[row], middle[row], high[row] = min(a, b, c), middleOf(a, b, c), max(a, b, c)
	}
	out[it.Y*n+it.X] = middleOf(max(low[0], low[1], low[2]), middleOf(middle[0], middle[1], middle[2]), min(high[0], high[1], high[2]))
}

func middleOf(a, b, c uint8) uint8 { return max(min(a, b), min(max(a, b), c)) }
