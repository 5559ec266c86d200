package untuned

import (
	"image/color"
	"math"

	"github.com/volley-hpc/volley"
)

type radiance struct{ R, G, B float32 }

// toneMap brings an image of high dynamic range to a display, by Narkowicz's fit of the ACES curve and a gamma of 2.2.
//
//volley:kernel
func toneMap(it volley.Item, exposure float32, in []radiance, out []color.RGBA) {
	c := in[it.X]
	out[it.X] = color.RGBA{R: display(c.R * exposure), G: display(c.G * exposure), B: display(c.B * exposure), A: 255}
}

func display(x float32) uint8 {
	mapped := x * (2.51*x + 0.03) / (x*(2.43*x+0.59) + 0.14)
	mapped = min(max(mapped, 0), 1)
	return uint8(math.Round(255 * math.Pow(float64(mapped), 1/2.2)))
}
