package cpu

import (
	"sync/atomic"
	"testing"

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
