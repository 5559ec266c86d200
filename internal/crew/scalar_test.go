package crew_test

import (
	"testing"

	"github.com/volley-hpc/volley"
	"github.com/volley-hpc/volley/internal/crew/kernels"
)

// scalarJob's ranks call the Go function, which sees more of its arguments than vector code does.
var scalarJob = job{ranks: 3, device: func(int) volley.Device { return must(volley.Open("go")) }}

func TestScalarRanksTellNilFromEmpty(t *testing.T) {
	scalarJob.run(t, func(s *session) {
		over, q := volley.Over(999), volley.NewQueue(s.Engine)
		same(t, "totals", []int{
			must(kernels.OptionalKernel.Run(s.ctx, over.On(s.Engine), nil)),
			must(kernels.OptionalKernel.Run(s.ctx, over.On(s.Engine), []int32{})),
			must(kernels.OptionalKernel.Enqueue(q, over, nil).Wait(s.ctx)),
			must(kernels.OptionalKernel.Enqueue(q, over, volley.NewArray[int32](0)).Wait(s.ctx)),
		}, []int{-999, 0, -999, 0})
	})
}

func TestScalarRanksMayLoadWhatVectorCodeSkips(t *testing.T) {
	const n = 1 << 26
	scalarJob.run(t, func(s *session) {
		q := volley.NewQueue(s.Engine)
		total := kernels.IgnoreKernel.Enqueue(q, volley.Over(99).From(n-99), volley.NewArray[int32](n))
		same(t, "total", []int{must(total.Wait(s.ctx))}, []int{99})
	})
}
