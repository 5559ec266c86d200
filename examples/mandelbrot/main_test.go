package main

import (
	"image"
	"math"
	"testing"

	"github.com/volley-hpc/volley/examples/internal/speed"
)

func TestDraw(t *testing.T) {
	for _, size := range []image.Point{{1, 1}, {3, 50}, {161, 121}} {
		img, err := draw(t.Context(), size.X, size.Y, new(speed.Times))
		if err != nil {
			t.Fatalf("%v: %v", size, err)
		}
		if centre := img.ColorIndexAt(size.X/2, size.Y/2); centre != limit {
			t.Errorf("%v: the centre escapes after %d steps, but it is in the set", size, centre)
		}
		if corner := img.ColorIndexAt(0, 0); size.X > 1 && corner != 1 {
			t.Errorf("%v: the corner escapes after %d steps, want 1", size, corner)
		}
	}
}

func TestBadSizesAreRefused(t *testing.T) {
	for _, size := range []image.Point{{0, 10}, {10, 0}, {-1, -1}, {math.MaxInt, math.MaxInt}} {
		if _, err := draw(t.Context(), size.X, size.Y, new(speed.Times)); err == nil {
			t.Errorf("%v was accepted", size)
		}
	}
}
