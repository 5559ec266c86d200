package untuned

import (
	"image/color"

	"github.com/volley-hpc/volley"
)

type rgb struct{ R, G, B float32 }

func lerp(a, b rgb, t float32) rgb {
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
		return lerp(cube[i], cube[i+1], tr)
	}
	low := lerp(alongRed(g, b), alongRed(g+1, b), tg)
	high := lerp(alongRed(g, b+1), alongRed(g+1, b+1), tg)
	c := lerp(low, high, tb)
	out[it.X] = color.NRGBA{R: uint8(c.R*255 + 0.5), G: uint8(c.G*255 + 0.5), B: uint8(c.B*255 + 0.5), A: pixel.A}
}

// locate returns the cell of the cube that holds a level, and how far into it the level lies.
func locate(level uint8, size int) (int, float32) {
	position := float32(level) / 255 * float32(size-1)
	cell := min(int(position), size-2)
	return cell, position - float32(cell)
}
