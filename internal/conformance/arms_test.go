package conformance

import (
	"slices"
	"strings"
	"testing"

	"github.com/volley-hpc/volley"
)

func TestNestedBranchesThatLoadAlike(t *testing.T) {
	const n = pastFourGangs
	xs, ys := tabulate(n, func(i int) int32 { return int32(i%3 - 1) }), tabulate(n, func(i int) int32 { return int32(i%5 - 2) })
	nodes, children, want := tabulate(n, func(i int) int32 { return int32(i % 4) }), []int32{10, 11, 12, 13, 14, 15, 16, 17}, make([]int32, n)
	loop(n, func(it volley.Item) { quadrantChild(it, xs, ys, nodes, children, want) })
	onEveryDevice(t, func(t target) {
		got := make([]int32, n)
		t.must(quadrantChildKernel.Run(t.Context(), t.over(n), xs, ys, nodes, children, got))
		checkSame(t, got, want, "children")
	})
}

func TestLoopsAlongOneRowFaultInOrder(t *testing.T) {
	const n, width = pastFourGangs, 32
	rows := slices.Repeat([]int32{1}, n*width)
	rows[0], rows[20] = 0, 1000
	onVectorDevices(t, func(t target) {
		for want, err := range map[string]error{
			"index out of range [1001]": lookUpThenDivideKernel.Run(t.Context(), t.over(n), width, rows, make([]int32, 8), make([]int32, n)),
			"divide by zero":            divideThenHalveKernel.Run(t.Context(), t.over(n), width, 0, slices.Repeat([]int32{0}, n*width), make([]int32, n)),
		} {
			if err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v, want %s", err, want)
			}
		}
	})
}

func TestAStepOfTheLeastInt(t *testing.T) {
	const n = pastFourGangs
	onEveryDevice(t, func(t target) {
		for start, want := range []int32{1, 21} {
			got := make([]int32, n)
			t.must(longestStepKernel.Run(t.Context(), t.over(n), start, []int32{10, 20}, got))
			checkSame(t, got, slices.Repeat([]int32{want}, n), "from %d", start)
		}
	})
}
