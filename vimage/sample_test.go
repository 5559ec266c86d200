package vimage_test

import (
	"image"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/volley-hpc/volley/vec"
	"github.com/volley-hpc/volley/vimage"
)

func samplers() (all []vimage.Sampler) {
	for edge := range vimage.Border + 1 {
		for filter := range vimage.Linear + 1 {
			all = append(all, vimage.Sampler{Filter: filter, Edge: edge}, vimage.Sampler{Filter: filter, Edge: edge, Normalized: true})
		}
	}
	return all
}

func randomImage(bounds image.Rectangle) vimage.Reader[vimage.FloatRGBA] {
	r, img := rand.New(rand.NewPCG(1, 2)), vimage.NewFloatImage[vimage.Color](whole)
	for i := range img.Pix {
		img.Pix[i] = vec.Map(img.Pix[i], func(float32) float32 { return r.Float32() })
	}
	return vimage.ReadFloatRGBA(img.SubImage(bounds))
}

// taps follows OpenCL's rules for addressing and filtering along one axis, case by
// case. It takes a coordinate in pixels and returns each pixel's weight.
func taps(s vimage.Sampler, u float64, size int) map[int]float64 {
	w := float64(size)
	switch s.Edge {
	case vimage.Repeat:
		u -= w * math.Floor(u/w)
	case vimage.Mirror:
		u = math.Abs(u - 2*w*math.RoundToEven(0.5*u/w))
	}
	first, fraction := int(math.Floor(u)), 0.0
	if s.Filter == vimage.Linear {
		first = int(math.Floor(u - 0.5))
		fraction = u - 0.5 - float64(first)
	}
	weights := map[int]float64{}
	for i, weight := range map[int]float64{first: 1 - fraction, first + 1: fraction} {
		switch s.Edge {
		case vimage.Repeat:
			i = (i + size) % size
		case vimage.Mirror, vimage.Clamp:
			i = min(max(i, 0), size-1)
		}
		weights[i] += weight
	}
	return weights
}

func TestSamplesFollowOpenCL(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for _, bounds := range []image.Rectangle{whole, part, image.Rect(2, 2, 3, 3), image.Rect(0, 0, 4, 2)} {
		img := randomImage(bounds)
		for _, s := range samplers() {
			// Sixteenths are exact, and often fall on the sides and centres of pixels.
			coordinate := func(origin, size int) (given float32, inPixels float64) {
				if s.Normalized {
					t := float64(r.IntN(8*16)-4*16) / 16
					return float32(t), t * float64(size)
				}
				u := float64(r.IntN(8*16*size)-4*16*size) / 16
				return float32(u + float64(origin)), u
			}
			for range 500 {
				x, u := coordinate(bounds.Min.X, bounds.Dx())
				y, v := coordinate(bounds.Min.Y, bounds.Dy())
				var want vimage.Color
				for i, across := range taps(s, u, bounds.Dx()) {
					for j, down := range taps(s, v, bounds.Dy()) {
						want = vec.Add(want, vec.Scale(img.At(bounds.Min.X+i, bounds.Min.Y+j), float32(across*down)))
					}
				}
				if got := img.Sample(s, x, y); !near(got, want) {
					t.Fatalf("%+v in %v at (%v, %v): got %v, want %v", s, bounds, x, y, got, want)
				}
			}
		}
	}
}

func TestWildCoordinates(t *testing.T) {
	img := randomImage(part)
	for _, s := range samplers() {
		left, y := float32(part.Min.X), float32(0.5)
		if s.Normalized {
			left = 0
		}
		same := map[float32]float32{nan: left}
		for _, far := range []float32{inf, math.MaxFloat32, 1e19, 1 << 31} {
			if s.Edge == vimage.Clamp || s.Edge == vimage.Border {
				same[far], same[-far] = 100, -100
			} else if far == inf {
				same[far], same[-far] = left, left
			}
			if c := img.Sample(s, far, -far); vec.Clamp(c, 0, 1) != c {
				t.Errorf("%+v at %v gave %v, which is no mix of the pixels", s, far, c)
			}
		}
		for wild, tame := range same {
			if got, want := img.Sample(s, wild, y), img.Sample(s, tame, y); !near(got, want) {
				t.Errorf("%+v at %v gave %v, want %v as at %v", s, wild, got, want, tame)
			}
		}
	}
}

func TestFetchAtTheEndsOfInt(t *testing.T) {
	img := randomImage(image.Rect(1, 0, 8, 1))
	for edge, period := range map[vimage.Edge]int{vimage.Repeat: 7, vimage.Mirror: 14} {
		for _, x := range []int{math.MinInt, math.MinInt + 1, math.MaxInt} {
			if got, want := img.Fetch(edge, x, x), img.Fetch(edge, x%period, 0); got != want {
				t.Errorf("edge %d at %d gave %v, want %v", edge, x, got, want)
			}
		}
	}
}

func TestEmptyImagesAreAllBorder(t *testing.T) {
	black := vimage.Color{3: 1}
	for _, bounds := range []image.Rectangle{{}, image.Rect(0, 0, 5, 0), image.Rect(3, 0, 3, 5), {Min: image.Pt(2, 2)}} {
		img := &image.Gray{Rect: bounds}
		vimage.WriteGray(img).Set(0, 0, black)
		for _, s := range samplers() {
			if r := vimage.ReadGray(img); r.Sample(s, 0.3, nan) != black || r.Fetch(s.Edge, 1, 1) != black {
				t.Errorf("%+v in %v is not black", s, bounds)
			}
		}
		if pixels := vimage.Over(bounds); pixels.Err() != nil || pixels.Size().X*pixels.Size().Y != 0 {
			t.Errorf("the range over %v has size %v and error %v", bounds, pixels.Size(), pixels.Err())
		}
	}
}
