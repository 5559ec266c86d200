package main

import (
	"bytes"
	"image"
	"image/color"
	"image/draw"
	"os"
	"path/filepath"
	"testing"

	"github.com/volley-hpc/volley/examples/internal/picture"
	"github.com/volley-hpc/volley/examples/internal/speed"
)

func blurOnce(t *testing.T, src image.Image) image.Image {
	t.Helper()
	img, err := blur(t.Context(), src, 1, new(speed.Times))
	if err != nil {
		t.Fatal(err)
	}
	if img.Bounds() != src.Bounds() {
		t.Fatalf("%T: bounds are %v, want %v", src, img.Bounds(), src.Bounds())
	}
	return img
}

func TestOneDotBecomesTheFilter(t *testing.T) {
	src := image.NewGray16(image.Rect(-40, 7, 90, 20))
	src.SetGray16(10, 12, color.Gray16{Y: 256})
	img := blurOnce(t, src)
	weight := map[int]uint16{-2: 1, -1: 4, 0: 6, 1: 4, 2: 1}
	for y := src.Rect.Min.Y; y < src.Rect.Max.Y; y++ {
		for x := src.Rect.Min.X; x < src.Rect.Max.X; x++ {
			if want := (color.Gray16{Y: weight[x-10] * weight[y-12]}); img.At(x, y) != want {
				t.Fatalf("(%d, %d) is %v, want %v", x, y, img.At(x, y), want)
			}
		}
	}
}

// flatPictures returns a picture of one colour in each form that the decoders give.
func flatPictures(r image.Rectangle) []image.Image {
	teal := color.NRGBA64{R: 0x1234, G: 0x89AB, B: 0xCDEF, A: 0xFFFF}
	pictures := []image.Image{image.NewYCbCr(r, image.YCbCrSubsampleRatio420)}
	for _, img := range []draw.Image{
		image.NewGray(r), image.NewGray16(r), image.NewRGBA(r), image.NewRGBA64(r), image.NewNRGBA(r),
		image.NewNRGBA64(r), image.NewCMYK(r), image.NewPaletted(r, color.Palette{color.Black, color.White}),
	} {
		draw.Draw(img, r, image.NewUniform(teal), image.Point{}, draw.Src)
		pictures = append(pictures, img)
	}
	return pictures
}

func TestFlatPicturesAreUnchanged(t *testing.T) {
	for _, r := range []image.Rectangle{image.Rect(0, 0, 1, 1), image.Rect(0, 0, 1, 9), image.Rect(0, 0, 4, 2), image.Rect(6, 4, 77, 15)} {
		for _, src := range flatPictures(r) {
			img := blurOnce(t, src)
			want := img.ColorModel().Convert(color.RGBA64Model.Convert(src.At(r.Min.X, r.Min.Y)))
			for _, p := range []image.Point{r.Min, r.Min.Add(r.Size().Div(2)), r.Max.Sub(image.Pt(1, 1))} {
				if got := img.At(p.X, p.Y); got != want {
					t.Errorf("%T %v: %v is %v, want %v", src, r, p, got, want)
				}
			}
		}
	}
}

func TestTransparentColourDoesNotBleed(t *testing.T) {
	src := image.NewNRGBA(image.Rect(0, 0, 2, 1))
	src.SetNRGBA(0, 0, color.NRGBA{R: 255, A: 255})
	src.SetNRGBA(1, 0, color.NRGBA{G: 255})
	if got, want := blurOnce(t, src).At(1, 0), (color.NRGBA{R: 255, A: 80}); got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestFailureKeepsBothFiles(t *testing.T) {
	t.Chdir(t.TempDir())
	src := image.NewGray(image.Rect(0, 0, 8, 8))
	src.Pix[27] = 255
	if err := picture.Save("in.png", src); err != nil {
		t.Fatal(err)
	}
	original, err := os.ReadFile("in.png")
	if err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile("cut.png", original[:len(original)/2], 0o600); err != nil {
		t.Fatal(err)
	}
	for _, input := range []string{"." + string(filepath.Separator) + "in.png", "cut.png", "missing.png", "."} {
		if err := blurFile(t.Context(), input, "in.png", 1, new(speed.Times)); err == nil {
			t.Errorf("blurring %s into in.png succeeded", input)
		}
	}
	if err := blurFile(t.Context(), "in.png", "out.jpg", 1, new(speed.Times)); err != nil {
		t.Error(err)
	}
	if now, err := os.ReadFile("in.png"); !bytes.Equal(now, original) {
		t.Errorf("in.png has changed (error %v)", err)
	}
}
