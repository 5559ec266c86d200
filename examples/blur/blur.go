package main

import (
	"context"
	"encoding/binary"
	"errors"
	"image"
	"image/color"
	"image/draw"
	"slices"

	"github.com/volley-hpc/volley"
	"github.com/volley-hpc/volley/examples/internal/speed"
)

//go:generate go tool volley gen

// gauss filters one sample of a channel with a 5 by 5 Gaussian, repeating the edge beyond the border.
//
//volley:kernel
func gauss(it volley.Item, width, height int, src, dst []uint16) {
	weight := [5]int{1, 4, 6, 4, 1}
	sum := 0
	for dy := range 5 {
		for dx := range 5 {
			y, x := clamp(it.Y+dy-2, height), clamp(it.X+dx-2, width)
			sum += weight[dy] * weight[dx] * int(src[y*width+x])
		}
	}
	dst[it.Y*width+it.X] = uint16((sum + 128) >> 8)
}

// clamp returns the index in [0, n) that is nearest to i.
func clamp(i, n int) int {
	return min(max(i, 0), n-1)
}

// blur filters each channel of a picture, passes times over. It works on
// premultiplied colour, so the colour of a transparent pixel does not bleed.
func blur(ctx context.Context, src image.Image, passes int, times *speed.Times) (image.Image, error) {
	const channels, sampleSize = 4, 2
	img := image.NewRGBA64(src.Bounds())
	draw.Draw(img, img.Rect, src, img.Rect.Min, draw.Src)
	width, height := img.Rect.Dx(), img.Rect.Dy()
	samples, next, want := make([]uint16, width*height), make([]uint16, width*height), make([]uint16, width*height)
	pixels := volley.Over(width, height)

	for channel := range channels {
		sampleBytes := func(i int) []byte { return img.Pix[(i*channels+channel)*sampleSize:] }
		for i := range samples {
			samples[i] = binary.BigEndian.Uint16(sampleBytes(i))
		}
		for range passes {
			err := times.Compare(func() error {
				return gaussKernel.Run(ctx, pixels, width, height, samples, next)
			}, func() {
				for y := range height {
					for x := range width {
						gauss(pixels.Item(x, y), width, height, samples, want)
					}
				}
			})
			if err != nil {
				return nil, err
			}
			if !slices.Equal(next, want) {
				return nil, errors.New("the kernel and plain Go disagree")
			}
			samples, next = next, samples
		}
		for i, sample := range samples {
			binary.BigEndian.PutUint16(sampleBytes(i), sample)
		}
	}
	return convertLike(img, src.ColorModel()), nil
}

// convertLike gives img the depth of a colour model, and makes it grey if the model is.
func convertLike(img *image.RGBA64, model color.Model) image.Image {
	var dst draw.Image
	switch model {
	case color.RGBA64Model, color.NRGBA64Model:
		return img
	case color.Gray16Model:
		dst = image.NewGray16(img.Rect)
	case color.GrayModel:
		dst = image.NewGray(img.Rect)
	default:
		dst = image.NewNRGBA(img.Rect)
	}
	draw.Draw(dst, img.Rect, img, img.Rect.Min, draw.Src)
	return dst
}
