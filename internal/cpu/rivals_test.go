package cpu

import (
	"sync/atomic"
	"testing"

	"github.com/volley-hpc/volley/driver"
	"github.com/volley-hpc/volley/internal/abi"
	"github.com/volley-hpc/volley/internal/contest"
)

func TestAContestTriesEachBodyAndRunsEachItemOnce(t *testing.T) {
	const n = 5000
	for _, threads := range []int{1, 3} {
		var byBody [3]atomic.Int64
		counts, traits := make([]atomic.Int32, n), costly
		traits.Loops, traits.Rivals = true, len(byBody)-1
		l := fake([3]int{n, 1, 1}, traits, eachItem(func(task *abi.Task, _ *block, x, _ int) abi.Status {
			byBody[task.Body].Add(1)
			counts[x].Add(1)
			return abi.Done
		}))
		entry, launches := l.Kernel.Entries[driver.AVX2], int32(0)
		entry.Contests = contest.New(len(byBody))
		for ; byBody[0].Load() == 0 || byBody[1].Load() == 0 || byBody[2].Load() == 0; launches++ {
			if entry.Measured.Store(0); launches == 1000 {
				t.Fatalf("on %d threads, some body never ran", threads)
			}
			if err := on(threads).Run(t.Context(), l); err != nil {
				t.Fatal(err)
			}
		}
		for x := range counts {
			if got := counts[x].Load(); got != launches {
				t.Fatalf("on %d threads, item %d ran %d times in %d launches", threads, x, got, launches)
			}
		}
	}
}

func TestTilesFitAWiderRivalAndLeaveOneForEachThread(t *testing.T) {
	for threads, want := range map[int]int{1: 32, 4: 32, 6: 16, 128: 1} {
		traits := costly
		traits.Loops, traits.Rivals, traits.RivalX = true, 1, 32
		l := fake([3]int{128, 1, 1}, traits, nil)
		entry := l.Kernel.Entries[driver.AVX2]
		entry.Contests = contest.New(2)
		if got := newTiling(l, &traits, chooseCut(l, entry, 1e9, threads), 128).tileWidth; got != want {
			t.Errorf("on %d threads, tiles are %d wide, want %d", threads, got, want)
		}
	}
}
