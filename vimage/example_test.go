package vimage_test

import (
	"fmt"
	"image"

	"github.com/volley-hpc/volley"
	"github.com/volley-hpc/volley/vimage"
)

// resize scales src to fill dst. In a package of yours, mark it as a kernel and launch it with
//
//	resizeKernel.Run(ctx, vimage.Over(dst.Bounds()), src, dst)
func resize(it volley.Item, src vimage.Reader[vimage.Gray], dst vimage.Writer[vimage.Gray]) {
	corner, size := dst.Bounds().Min, dst.Bounds().Size()
	x := (float32(it.X-corner.X) + 0.5) / float32(size.X)
	y := (float32(it.Y-corner.Y) + 0.5) / float32(size.Y)
	dst.Set(it.X, it.Y, src.Sample(vimage.Sampler{Filter: vimage.Linear, Normalized: true}, x, y))
}

func Example() {
	small, large := image.NewGray(image.Rect(0, 0, 2, 1)), image.NewGray(image.Rect(0, 0, 4, 1))
	copy(small.Pix, []uint8{0, 200})

	pixels := vimage.Over(large.Bounds())
	for x := range pixels.Size().X {
		resize(pixels.Item(x, 0), vimage.ReadGray(small), vimage.WriteGray(large))
	}
	fmt.Printf("%d\n", large.Pix)
	// Output: [0 50 150 200]
}

func ExampleReader_Fetch() {
	img := vimage.NewFloatImage[float32](image.Rect(0, 0, 3, 1))
	copy(img.Pix, []float32{1, 2, 3})

	for _, edge := range []vimage.Edge{vimage.Clamp, vimage.Repeat, vimage.Mirror, vimage.Border} {
		var row []float32
		for x := -3; x < 6; x++ {
			row = append(row, vimage.ReadFloatGray(img).Fetch(edge, x, 0)[0])
		}
		fmt.Println(row)
	}
	// Output:
	// [1 1 1 1 2 3 3 3 3]
	// [1 2 3 1 2 3 1 2 3]
	// [3 2 1 1 2 3 3 2 1]
	// [0 0 0 1 2 3 0 0 0]
}
