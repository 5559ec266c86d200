// Package vimage gives kernels, and plain Go, read-only and write-only views of
// images, with the sampling that OpenCL defines.
//
// A view shares its image's pixels and may be a kernel's parameter. Its type names
// the format, so that a kernel holds the code for that format alone. Coordinates
// are the image's own: its first pixel is at Bounds().Min.
//
// No coordinate is an error, and the results have the same bits on every device.
package vimage

import (
	"image"

	"github.com/volley-hpc/volley"
	"github.com/volley-hpc/volley/vec"
)

// A Color is a pixel's red, green, blue and alpha. Integer channels are scaled to
// lie from 0 to 1. Nothing else is converted: the color of an [RGBA] pixel is
// premultiplied by its alpha, and that of an [NRGBA] pixel is not.
type Color = vec.V4[float32]

// Premultiply returns c with its red, green and blue multiplied by its alpha.
func Premultiply(c Color) Color { return vec.Mul(c, Color{c[3], c[3], c[3], 1}) }

// Unpremultiply undoes [Premultiply]. A transparent color becomes transparent black.
func Unpremultiply(c Color) Color {
	if c[3] == 0 {
		return Color{}
	}
	return vec.Div(c, Color{c[3], c[3], c[3], 1})
}

// Luma returns the gray that is as bright as c, by the weights of ITU-R BT.601.
func Luma(c Color) Color {
	y := vec.Sum(vec.Mul(c, Color{0.299, 0.587, 0.114, 0}))
	return Color{y, y, y, c[3]}
}

// Readable is a format that a [Reader] can have.
type Readable interface {
	bounds() image.Rectangle
	// load returns a pixel that is within bounds.
	load(x, y int) Color
	// border is the color of all that is not.
	border() Color
}

// Writable is a format that a [Writer] can have: any but [YCbCr].
type Writable interface {
	bounds() image.Rectangle
	// store sets a pixel that is within bounds.
	store(x, y int, c Color)
}

// A Reader is a read-only view of an image. The zero Reader has no pixels.
type Reader[F Readable] struct{ format F }

// Bounds returns the image's bounds.
func (r Reader[F]) Bounds() image.Rectangle { return r.format.bounds() }

// At returns a pixel's color, or that of the [Border] if it is out of bounds.
func (r Reader[F]) At(x, y int) Color {
	if !image.Pt(x, y).In(r.Bounds()) {
		return r.format.border()
	}
	return r.format.load(x, y)
}

// Fetch returns a pixel's color, with the image continued as edge says. An empty
// image has the color of the [Border] everywhere.
func (r Reader[F]) Fetch(edge Edge, x, y int) Color {
	bounds := r.Bounds()
	if edge == Border || bounds.Empty() {
		return r.At(x, y)
	}
	return r.format.load(edge.fold(x, bounds.Min.X, bounds.Max.X), edge.fold(y, bounds.Min.Y, bounds.Max.Y))
}

// A Writer is a write-only view of an image. The zero Writer has no pixels.
type Writer[F Writable] struct{ format F }

// Bounds returns the image's bounds.
func (w Writer[F]) Bounds() image.Rectangle { return w.format.bounds() }

// Set writes a pixel, or nothing if it is out of bounds. An integer channel takes
// the nearest value that it can hold, the even one in a tie, and 0 for a NaN.
func (w Writer[F]) Set(x, y int, c Color) {
	if image.Pt(x, y).In(w.Bounds()) {
		w.format.store(x, y, c)
	}
}

// Over returns the range that has one item for each pixel within bounds, whose X
// and Y are the pixel's.
func Over(bounds image.Rectangle) volley.Range {
	return volley.Over(max(bounds.Dx(), 0), max(bounds.Dy(), 0)).From(bounds.Min.X, bounds.Min.Y)
}
