package conformance

import (
	"errors"
	"slices"
	"testing"

	"github.com/volley-hpc/volley"
)

func TestOverlapIsJudgedOnTheElementsTouched(t *testing.T) {
	const n = 300
	type slice = []float32
	onEveryDevice(t, func(t target) {
		type kernel struct {
			run   copyRun[float32]
			plain func(it volley.Item, dst, src slice)
		}
		next := kernel{forwardFloat32Kernel.Run, forward[float32]}
		pairs := kernel{smoothKernel.Run, smooth}
		mirror := kernel{backwardFloat32Kernel.Run, backward[float32]}
		for name, c := range map[string]struct {
			kernel
			items, dst, src int // the slices start at these elements of one array
			overlaps        bool
		}{
			"(x, x)":                        {next, n, 0, 0, false},
			"(x[1:], x)":                    {next, n, 1, 0, true},
			"(x, x[1:])":                    {next, n, 0, 1, true},
			"one element in common":         {next, n, n - 1, 0, true},
			"adjacent":                      {next, n, n, 0, false},
			"one item":                      {pairs, 1, 0, 0, false},
			"a stencil in place":            {pairs, n, 0, 0, true},
			"a stencil's last read":         {pairs, n, n, 0, true},
			"the two halves of a mirroring": {mirror, n, 0, 0, false},
			"a mirroring past the middle":   {mirror, n + 1, 0, 0, true},
		} {
			got := tabulate(2*n, func(i int) float32 { return float32(i) })
			want := slices.Clone(got)
			err := c.run(t.Context(), t.over(c.items), got[c.dst:], got[c.src:])
			if !c.overlaps {
				loop(c.items, func(it volley.Item) { c.plain(it, want[c.dst:], want[c.src:]) })
			}
			if c.overlaps != errors.Is(err, volley.ErrOverlap) || !c.overlaps && err != nil {
				t.Errorf("%s: got error %v, want ErrOverlap = %t", name, err, c.overlaps)
			}
			checkSame(t, got, want, "%s", name)
		}
	})
}

func TestSaxpyRunsInPlace(t *testing.T) {
	onEveryDevice(t, func(t target) {
		x := slices.Repeat([]float32{2}, pastFourGangs)
		t.must(saxpyKernel.Run(t.Context(), t.over(len(x)), 3, x, x))
		checkSame(t, x, slices.Repeat([]float32{8}, len(x)), "x += 3*x")
	})
}

func TestSubImagesOverlapOnlyIfTheySharePixels(t *testing.T) {
	const width, height, pitch = 70, 9, 150
	onEveryDevice(t, func(t target) {
		got := tabulate(pitch*height, func(i int) uint8 { return uint8(i) })
		want := slices.Clone(got)
		for row := range slices.Chunk(want, pitch) {
			copy(row[width:], row[:width])
		}
		t.must(copyRowsKernel.Run(t.Context(), t.over(width, height), pitch, got[width:], got))
		checkSame(t, got, want, "side by side")
		if err := copyRowsKernel.Run(t.Context(), t.over(width, height), pitch, got[width-1:], got); !errors.Is(err, volley.ErrOverlap) {
			t.Errorf("one shared column: got %v, want ErrOverlap", err)
		}
	})
}

func TestGatherAndAccumulationRefuseTheirOwnInput(t *testing.T) {
	onEveryDevice(t, func(t target) {
		x, grid := make([]float32, 100), make([]int32, 100)
		for name, err := range map[string]error{
			"gather":       gatherFloat32Kernel.Run(t.Context(), t.over(100), seeded().Perm(100), x, x),
			"accumulation": tallyFloat32Kernel.Run(t.Context(), t.over(100), grid, x, x),
			"row totals":   rowSumsKernel.Run(t.Context(), t.over(10, 10), x, x[:10]),
		} {
			if !errors.Is(err, volley.ErrOverlap) {
				t.Errorf("%s: got %v, want ErrOverlap", name, err)
			}
		}
	})
}

func TestCallPanicsOnOverlap(t *testing.T) {
	x := make([]float32, 100)
	if err := panicOf(func() { saxpyKernel.Call(99, 2, x, x[1:]) }); !errors.Is(err, volley.ErrOverlap) {
		t.Errorf("got %v, want ErrOverlap", err)
	}
}
