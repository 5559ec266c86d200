package crew_test

import (
	"errors"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/volley-hpc/volley"
	"github.com/volley-hpc/volley/driver"
	"github.com/volley-hpc/volley/internal/crew/kernels"
	"github.com/volley-hpc/volley/internal/enginetest"
)

// perStep returns the bytes that a step sends, commands and reports included, once its data is in place.
func (s *session) perStep(q *volley.Queue, step func()) int64 {
	const steps = 10
	var before int64
	for range 2 {
		before = s.sent()
		for range steps {
			step()
		}
		check(q.Wait(s.ctx))
	}
	return (s.sent() - before) / steps
}

func wantHalos(t *testing.T, what string, sent int64, halos int) {
	t.Helper()
	if sent < int64(halos) || float64(sent) > 1.05*float64(halos) {
		t.Errorf("%s: a step sent %d bytes, for halos of %d", what, sent, halos)
	}
}

func TestAStencilStepSendsItsHalosAndAtMostATwentiethMore(t *testing.T) {
	for _, ranks := range []int{2, 5} {
		job{ranks: ranks}.run(t, func(s *session) {
			const width, height, side = 512, 64, 32
			q, a, b := volley.NewQueue(s.Engine), volley.ArrayOf(numbers(width*height, 0)), volley.NewArray[int32](width*height)
			wantHalos(t, "periodic", s.perStep(q, func() {
				kernels.PeriodicKernel.Enqueue(q, volley.Over(width, height), b, a)
				a, b = b, a
			}), 2*ranks*width*4)
			wantHalos(t, "guarded, with a total", s.perStep(q, func() {
				kernels.GuardedKernel.Enqueue(q, volley.Over(side, side, side), b, a)
				a, b = b, a
			}), 2*(ranks-1)*side*side*4)
		})
	}
}

func TestADirectiveNarrowsAGatherAndIsChecked(t *testing.T) {
	job{ranks: 3}.run(t, func(s *session) {
		const n, band = 60_000, 1000
		index := make([]int32, n)
		for i := range index {
			index[i] = int32(min(max(i+(i%3-1)*band, 0), n-1))
		}
		q, onCluster := volley.NewQueue(s.Engine), volley.ArrayOf(index)
		a, b := volley.ArrayOf(numbers(n, 0)), volley.NewArray[int32](n)
		want, spare := numbers(n, 0), make([]int32, n)
		sent := s.perStep(q, func() {
			kernels.BandedKernel.Enqueue(q, volley.Over(n), band, b, a, onCluster)
			check(kernels.GatherKernel.Run(s.ctx, volley.Over(n).On(cpu), spare, want, index))
			a, b, want, spare = b, a, spare, want
		})
		same(t, "banded", read(a), want)
		if cpu.Name() == "go" {
			return // the Go function has no check, so the launch is not split
		}
		wantHalos(t, "banded", sent, 4*band*4)
		err := kernels.BandedKernel.Enqueue(q, volley.Over(n), band-1, b, a, onCluster).Wait(s.ctx)
		if fault, ok := errors.AsType[*volley.Fault](err); !ok || !strings.Contains(fault.Message, "src[1002] is beyond what //volley:split src=halo(band) allows item number 2") {
			t.Errorf("too narrow a band gave %v", err)
		}
	})
}

func TestAGoRankIsNotHeldToADirective(t *testing.T) {
	job{ranks: 2, device: func(rank int) volley.Device { return []volley.Device{cpu, must(volley.Open("go"))}[rank] }}.run(t, func(s *session) {
		const n = 60_000
		index := make([]int32, n)
		for i := range index {
			index[i] = int32(i)
		}
		index[n-1] = 0 // in the part that the Go rank would have
		q, src, dst := volley.NewQueue(s.Engine), volley.NewArray[int32](n), volley.NewArray[int32](n)
		kernels.NumberKernel.Enqueue(q, volley.Over(n), 7, src)
		err := kernels.BandedKernel.Enqueue(q, volley.Over(n), 1, dst, src, volley.ArrayOf(index)).Wait(s.ctx)
		if _, faulted := errors.AsType[*volley.Fault](err); !faulted {
			want := numbers(n, 7)
			want[n-1] = want[0]
			same(t, "without a fault", read(dst), want)
		}
	})
}

func TestOnlyWhatGainsLeavesRankZeroUnderAuto(t *testing.T) {
	job{ranks: 3, selective: true}.run(t, func(s *session) {
		before, q := s.sent(), volley.NewQueue(s.Engine)
		x, y := numbers(100, 0), numbers(100, 1)
		small := volley.Over(100).On(s.Engine)
		check(kernels.AxpyKernel.Run(s.ctx, small, 2, x, y))
		a := volley.ArrayOf(x)
		must(kernels.DotKernel.Enqueue(q, small, a, a).Wait(s.ctx))
		if s.sent() != before {
			t.Errorf("small launches sent %d bytes", s.sent()-before)
		}
		must(kernels.ChurnKernel.Run(s.ctx, volley.Over(3000).On(s.Engine), 10_000))
		if s.sent() == before {
			t.Error("a long launch stayed on rank 0")
		}
	})
}

// Rank 1 cannot finish its first launch until rank 0 has begun the next, which a round trip would forbid.
// For that launch rank 0 lacks a halo from rank 1, so it can only be computing its interior.
func TestLaunchesStreamAndInteriorsDoNotWaitForHalos(t *testing.T) {
	const n = 1 << 16
	first, second := enginetest.New("first", 1<<30), enginetest.New("second", 1<<30)
	ahead := make(chan struct{})
	began := sync.OnceFunc(func() { close(ahead) })
	var holding atomic.Bool
	first.Before = func(j *driver.Job) {
		if holding.Load() && j.Kernel.Name == "Clamped" {
			began()
		}
	}
	second.Before = func(*driver.Job) {
		if holding.Load() {
			select {
			case <-ahead:
			case <-time.After(time.Minute):
				t.Error("rank 0 waited for rank 1")
				began()
			}
		}
	}
	job{ranks: 2, device: func(rank int) volley.Device { return []volley.Device{first, second}[rank] }}.run(t, func(s *session) {
		q, a, b := volley.NewQueue(s.Engine), volley.NewArray[int32](n), volley.NewArray[int32](n)
		for _, hold := range []bool{false, true} {
			holding.Store(hold)
			kernels.NumberKernel.Enqueue(q, volley.Over(n), 0, a)
			kernels.ClampedKernel.Enqueue(q, volley.Over(n), b, a)
			check(q.Wait(s.ctx))
		}
	})
}
