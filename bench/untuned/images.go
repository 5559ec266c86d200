package untuned

import (
	"image/color"
	"math"

	"github.com/volley-hpc/volley"
)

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
