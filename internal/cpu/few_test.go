package cpu

import (
	"sync/atomic"
	"testing"

	"github.com/volley-hpc/volley/driver"
	"github.com/volley-hpc/volley/internal/abi"
)

func TestFewLongItemsGetAThreadEach(t *testing.T) {
	const threads = 4
	for width, traits := range map[int]abi.Traits{threads: {Lone: 1}, threads * 16: {Narrow: 16}} {
		traits.GangX, traits.GangY, traits.Cost, traits.Loops = 64, 1, 1, true
		var begun atomic.Int32
		l := fake([3]int{width, 1, 1}, traits, eachItem(func(task *abi.Task, _ *block, x, _ int) abi.Status {
			if x == task.X0 {
				begun.Add(1)
			}
			return pauseUntil(t, task, func() bool { return begun.Load() == threads })
		}))
		if err := on(threads).Run(t.Context(), l); err != nil {
			t.Error(err)
		}
	}
}

func TestOnlyItemsThatOutweighTheirCombiningKeepTheirTotals(t *testing.T) {
	for _, c := range []struct {
		items, threads int
		each           nanos
		want           bool
	}{{64, 2, 1e5, true}, {64, 1, 1e5, false}, {64, 2, 20, false}, {4096, 64, 1e4, true}, {4096, 16, 140, false}, {70_000, 64, 140, false}} {
		l := fake([3]int{c.items, 1, 1}, costly, nil)
		l.Kernel.Reduction = &driver.Reduction{TotalSize: 4, Lanes: 32}
		if got := gainsOverBlocks(l, nanos(c.items)*c.each, c.threads); got != c.want {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}
