package untuned

import (
	"image/color"

	"github.com/volley-hpc/volley"
)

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
