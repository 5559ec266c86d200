package untuned

import (
	"image/color"
	"math"

	"github.com/volley-hpc/volley"
)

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
