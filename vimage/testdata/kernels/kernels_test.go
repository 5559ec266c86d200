package kernels

import (
	"context"
	"errors"
	"image"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/volley-hpc/volley"
	"github.com/volley-hpc/volley/internal/testdevices"
	"github.com/volley-hpc/volley/vec"
	"github.com/volley-hpc/volley/vimage"
)

var (
	whole = image.Rect(-20, -7, 171, 16)
	part  = image.Rect(-13, -3, 150, 10)
)

// noisy fills every plane of an image with the same random numbers each time.
func noisy[I any](img *I) *I {
	r := rand.New(rand.NewPCG(1, 2))
	for _, field := range reflect.ValueOf(img).Elem().Fields() {
		switch plane := field.Interface().(type) {
		case []uint8:
			fill(plane, func() uint8 { return uint8(r.Uint32()) })
		case []float32:
			fill(plane, r.Float32)
		case []vimage.Color:
			fill(plane, func() vimage.Color { return vimage.Color{r.Float32(), r.Float32(), r.Float32(), r.Float32()} })
		}
	}
	return img
}

func fill[T any](s []T, next func() T) {
	for i := range s {
		s[i] = next()
	}
}

func subImage[I any](img *I, r image.Rectangle) *I {
	return reflect.ValueOf(img).MethodByName("SubImage").Call([]reflect.Value{reflect.ValueOf(r)})[0].Interface().(*I)
}

// agree runs a kernel as a plain loop and on each device, each time on a fresh output.
func agree[Out any](t *testing.T, items volley.Range, fresh func() Out, plain func(volley.Item, Out), launch func(volley.Range, Out) error) {
	t.Helper()
	want := fresh()
	for y := range items.Size().Y {
		for x := range items.Size().X {
			plain(items.Item(items.Origin().X+x, items.Origin().Y+y), want)
		}
	}
	for _, device := range testdevices.All() {
		got := fresh()
		if err := launch(items.On(device), got); err != nil {
			t.Errorf("on %s: %v", device.Name(), err)
		} else if !reflect.DeepEqual(got, want) {
			t.Errorf("on %s, the %T differs from the plain loop's", device.Name(), got)
		}
	}
}

func testFormat[I any, F format](t *testing.T, create func(image.Rectangle) *I, read func(*I) vimage.Reader[F], write func(*I) vimage.Writer[F],
	launch func(context.Context, volley.Range, vimage.Reader[F], vimage.Writer[F]) error,
) {
	t.Helper()
	fresh := func() *I { return noisy(create(whole)) }
	src := read(subImage(fresh(), part.Add(image.Pt(3, -2))))
	agree(t, vimage.Over(whole), fresh,
		func(it volley.Item, dst *I) { stretch(it, src, write(subImage(dst, part))) },
		func(r volley.Range, dst *I) error { return launch(t.Context(), r, src, write(subImage(dst, part))) })
	agree(t, vimage.Over(part), fresh,
		func(it volley.Item, img *I) { stretch(it, read(img), write(img)) },
		func(r volley.Range, img *I) error { return launch(t.Context(), r, read(img), write(img)) })
}

func TestFormats(t *testing.T) {
	testFormat(t, image.NewRGBA, vimage.ReadRGBA, vimage.WriteRGBA, stretchRgbaKernel.Run)
	testFormat(t, image.NewNRGBA, vimage.ReadNRGBA, vimage.WriteNRGBA, stretchNrgbaKernel.Run)
	testFormat(t, image.NewRGBA64, vimage.ReadRGBA64, vimage.WriteRGBA64, stretchRgba64Kernel.Run)
	testFormat(t, image.NewNRGBA64, vimage.ReadNRGBA64, vimage.WriteNRGBA64, stretchNrgba64Kernel.Run)
	testFormat(t, image.NewGray, vimage.ReadGray, vimage.WriteGray, stretchGrayKernel.Run)
	testFormat(t, image.NewGray16, vimage.ReadGray16, vimage.WriteGray16, stretchGray16Kernel.Run)
	testFormat(t, image.NewAlpha, vimage.ReadAlpha, vimage.WriteAlpha, stretchAlphaKernel.Run)
	testFormat(t, image.NewAlpha16, vimage.ReadAlpha16, vimage.WriteAlpha16, stretchAlpha16Kernel.Run)
	testFormat(t, vimage.NewFloatImage[vimage.Color], vimage.ReadFloatRGBA, vimage.WriteFloatRGBA, stretchFloatRGBAKernel.Run)
	testFormat(t, vimage.NewFloatImage[float32], vimage.ReadFloatGray, vimage.WriteFloatGray, stretchFloatGrayKernel.Run)
}

func testSamplers[F vimage.Readable](t *testing.T, src vimage.Reader[F],
	launch func(context.Context, volley.Range, vimage.Reader[F], vimage.Sampler, []vec.V2[float32], []vimage.Color) error,
) {
	t.Helper()
	r, at := rand.New(rand.NewPCG(3, 4)), make([]vec.V2[float32], 2003)
	wild := []float64{math.NaN(), math.Inf(1), math.Inf(-1), math.MaxFloat32, -1e19, 1 << 31, -1 << 31, -1e-30, 0, 1}
	coordinate := func() float32 {
		if r.IntN(8) == 0 {
			return float32(wild[r.IntN(len(wild))])
		}
		return float32(r.NormFloat64() * math.Pow(10, float64(r.IntN(3))))
	}
	fill(at, func() vec.V2[float32] { return vec.V2[float32]{coordinate(), coordinate()} })
	for kind := range 16 {
		s := vimage.Sampler{Edge: vimage.Edge(kind / 4), Filter: vimage.Filter(kind / 2 % 2), Normalized: kind%2 == 1}
		agree(t, volley.Over(len(at)), func() []vimage.Color { return make([]vimage.Color, len(at)) },
			func(it volley.Item, out []vimage.Color) { sample(it, src, s, at, out) },
			func(r volley.Range, out []vimage.Color) error { return launch(t.Context(), r, src, s, at, out) })
	}
}

func TestSamplers(t *testing.T) {
	for _, bounds := range []image.Rectangle{part, image.Rect(5, 5, 6, 6), {}} {
		testSamplers(t, vimage.ReadRGBA(subImage(noisy(image.NewRGBA(whole)), bounds)), sampleRgbaKernel.Run)
		testSamplers(t, vimage.ReadFloatGray(noisy(vimage.NewFloatImage[float32](whole)).SubImage(bounds)), sampleFloatGrayKernel.Run)
	}
}

func testEdges[F vimage.Readable](t *testing.T, src vimage.Reader[F],
	launch func(context.Context, volley.Range, vimage.Reader[F], vimage.Edge, vimage.Writer[floatRGBA]) error,
) {
	t.Helper()
	type canvas = *vimage.FloatImage[vimage.Color]
	for edge := range vimage.Border + 1 {
		agree(t, vimage.Over(whole), func() canvas { return vimage.NewFloatImage[vimage.Color](whole) },
			func(it volley.Item, dst canvas) { tile(it, src, edge, vimage.WriteFloatRGBA(dst)) },
			func(r volley.Range, dst canvas) error {
				return launch(t.Context(), r, src, edge, vimage.WriteFloatRGBA(dst))
			})
	}
}

func TestEdges(t *testing.T) {
	for _, bounds := range []image.Rectangle{part, image.Rect(-3, -1, 4, 2), {}} {
		testEdges(t, vimage.ReadGray(subImage(noisy(image.NewGray(whole)), bounds)), tileGrayKernel.Run)
		for ratio := range image.YCbCrSubsampleRatio410 + 1 {
			testEdges(t, vimage.ReadYCbCr(subImage(noisy(image.NewYCbCr(whole, ratio)), bounds)), tileYcbcrKernel.Run)
		}
	}
}

func TestViewsMadeInAKernel(t *testing.T) {
	src := noisy(image.NewNRGBA(part))
	agree(t, vimage.Over(whole), func() *image.NRGBA { return image.NewNRGBA(whole) },
		func(it volley.Item, dst *image.NRGBA) { zoom(it, src, dst) },
		func(r volley.Range, dst *image.NRGBA) error { return zoomKernel.Run(t.Context(), r, src, dst) })
}

func TestDisjointPartsOfOneImageDoNotOverlap(t *testing.T) {
	left, by := image.Rect(0, 0, 70, 9), image.Pt(70, 0)
	fresh := func() *image.RGBA { return noisy(image.NewRGBA(whole)) }
	src := func(img *image.RGBA) vimage.Reader[rgba] { return vimage.ReadRGBA(subImage(img, left)) }
	dst := func(img *image.RGBA) vimage.Writer[rgba] { return vimage.WriteRGBA(subImage(img, left.Add(by))) }
	agree(t, vimage.Over(whole), fresh,
		func(it volley.Item, img *image.RGBA) { shift(it, src(img), by, dst(img)) },
		func(r volley.Range, img *image.RGBA) error {
			return shiftKernel.Run(t.Context(), r, src(img), by, dst(img))
		})

	agree(t, vimage.Over(left.Add(by)), func() *image.NRGBA { return noisy(image.NewNRGBA(whole)) },
		func(it volley.Item, img *image.NRGBA) { zoom(it, subImage(img, left), subImage(img, left.Add(by))) },
		func(r volley.Range, img *image.NRGBA) error {
			return zoomKernel.Run(t.Context(), r, subImage(img, left), subImage(img, left.Add(by)))
		})
}

func TestShiftingInPlaceOverlaps(t *testing.T) {
	img := noisy(image.NewRGBA(whole))
	before := slices.Clone(img.Pix)
	for _, device := range testdevices.All() {
		err := shiftKernel.Run(t.Context(), vimage.Over(whole).On(device), vimage.ReadRGBA(img), image.Pt(1, 0), vimage.WriteRGBA(img))
		if !errors.Is(err, volley.ErrOverlap) || !slices.Equal(img.Pix, before) {
			t.Errorf("on %s: got %v, want ErrOverlap and no change", device.Name(), err)
		}
	}
}
