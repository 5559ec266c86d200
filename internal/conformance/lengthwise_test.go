package conformance

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/volley-hpc/volley"
)

// unevenOffsets starts n runs of up to 6 elements, of which some are empty.
func unevenOffsets(n int) []int32 {
	offsets := make([]int32, n+1)
	for i := range n {
		offsets[i+1] = offsets[i] + int32(i*i%7)
	}
	return offsets
}

func TestALocalRowOfSums(t *testing.T) {
	const n, width, nodes = pastFourGangs, 24, 11
	offsets := unevenOffsets(n)
	neighbours, features := tabulate(int(offsets[n]), func(i int) int32 { return int32(i * 5 % nodes) }), tabulate(nodes*width, func(i int) int32 { return int32(i*i - 900) })
	want := make([]int32, n*width)
	loop(n, func(it volley.Item) { neighbourSums(it, offsets, neighbours, features, want) })
	onEveryDevice(t, func(t target) {
		got := make([]int32, n*width)
		t.must(neighbourSumsKernel.Run(t.Context(), t.over(n), offsets, neighbours, features, got))
		checkSame(t, got, want, "sums")
	})
	onVectorDevices(t, func(t target) {
		bad := slices.Clone(neighbours)
		bad[offsets[9]] = nodes
		var fault *volley.Fault
		err := neighbourSumsKernel.Run(t.Context(), t.over(n), offsets, bad, append(slices.Clip(features), 1, 2, 3), make([]int32, n*width))
		if !errors.As(err, &fault) || fault.Item.X != 9 || !strings.Contains(err.Error(), "index out of range [267]") {
			t.Errorf("got %v, want a fault of item 9 at index 267", err)
		}
	})
}

func TestVotesForEachBit(t *testing.T) {
	const n = pastFourGangs
	offsets := unevenOffsets(n)
	words, want := tabulate(int(offsets[n]), func(i int) uint64 { return uint64(i+1) * 0x9e3779b97f4a7c15 }), make([]uint64, n)
	loop(n, func(it volley.Item) { majorityBits(it, offsets, words, want) })
	onEveryDevice(t, func(t target) {
		got := make([]uint64, n)
		t.must(majorityBitsKernel.Run(t.Context(), t.over(n), offsets, words, got))
		checkSame(t, got, want, "majorities")
	})
}

func TestARowThatReadsWhatItHasJustWritten(t *testing.T) {
	const n = 1 // with more, the launch is refused
	rows := []int32{0}
	onVectorDevices(t, func(t target) {
		for _, shift := range []int{0, 1, 17, 32} {
			want := tabulate(64*n, func(i int) int32 { return int32(i) })
			got := slices.Clone(want)
			loop(n, func(it volley.Item) { rampedRow(it, rows, want, want[shift:]) })
			t.must(rampedRowKernel.Run(t.Context(), t.over(n), rows, got, got[shift:]))
			checkSame(t, got, want, "shifted by %d", shift)
		}
	})
}

// The orders in which the ring's values reach each other are too many for the compiler to follow.
func TestARowThatALoopShuffles(t *testing.T) {
	const n, size = pastFourGangs, 32
	heat, want := []int32{5, -3, 1000, 7, 0, -90, 11}, make([]int32, n*size)
	loop(n, func(it volley.Item) { spreadRoundARing(it, heat, want) })
	onEveryDevice(t, func(t target) {
		got := make([]int32, n*size)
		t.must(spreadRoundARingKernel.Run(t.Context(), t.over(n), heat, got))
		checkSame(t, got, want, "rings")
	})
}
