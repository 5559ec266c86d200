package conformance

import (
	"testing"

	"github.com/volley-hpc/volley"
	"github.com/volley-hpc/volley/internal/conformance/fenced"
)

// atEachStride runs a test for every stride that may have a body of its own, and one more.
func atEachStride(t *testing.T, test func(t target, stride, n int)) {
	onVectorDevices(t, func(t target) {
		for stride := 1; stride <= 5; stride++ {
			for _, n := range []int{1, 31, 64, 65, pastFourGangs, 1001} {
				test(t, stride, n)
			}
		}
	})
}

// beforeFence returns a pattern of so many numbers that ends where memory does.
func beforeFence[T uint8 | int32 | float32](t target, n int) []T {
	values := fenced.Slice[T](newRegion(t.T, 4*n), n, true)
	for i := range values {
		values[i] = T(i*i%1009) / 3
	}
	return values
}

func TestSmallStridesGiveWhatALoopDoes(t *testing.T) {
	atEachStride(t, func(t target, stride, n int) {
		ctx, r := t.Context(), t.over(n)
		for _, yStep := range []int{0, 1, stride} {
			x, got, want := beforeFence[int32](t, (n-1)*stride+1), beforeFence[int32](t, (n-1)*yStep+1), beforeFence[int32](t, (n-1)*yStep+1)
			t.must(axpyWithStepsKernel.Run(ctx, r, int32(stride), yStep, x, got))
			loop(n, func(it volley.Item) { axpyWithSteps(it, int32(stride), yStep, x, want) })
			checkSame(t, got, want, "%d steps of %d and %d", n, stride, yStep)
		}

		pixels, reversed, wantReversed := beforeFence[uint8](t, n*stride), beforeFence[uint8](t, n*stride), make([]uint8, n*stride)
		t.must(reverseChannelsKernel.Run(ctx, r, stride, pixels, reversed))
		loop(n, func(it volley.Item) { reverseChannels(it, stride, pixels, wantReversed) })
		checkSame(t, reversed, wantReversed, "%d pixels of %d channels", n, stride)

		records, got, want := beforeFence[int32](t, n*stride), beforeFence[int32](t, n*stride+1), beforeFence[int32](t, n*stride+1)
		t.must(smearKernel.Run(ctx, r, stride, records, got))
		loop(n, func(it volley.Item) { smear(it, stride, records, want) })
		checkSame(t, got, want, "%d records of %d", n, stride)

		const height = 7
		large, plane := beforeFence[int32](t, n*height*stride*stride), t.over(n, height)
		got, want = beforeFence[int32](t, n*height), make([]int32, n*height)
		t.must(shrinkKernel.Run(ctx, plane, stride, large, got))
		for i := range want {
			shrink(plane.Item(i%n, i/n), stride, large, want)
		}
		checkSame(t, got, want, "rows of %d, shrunk by %d", n, stride)
	})
}

func TestSmallStridesReduceInTheUsualTree(t *testing.T) {
	atEachStride(t, func(t target, stride, n int) {
		ctx, r, points := t.Context(), t.over(n), beforeFence[float32](t, n*stride)
		lengths := tabulate(n, func(i int) float32 { return squaredLength(points[i*stride:][:stride]) })
		checkTotal(t, r, func() (float32, error) { return sumOfLengthsKernel.Run(ctx, r, stride, points) },
			func() (float32, error) { return sumFloat32Kernel.Run(ctx, r, lengths) }, same)
		checkTotal(t, r, func() (volley.Best[float32], error) { return farthestKernel.Run(ctx, r, stride, points) },
			func() (volley.Best[float32], error) { return whereGreatestFloat32Kernel.Run(ctx, r, lengths) },
			func(a, b volley.Best[float32]) bool { return a == b })
	})
}

func TestSmallStridesFaultAtTheItemThatOverruns(t *testing.T) {
	atEachStride(t, func(t target, stride, n int) {
		pixels, short, last := beforeFence[uint8](t, n*stride), beforeFence[uint8](t, n*stride-1), volley.Item{X: n - 1}
		want := goPanicOf(func() { reverseChannels(last, stride, pixels, short) })
		checkFault(t, reverseChannelsKernel.Run(t.Context(), t.over(n), stride, pixels, short), "reverseChannels", volley.Index{X: last.X}, want)
	})
}
