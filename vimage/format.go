package vimage

import (
	"image"
	"image/color"

	"github.com/volley-hpc/volley/vmath"
)

// The formats, named after the image types that hold them.
type (
	// RGBA has four 8-bit channels, premultiplied.
	RGBA struct{ rgba8 }
	// NRGBA has four 8-bit channels, not premultiplied.
	NRGBA struct{ rgba8 }
	// RGBA64 has four 16-bit channels, premultiplied.
	RGBA64 struct{ rgba16 }
	// NRGBA64 has four 16-bit channels, not premultiplied.
	NRGBA64 struct{ rgba16 }
	// Gray has one 8-bit channel, which reads as {y, y, y, 1} and is written from red.
	Gray struct{ plane[uint8] }
	// Gray16 is like Gray, with 16 bits.
	Gray16 struct{ plane[uint8] }
	// Alpha has one 8-bit channel, which reads as {0, 0, 0, a}.
	Alpha struct{ plane[uint8] }
	// Alpha16 is like Alpha, with 16 bits.
	Alpha16 struct{ plane[uint8] }
	// FloatRGBA has four float32 channels.
	FloatRGBA struct{ plane[Color] }
	// FloatGray is like Gray, with a float32.
	FloatGray struct{ plane[float32] }
	// YCbCr reads as the opaque color that [color.YCbCrToRGB] gives. It cannot be
	// written, since neighbouring pixels share their chroma.
	YCbCr struct{ planes image.YCbCr }
)

// A plane has the fields of image.RGBA and its kin, which convert to it.
type plane[E any] struct {
	Pix    []E
	Stride int
	Rect   image.Rectangle
}

func (p plane[E]) bounds() image.Rectangle { return p.Rect }

// offset returns where a pixel starts, if each has the given number of elements.
func (p plane[E]) offset(x, y, elements int) int {
	return (y-p.Rect.Min.Y)*p.Stride + (x-p.Rect.Min.X)*elements
}

type rgba8 struct{ plane[uint8] }

func (f rgba8) load(x, y int) (c Color) {
	at := f.offset(x, y, 4)
	for i := range c {
		c[i] = load8(f.Pix, at+i)
	}
	return c
}

func (f rgba8) store(x, y int, c Color) {
	at := f.offset(x, y, 4)
	for i, v := range c {
		store8(f.Pix, at+i, v)
	}
}

type rgba16 struct{ plane[uint8] }

func (f rgba16) load(x, y int) (c Color) {
	at := f.offset(x, y, 8)
	for i := range c {
		c[i] = load16(f.Pix, at+2*i)
	}
	return c
}

func (f rgba16) store(x, y int, c Color) {
	at := f.offset(x, y, 8)
	for i, v := range c {
		store16(f.Pix, at+2*i, v)
	}
}

func (f Gray) load(x, y int) Color      { return gray(load8(f.Pix, f.offset(x, y, 1))) }
func (f Gray16) load(x, y int) Color    { return gray(load16(f.Pix, f.offset(x, y, 2))) }
func (f Alpha) load(x, y int) Color     { return Color{3: load8(f.Pix, f.offset(x, y, 1))} }
func (f Alpha16) load(x, y int) Color   { return Color{3: load16(f.Pix, f.offset(x, y, 2))} }
func (f FloatRGBA) load(x, y int) Color { return f.Pix[f.offset(x, y, 1)] }
func (f FloatGray) load(x, y int) Color { return gray(f.Pix[f.offset(x, y, 1)]) }

func (f Gray) store(x, y int, c Color)      { store8(f.Pix, f.offset(x, y, 1), c[0]) }
func (f Gray16) store(x, y int, c Color)    { store16(f.Pix, f.offset(x, y, 2), c[0]) }
func (f Alpha) store(x, y int, c Color)     { store8(f.Pix, f.offset(x, y, 1), c[3]) }
func (f Alpha16) store(x, y int, c Color)   { store16(f.Pix, f.offset(x, y, 2), c[3]) }
func (f FloatRGBA) store(x, y int, c Color) { f.Pix[f.offset(x, y, 1)] = c }
func (f FloatGray) store(x, y int, c Color) { f.Pix[f.offset(x, y, 1)] = c[0] }

func (rgba8) border() Color     { return Color{} }
func (rgba16) border() Color    { return Color{} }
func (Alpha) border() Color     { return Color{} }
func (Alpha16) border() Color   { return Color{} }
func (FloatRGBA) border() Color { return Color{} }
func (Gray) border() Color      { return gray(0) }
func (Gray16) border() Color    { return gray(0) }
func (FloatGray) border() Color { return gray(0) }
func (YCbCr) border() Color     { return gray(0) }

func (f YCbCr) bounds() image.Rectangle { return f.planes.Rect }

func (f YCbCr) load(x, y int) Color {
	p := &f.planes
	chroma := p.COffset(x, y)
	r, g, b := color.YCbCrToRGB(p.Y[p.YOffset(x, y)], p.Cb[chroma], p.Cr[chroma])
	return Color{decode(r), decode(g), decode(b), 1}
}

func gray(y float32) Color { return Color{y, y, y, 1} }

func load8(pix []uint8, at int) float32     { return decode(pix[at]) }
func store8(pix []uint8, at int, v float32) { pix[at] = encode[uint8](v) }

// Package image keeps 16-bit channels with the high byte first.

func load16(pix []uint8, at int) float32 { return decode(uint16(pix[at])<<8 | uint16(pix[at+1])) }

func store16(pix []uint8, at int, v float32) {
	channel := encode[uint16](v)
	pix[at], pix[at+1] = uint8(channel>>8), uint8(channel)
}

// decode multiplies by a reciprocal, which for both widths takes the largest channel to exactly 1.
func decode[C uint8 | uint16](channel C) float32 {
	return float32(float32(channel) * (1 / float32(^C(0))))
}

func encode[C uint8 | uint16](v float32) C {
	return vmath.Convert[C](float32(v*float32(^C(0))), vmath.ToNearestEven)
}
