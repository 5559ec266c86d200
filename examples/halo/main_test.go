package main

import (
	"context"
	"slices"
	"testing"

	"github.com/volley-hpc/volley/pgas"
	"github.com/volley-hpc/volley/pgas/pgastest"
)

func TestAnyNumberOfRanksGivesTheSerialAnswer(t *testing.T) {
	const size, width, steps = 7, 9, 25
	old := make([]float32, width*width)
	copy(old, slices.Repeat([]float32{100}, width))
	for range steps {
		next := slices.Clone(old)
		for y := 1; y <= size; y++ {
			for i := y*width + 1; i <= y*width+size; i++ {
				next[i] = (old[i-width] + old[i+width] + old[i-1] + old[i+1]) / 4
			}
		}
		old = next
	}
	for _, hosts := range [][]int{{0}, {0, 0}, {0, 0, 1}, {0, 0, 0, 1, 1, 2, 2}} {
		strips := make([][]float32, len(hosts))
		pgastest.Run(t, len(hosts), func(ctx context.Context, world *pgas.Team) (err error) {
			strips[world.Rank()], err = simulate(ctx, world, size, steps)
			return err
		}, pgastest.Hosts(hosts...))
		if got, want := slices.Concat(strips...), old[width:len(old)-width]; !slices.Equal(got, want) {
			t.Errorf("on hosts %v: got %v, want %v", hosts, got, want)
		}
	}
}
