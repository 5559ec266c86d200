package crew_test

import (
	"math/bits"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/volley-hpc/volley"
	"github.com/volley-hpc/volley/internal/crew/kernels"
)

func TestSplitAtomicsKeepTheProgramsOwnUpdates(t *testing.T) {
	const n, launches = 3000, 40
	onRanks(t, []int{2, 3}, func(t *testing.T, s *session) {
		shared, apart, flags, src := make([]int32, n), make([]int64, n), make([]int32, 1), make([]int32, n)
		for i := range src {
			src[i] = int32(i)
		}
		var done atomic.Bool
		var program sync.WaitGroup
		passes := 0
		program.Go(func() {
			for ; !done.Load(); passes++ {
				for i := range n {
					atomic.AddInt32(&shared[i], 1)
					atomic.AddInt64(&apart[i], 1)
				}
				runtime.Gosched()
			}
		})
		over, before := volley.Over(n).On(s.Engine), s.sent()
		for range launches {
			check(kernels.BumpKernel.Run(s.ctx, over, apart))
		}
		if moved := s.sent() - before; moved < launches*n && bits.UintSize == 64 {
			t.Errorf("only %d bytes moved, so the launches were not split", moved)
		}
		for range launches {
			check(kernels.TallyKernel.Run(s.ctx, over, shared, flags, src))
		}
		done.Store(true)
		program.Wait()
		same(t, "elements that ranks may share", shared, slices.Repeat([]int32{int32(2*launches + passes)}, n))
		same(t, "elements of one rank each", apart, slices.Repeat([]int64{int64(launches + passes)}, n))
	})
}

func TestSplitAtomicsReachEachFieldOfTheProgramsRecords(t *testing.T) {
	const records, each = 301, 50
	onRanks(t, []int{5}, func(t *testing.T, s *session) {
		counts := slices.Repeat([][3]int32{{-1, 1, 7}}, records)
		check(kernels.PairKernel.Run(s.ctx, volley.Over(records*each).On(s.Engine), counts))
		same(t, "records", counts, slices.Repeat([][3]int32{{each - 1, 1 - 2*each, 7}}, records))
	})
}
