package cuda_test

import (
	"runtime"
	"sync"
	"testing"

	"github.com/volley-hpc/volley"
	"github.com/volley-hpc/volley/bench/kernels"
	"github.com/volley-hpc/volley/internal/devtest"
)

// A context belongs to a thread, and goroutines move between threads.
func TestManyGoroutinesThatYieldAndCollect(t *testing.T) {
	devtest.InChild(t, func(t *testing.T) {
		var group sync.WaitGroup
		for g := range 8 {
			group.Go(func() {
				device := devtest.Must(volley.Open([]string{"cuda:0", "cuda:1"}[g%2]))
				step, sum, want := make([]float32, 300), make([]float32, 300), make([]float32, 300)
				for i := range step {
					step[i], want[i] = float32(g+i), float32(10*(g+i))
				}
				for round := range 10 {
					devtest.Check(kernels.VAddKernel.Run(t.Context(), volley.Over(len(sum)).On(device), step, sum, sum))
					if runtime.Gosched(); round == g {
						runtime.GC()
					}
				}
				devtest.Equal(t, sum, want)
			})
		}
		group.Wait()
	}, devtest.CUDAStandIn, devtest.Env("STANDIN_DEVICES=2"))
}

func TestWithoutADriverOtherDevicesWork(t *testing.T) {
	devtest.InChild(t, func(t *testing.T) {
		_, err := volley.Open("cuda")
		devtest.WantError(t, err, "no CUDA device")
		x := make([]float32, 1<<22)
		x[5] = 3
		if sum, err := kernels.DotKernel.Run(t.Context(), volley.Over(len(x)), x, x); sum != 9 || err != nil {
			t.Errorf("the default device gave %v, %v", sum, err)
		}
	}, devtest.Env("VOLLEY_CUDA_LIBRARY=/nonexistent/libcuda.so", "VOLLEY_DEVICE="))
}
