// Command mandelbrot draws the Mandelbrot set.
//
// Usage:
//
//	go run ./examples/mandelbrot [-o mandelbrot.png] [-width 1600] [-height 1200]
package main

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"image"
	"image/color"
	"log"
	"math"

	"github.com/volley-hpc/volley"
	"github.com/volley-hpc/volley/examples/internal/picture"
	"github.com/volley-hpc/volley/examples/internal/speed"
)

//go:generate go tool volley gen

// limit is the number of steps after which a point counts as part of the set.
const limit = 255

// escape stores how many steps one pixel's point stays within 2 of the origin.
// The range is centred on the point -0.7, and pixels are step apart.
//
// Each product is converted to float32, which in Go forbids fusing it with an
// addition. That makes the plain function agree with the kernel on every CPU.
//
//volley:kernel
func escape(it volley.Item, step float32, steps []uint8) {
	size := it.Size()
	cx := float32(float32(it.X-size.X/2)*step) - 0.7
	cy := float32(float32(it.Y-size.Y/2) * step)
	var x, y float32
	n := 0
	for ; n < limit; n++ {
		xx, yy := float32(x*x), float32(y*y)
		if xx+yy > 4 {
			break
		}
		x, y = xx-yy+cx, float32(2*x*y)+cy
	}
	steps[it.Y*size.X+it.X] = uint8(n)
}

// draw runs the kernel, and checks it against the same function in a plain loop.
func draw(ctx context.Context, width, height int, times *speed.Times) (*image.Paletted, error) {
	if err := picture.CheckSize(width, height); err != nil {
		return nil, err
	}
	img := image.NewPaletted(image.Rect(0, 0, width, height), palette())
	want := make([]uint8, len(img.Pix))
	pixels := volley.Over(width, height)
	step := max(3.2/float32(width), 2.4/float32(height))
	err := times.Compare(func() error {
		return escapeKernel.Run(ctx, pixels, step, img.Pix)
	}, func() {
		for y := range height {
			for x := range width {
				escape(pixels.Item(x, y), step, want)
			}
		}
	})
	if err == nil && !bytes.Equal(img.Pix, want) {
		err = errors.New("the kernel and plain Go disagree")
	}
	return img, err
}

// palette goes from dark blue to yellow as points take longer to escape. The set is black.
func palette() color.Palette {
	colors := make(color.Palette, limit, limit+1)
	for n := range colors {
		t := math.Sqrt(float64(n) / limit)
		colors[n] = color.RGBA{R: uint8(255 * min(3*t*t, 1)), G: uint8(255 * min(1.3*t, 1)), B: uint8(40 + 190*math.Sin(math.Pi*t)), A: 255}
	}
	return append(colors, color.Black)
}

func main() {
	log.SetFlags(0)
	log.SetPrefix("mandelbrot: ")
	path := flag.String("o", "mandelbrot.png", "the `file` to write")
	width := flag.Int("width", 1600, "width in `pixels`")
	height := flag.Int("height", 1200, "height in `pixels`")
	flag.Parse()
	if flag.NArg() > 0 {
		log.Fatalf("unexpected argument %q: name the output with -o", flag.Arg(0))
	}

	var times speed.Times
	img, err := draw(context.Background(), *width, *height, &times)
	if err != nil {
		log.Fatal(err)
	}
	if err := picture.Save(*path, img); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("Wrote %s, %d by %d pixels.\n%v\n", *path, *width, *height, times)
}
