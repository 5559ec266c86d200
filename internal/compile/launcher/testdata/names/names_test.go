package names

import (
	"image"
	"slices"
	"testing"

	v "github.com/volley-hpc/volley"

	a "example.com/user/names/a/launch"
	"example.com/user/names/far"
)

// The front end never sees this file, but its names are taken too.
var footprint, unsafe far.LargestLauncher

func TestNames(t *testing.T) {
	for range 2 {
		if got := taskKernel.Call(2, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 1000, 13, 14, 15); got != 240 {
			t.Errorf("task gives %d", got)
		}
		if got := unnamedKernel.Call(5, 0, nil); got != 5 {
			t.Errorf("unnamed gives %d", got)
		}
		if got := foreignKernel.Call(3, 2, a.Pair[float32]{A: 102, B: 106}, []float32{1, 2, 3}); got.Ratio() != 2 {
			t.Errorf("foreign gives %v", got)
		}
		if got := größeInt8Kernel.Call(2, []int8{100, 100}, 1i); got != -54 {
			t.Errorf("größe gives %d", got)
		}
		if got := pickKernel.Call(3, &[40]int32{10, 20}); got != 36 {
			t.Errorf("pick gives %d", got)
		}
		if got := far.LargestKernel.Call(3, []int16{1, 7, 2}); got != 7 || footprint != unsafe {
			t.Errorf("Largest gives %d", got)
		}
	}
	if sumOfSquares != 3*14 {
		t.Errorf("the initialiser got %d", sumOfSquares)
	}

	best := make([]v.Best[float32], 2)
	err := argsKernel.Run(t.Context(), v.Over(2, 2), []float32{1, 2, 4, 3}, 2, best)
	if want := []v.Best[float32]{{Value: 2, At: v.Index{X: 1}}, {Value: 4, At: v.Index{Y: 1}}}; err != nil || !slices.Equal(best, want) {
		t.Errorf("args gives %v, %v", best, err)
	}
	picture := image.NewGray(image.Rect(0, 0, 1, 6))
	if err := grayKernel.Run(t.Context(), v.Over(1, 6), picture, []uint8{0}); err != nil || string(picture.Pix) != "\x00\xff%$n\"" {
		t.Errorf("gray gives %q, %v", picture.Pix, err)
	}
}
