package vimage

import (
	"image"
	"math"
)

// A FloatImage is an image of float32 channels, which may have any values: four
// in each pixel if P is Color, and one gray if it is float32.
type FloatImage[P Color | float32] struct {
	// Pix holds the pixels. That at (x, y) is Pix[PixOffset(x, y)].
	Pix []P
	// Stride is the distance in Pix from one row to the next.
	Stride int
	Rect   image.Rectangle
}

// NewFloatImage returns an image of zeros. As those of package image do, it panics
// if a side is negative or the image is too large.
func NewFloatImage[P Color | float32](bounds image.Rectangle) *FloatImage[P] {
	width, height := bounds.Dx(), bounds.Dy()
	if width < 0 || height < 0 || height > 0 && width > math.MaxInt/height {
		panic("vimage: NewFloatImage has huge or negative bounds " + bounds.String())
	}
	return &FloatImage[P]{make([]P, width*height), width, bounds}
}

// PixOffset returns the index in Pix of the pixel at (x, y).
func (img *FloatImage[P]) PixOffset(x, y int) int { return plane[P](*img).offset(x, y, 1) }

// SubImage returns the part of the image within r, which shares its pixels.
func (img *FloatImage[P]) SubImage(r image.Rectangle) *FloatImage[P] {
	if r = r.Intersect(img.Rect); r.Empty() {
		return &FloatImage[P]{}
	}
	return &FloatImage[P]{img.Pix[img.PixOffset(r.Min.X, r.Min.Y):], img.Stride, r}
}
