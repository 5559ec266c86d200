package conformance

import (
	"math"
	"testing"

	"github.com/volley-hpc/volley"
)

func TestPaddedWindowsAgainstUnreadablePages(t *testing.T) {
	const across, down, width, height = 150, 9, 141, 8
	withEachBody(t, func(t target) {
		r, pixels := t.over(across, down), beforeFence[int32](t, width*height)
		for _, c := range []struct{ size, stride, shift int }{
			{3, 1, -1}, {5, 1, -2}, {3, 2, -1}, {4, 3, -5}, {2, 0, 3}, {3, -1, 100}, {3, -1, 7}, {0, 1, 0},
			{3, 1, math.MaxInt}, {3, math.MaxInt/2 + 1, 1}, {3, math.MinInt, 0},
		} {
			weights, got, want := beforeFence[int32](t, c.size*c.size+1)[1:], make([]int32, across*down), make([]int32, across*down)
			t.must(paddedFilterKernel.Run(t.Context(), r, width, height, c.size, c.stride, c.shift, pixels, weights, got))
			for i := range want {
				paddedFilter(r.Item(i%across, i/across), width, height, c.size, c.stride, c.shift, pixels, weights, want)
			}
			checkSame(t, got, want, "%+v", c)
		}

		// Only the last item reaches the last pixel.
		r, short, out := t.over(width/2, height/2), beforeFence[int32](t, width*height-1), make([]int32, across*down)
		last := volley.Index{X: width/2 - 1, Y: height/2 - 1}
		want := goPanicOf(func() { paddedFilter(r.Item(last.X, last.Y), width, height, 3, 2, 0, short, pixels, out) })
		checkFault(t, paddedFilterKernel.Run(t.Context(), r, width, height, 3, 2, 0, short, pixels, out), "paddedFilter", last, want)
	})
}
