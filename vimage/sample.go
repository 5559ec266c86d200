package vimage

import (
	"github.com/volley-hpc/volley/vec"
	"github.com/volley-hpc/volley/vmath"
)

// A Filter says how a sample is made from the pixels around a point.
type Filter uint8

// The filters. Any other value acts as Nearest.
const (
	Nearest Filter = iota // the pixel that the point is in
	Linear                // the four nearest pixels, weighted by how near their centres are
)

// A Sampler says how to read an image at any point. The zero Sampler gives the
// nearest pixel and clamps. One that a kernel writes out as a literal costs less
// than a parameter, since the code for other samplers is left out.
type Sampler struct {
	Filter Filter
	Edge   Edge
	// Normalized makes coordinates run from 0 to 1 across the bounds. Otherwise
	// they count pixels, and pixel (x, y) has its centre at (x+0.5, y+0.5).
	Normalized bool
}

// Sample returns the color at a point. A NaN stands for the top or left side of
// the image, and so does an infinity if the edge is Repeat or Mirror.
func (r Reader[F]) Sample(s Sampler, x, y float32) Color {
	bounds := r.Bounds()
	if bounds.Empty() {
		return r.format.border()
	}
	left, across := s.locate(x, bounds.Min.X, bounds.Dx())
	top, down := s.locate(y, bounds.Min.Y, bounds.Dy())
	first := r.Fetch(s.Edge, left, top)
	if s.Filter != Linear {
		return first
	}
	upper := blend(first, r.Fetch(s.Edge, left+1, top), across)
	lower := blend(r.Fetch(s.Edge, left, top+1), r.Fetch(s.Edge, left+1, top+1), across)
	return blend(upper, lower, down)
}

// blend avoids vec.Mix, which kernels would fuse and plain Go might not.
func blend(a, b Color, weight float32) Color {
	return vec.Add(vec.Scale(a, 1-weight), vec.Scale(b, weight))
}

// farthest bounds the distance in pixels from the origin to a sample. Vectors
// convert floats to 32 bits far faster than to 64.
const farthest = 1 << 30

// locate returns the first pixel of a sample along one axis, which may be out of
// bounds, and the weight of the next.
func (s Sampler) locate(t float32, origin, size int) (pixel int, weight float32) {
	var u float32
	if s.Normalized {
		u = float32(s.Edge.reduce(t, 1) * float32(size))
	} else {
		u = s.Edge.reduce(t-float32(origin), float32(size))
	}
	if vmath.IsNaN(u) {
		u = 0
	}
	if s.Filter == Linear {
		u -= 0.5
	}
	u = min(max(u, -farthest), farthest)
	whole := vmath.Floor(u)
	return origin + int(int32(whole)), u - whole
}

// reduce moves t by whole periods of the edge to lie from 0 to size, give or take rounding.
func (e Edge) reduce(t, size float32) float32 {
	switch e {
	case Repeat:
		return t - float32(size*vmath.Floor(t/size))
	case Mirror:
		return vmath.Abs(t - float32(2*size*vmath.RoundToEven(t/(2*size))))
	}
	return t
}
