package fields

import (
	"image/color"
	"math"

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

// demosaic gives colour to a camera's RGGB mosaic, by bilinear interpolation. The mosaic has a margin of one pixel.
//
//volley:kernel
func demosaic(it volley.Item, width int, raw []uint8, out []color.RGBA) {
	at := func(dx, dy int) int { return int(raw[(it.Y+1+dy)*(width+2)+it.X+1+dx]) }
	here, across, upright := at(0, 0), at(-1, 0)+at(1, 0), at(0, -1)+at(0, 1)
	corners := at(-1, -1) + at(1, -1) + at(-1, 1) + at(1, 1)
	var r, g, b int
	switch {
	case it.Y%2 == 0 && it.X%2 == 0:
		r, g, b = here, (across+upright)/4, corners/4
	case it.Y%2 == 0:
		r, g, b = across/2, here, upright/2
	case it.X%2 == 0:
		r, g, b = upright/2, here, across/2
	default:
		r, g, b = corners/4, (across+upright)/4, here
	}
	out[it.Y*width+it.X] = color.RGBA{R: uint8(r), G: uint8(g), B: uint8(b), A: 255}
}

const macroblock = 16

type match struct{ DX, DY, Cost int32 }

// motion finds where each block of a video frame was in the previous one, which has a margin as wide as the reach.
//
//volley:kernel
func motion(it volley.Item, width, reach int, previous, frame []uint8, matches []match) {
	x, y, stride := it.X*macroblock, it.Y*macroblock, width+2*reach
	best := match{Cost: math.MaxInt32}
	for dy := -reach; dy <= reach; dy++ {
		for dx := -reach; dx <= reach; dx++ {
			cost := sad(frame[y*width+x:], width, previous[(y+reach+dy)*stride+x+reach+dx:], stride)
			if cost < int(best.Cost) {
				best = match{int32(dx), int32(dy), int32(cost)}
			}
		}
	}
	matches[it.Y*(width/macroblock)+it.X] = best
}

// sad is the sum of the absolute differences between two blocks.
func sad(a []uint8, strideA int, b []uint8, strideB int) int {
	sum := 0
	for y := range macroblock {
		for x := range macroblock {
			d := int(a[y*strideA+x]) - int(b[y*strideB+x])
			if d < 0 {
				d = -d
			}
			sum += d
		}
	}
	return sum
}

// dct transforms and quantises each 8 by 8 block of a plane, as a JPEG encoder does. Row u of the basis is the cosine of frequency u.
//
//volley:kernel
func dct(it volley.Item, width int, basis, steps []float32, plane []uint8, coefficients []int16) {
	var rows [8][8]float32
	for y := range 8 {
		pixels := plane[(8*it.Y+y)*width+8*it.X:]
		for u := range 8 {
			for x := range 8 {
				rows[y][u] += basis[8*u+x] * (float32(pixels[x]) - 128)
			}
		}
	}
	block := coefficients[64*(it.Y*(width/8)+it.X):]
	for v := range 8 {
		for u := range 8 {
			var sum float32
			for y := range 8 {
				sum += basis[8*v+y] * rows[y][u]
			}
			block[8*v+u] = int16(math.Round(float64(sum / steps[8*v+u])))
		}
	}
}

// bilateral smooths a plane and keeps its edges, over 5 by 5 pixels. The input has a margin of two.
//
//volley:kernel
func bilateral(it volley.Item, width int, sigmaSpace, sigmaRange float32, in, out []uint8) {
	stride := width + 4
	middle := (it.Y+2)*stride + it.X + 2
	space, tone := 1/(2*sigmaSpace*sigmaSpace), 1/(2*sigmaRange*sigmaRange)
	var sum, total float32
	for dy := -2; dy <= 2; dy++ {
		for dx := -2; dx <= 2; dx++ {
			v := float32(in[middle+dy*stride+dx])
			d := v - float32(in[middle])
			weight := float32(math.Exp(float64(-float32(dx*dx+dy*dy)*space - d*d*tone)))
			sum += weight * v
			total += weight
		}
	}
	out[it.Y*width+it.X] = uint8(sum/total + 0.5)
}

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

// A shade's hue is in degrees, and the rest are from 0 to 1.
type shade struct{ Hue, Saturation, Value float32 }

// hsv converts each pixel to hue, saturation and value.
//
//volley:kernel
func hsv(it volley.Item, pixels []color.RGBA, shades []shade) {
	c := pixels[it.X]
	r, g, b := float32(c.R)/255, float32(c.G)/255, float32(c.B)/255
	value := max(r, g, b)
	chroma := value - min(r, g, b)
	if chroma == 0 {
		shades[it.X] = shade{0, 0, value}
		return
	}
	var hue float32
	switch value {
	case r:
		hue = 60 * (g - b) / chroma
	case g:
		hue = 120 + 60*(b-r)/chroma
	default:
		hue = 240 + 60*(r-g)/chroma
	}
	if hue < 0 {
		hue += 360
	}
	shades[it.X] = shade{hue, chroma / value, value}
}

// harris scores each pixel as a corner, from the gradients of the 3 by 3 around it. The image has a margin of two pixels.
//
//volley:kernel
func harris(it volley.Item, width int, k float32, image, scores []float32) {
	stride := width + 4
	centre := (it.Y+2)*stride + it.X + 2
	var xx, xy, yy float32
	for dy := -1; dy <= 1; dy++ {
		for dx := -1; dx <= 1; dx++ {
			gx, gy := gradient(image, stride, centre+dy*stride+dx)
			xx += gx * gx
			xy += gx * gy
			yy += gy * gy
		}
	}
	trace := xx + yy
	scores[it.Y*width+it.X] = xx*yy - xy*xy - k*trace*trace
}

func gradient(image []float32, stride, i int) (gx, gy float32) {
	up, down := i-stride, i+stride
	gx = image[up+1] + 2*image[i+1] + image[down+1] - image[up-1] - 2*image[i-1] - image[down-1]
	gy = image[down-1] + 2*image[down] + image[down+1] - image[up-1] - 2*image[up] - image[up+1]
	return gx, gy
}

// warp resamples a gray image, bilinearly, through an affine map from the result to the source. What falls outside is black.
//
//volley:kernel
func warp(it volley.Item, width, height int, m []float32, src, dst []uint8) {
	x, y := float32(it.X), float32(it.Y)
	u, v := m[0]*x+m[1]*y+m[2], m[3]*x+m[4]*y+m[5]
	if u < 0 || v < 0 || u >= float32(width-1) || v >= float32(height-1) {
		dst[it.Y*width+it.X] = 0
		return
	}
	column, row := int(u), int(v)
	across, down := u-float32(column), v-float32(row)
	i := row*width + column
	top := float32(src[i])*(1-across) + float32(src[i+1])*across
	bottom := float32(src[i+width])*(1-across) + float32(src[i+width+1])*across
	dst[it.Y*width+it.X] = uint8(top*(1-down) + bottom*down + 0.5)
}

// paeth is PNG's Paeth filter of an RGBA image, as an encoder applies it. X is the byte of a row, and what lies outside is zero.
//
//volley:kernel
func paeth(it volley.Item, stride int, pix, filtered []uint8) {
	i := it.Y*stride + it.X
	var left, above, corner int
	if it.X >= 4 {
		left = int(pix[i-4])
	}
	if it.Y > 0 {
		above = int(pix[i-stride])
	}
	if it.X >= 4 && it.Y > 0 {
		corner = int(pix[i-stride-4])
	}
	filtered[i] = pix[i] - uint8(predict(left, above, corner))
}

func predict(a, b, c int) int {
	p := a + b - c
	pa, pb, pc := abs(p-a), abs(p-b), abs(p-c)
	if pa <= pb && pa <= pc {
		return a
	}
	if pb <= pc {
		return b
	}
	return c
}

// canny thins edges as Canny's detector does: it keeps the pixels that are greatest along their gradients, and marks them strong or weak.
// The inputs have a margin of one pixel.
//
//volley:kernel
func canny(it volley.Item, width int, low, high float32, gx, gy, magnitudes []float32, edges []uint8) {
	const tan22, tan67 = 0.41421356, 2.41421356
	stride := width + 2
	i := (it.Y+1)*stride + it.X + 1
	across, down := float32(math.Abs(float64(gx[i]))), float32(math.Abs(float64(gy[i])))
	var step int
	switch {
	case down <= tan22*across:
		step = 1
	case down >= tan67*across:
		step = stride
	case (gx[i] > 0) == (gy[i] > 0):
		step = stride + 1
	default:
		step = stride - 1
	}
	var edge uint8
	if m := magnitudes[i]; m > magnitudes[i-step] && m >= magnitudes[i+step] {
		if m >= high {
			edge = 255
		} else if m >= low {
			edge = 128
		}
	}
	edges[it.Y*width+it.X] = edge
}

// clahe is the last step of adaptive histogram equalisation. Each square tile has a table of levels,
// and a pixel blends those of the four tiles whose centres surround it.
//
//volley:kernel
func clahe(it volley.Item, width, height, tile int, tables [][256]uint8, in, out []uint8) {
	across, down := width/tile, height/tile
	left, right, fx := nearestTiles(it.X, tile, across)
	top, bottom, fy := nearestTiles(it.Y, tile, down)
	level := in[it.Y*width+it.X]
	upper := (1-fx)*float32(tables[top*across+left][level]) + fx*float32(tables[top*across+right][level])
	lower := (1-fx)*float32(tables[bottom*across+left][level]) + fx*float32(tables[bottom*across+right][level])
	out[it.Y*width+it.X] = uint8((1-fy)*upper + fy*lower + 0.5)
}

func nearestTiles(at, tile, count int) (before, after int, share float32) {
	place := (float32(at)+0.5)/float32(tile) - 0.5
	before = int(math.Floor(float64(place)))
	return max(before, 0), min(before+1, count-1), place - float32(before)
}

type lab struct{ L, A, B float64 }

// cielab converts sRGB pixels to CIE L*a*b*, under the D65 white point.
//
//volley:kernel
func cielab(it volley.Item, pixels []color.RGBA, out []lab) {
	c := pixels[it.X]
	r, g, b := linear(c.R), linear(c.G), linear(c.B)
	x := perceived((0.4124*r + 0.3576*g + 0.1805*b) / 0.95047)
	y := perceived(0.2126*r + 0.7152*g + 0.0722*b)
	z := perceived((0.0193*r + 0.1192*g + 0.9505*b) / 1.08883)
	out[it.X] = lab{116*y - 16, 500 * (x - y), 200 * (y - z)}
}

func linear(level uint8) float64 {
	v := float64(level) / 255
	if v <= 0.04045 {
		return v / 12.92
	}
	return math.Pow((v+0.055)/1.055, 2.4)
}

func perceived(t float64) float64 {
	if t > 216.0/24389 {
		return math.Cbrt(t)
	}
	return t*841/108 + 4.0/29
}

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

// chromaKey replaces a green screen by a background. A pixel fades in as its chroma goes from near the key's to far from it,
// and loses the green that the screen spilt on it.
//
//volley:kernel
func chromaKey(it volley.Item, keyCb, keyCr, near, far float32, front, back, out []color.RGBA) {
	f, b := front[it.X], back[it.X]
	cb, cr := chroma(f)
	distance := float32(math.Sqrt(float64((cb-keyCb)*(cb-keyCb) + (cr-keyCr)*(cr-keyCr))))
	alpha := min(max((distance-near)/(far-near), 0), 1)
	f.G = min(f.G, max(f.R, f.B))
	mix := func(over, under uint8) uint8 {
		return uint8(alpha*float32(over) + (1-alpha)*float32(under) + 0.5)
	}
	out[it.X] = color.RGBA{R: mix(f.R, b.R), G: mix(f.G, b.G), B: mix(f.B, b.B), A: 255}
}

func chroma(c color.RGBA) (cb, cr float32) {
	r, g, b := float32(c.R), float32(c.G), float32(c.B)
	return -0.168736*r - 0.331264*g + 0.5*b, 0.5*r - 0.418688*g - 0.081312*b
}

type rgb struct{ R, G, B float32 }

func lerpRGB(a, b rgb, t float32) rgb {
	return rgb{a.R + (b.R-a.R)*t, a.G + (b.G-a.G)*t, a.B + (b.B-a.B)*t}
}

// lut3D grades the colours of an image through a cube of size entries along each axis, by trilinear interpolation.
// Red varies fastest, as in a .cube file, and the entries are from 0 to 1.
//
//volley:kernel
func lut3D(it volley.Item, size int, cube []rgb, in, out []color.NRGBA) {
	pixel := in[it.X]
	r, tr := locate(pixel.R, size)
	g, tg := locate(pixel.G, size)
	b, tb := locate(pixel.B, size)
	alongRed := func(g, b int) rgb {
		i := (b*size+g)*size + r
		return lerpRGB(cube[i], cube[i+1], tr)
	}
	low := lerpRGB(alongRed(g, b), alongRed(g+1, b), tg)
	high := lerpRGB(alongRed(g, b+1), alongRed(g+1, b+1), tg)
	c := lerpRGB(low, high, tb)
	out[it.X] = color.NRGBA{R: uint8(c.R*255 + 0.5), G: uint8(c.G*255 + 0.5), B: uint8(c.B*255 + 0.5), A: pixel.A}
}

// locate returns the cell of the cube that holds a level, and how far into it the level lies.
func locate(level uint8, size int) (int, float32) {
	position := float32(level) / 255 * float32(size-1)
	cell := min(int(position), size-2)
	return cell, position - float32(cell)
}
