package resident

import (
	"sync/atomic"
	"testing"

	"github.com/volley-hpc/volley"
	"github.com/volley-hpc/volley/driver"
	"github.com/volley-hpc/volley/internal/cpu"
	"github.com/volley-hpc/volley/internal/enginetest"
	"github.com/volley-hpc/volley/internal/place"
)

func autoOver(host cpu.Device, engines ...driver.Engine) volley.Device {
	return place.NewAuto(host, func() []driver.Engine { return engines })
}

// slowHost is many times slower than the test's engines.
func slowHost(t *testing.T) cpu.Device {
	needVectorCode(t)
	return cpu.Device{ISA: driver.Go, MaxThreads: 1}
}

func TestAutoTakesAFasterEngineOnceItIsBuilt(t *testing.T) {
	var asked, built atomic.Bool
	good, inexact, unable := enginetest.New("good", plenty), enginetest.New("inexact", plenty), enginetest.New("unable", plenty)
	good.Built = func(*driver.Kernel) bool { asked.Store(true); return built.Load() }
	inexact.Traits.Inexact = "it flushes subnormals"
	unable.Refuse = func(*driver.Kernel) error { return driver.ErrOutOfMemory }
	r, x := volley.Over(4096).On(autoOver(slowHost(t), inexact, unable, good)), make([]float32, 4096)
	launch := func() { check(churnKernel.Run(t.Context(), r, 500, x)) }

	eventually(t, "a build", func() bool { launch(); return asked.Load() })
	if launch(); good.Started.Load() != 0 {
		t.Error("auto waited for a build")
	}
	built.Store(true)
	eventually(t, "ten launches in a row on the engine", func() bool {
		before := good.Started.Load()
		for range 10 {
			launch()
		}
		return good.Started.Load() == before+10
	})
	if inexact.Started.Load()+unable.Started.Load() != 0 {
		t.Error("auto used an engine that it should pass over")
	}
}

func TestAutoMovesArraysOnceAndLeavesThemThere(t *testing.T) {
	const n = 4096
	e := enginetest.New("e", plenty)
	q, x := volley.NewQueue(autoOver(slowHost(t), e)), volley.ArrayOf(make([]float32, n))
	eventually(t, "ten launches on the engine with no transfer", func() bool {
		before, moved := e.Started.Load(), e.Up.Load()+e.Down.Load()
		for range 10 {
			churnKernel.Enqueue(q, volley.Over(n), 500, x)
		}
		check(q.Wait(t.Context()))
		return e.Started.Load() == before+10 && e.Up.Load()+e.Down.Load() == moved
	})
}

func TestAutoStaysHomeWhenAnEngineIsTooSmall(t *testing.T) {
	const n = 50_000
	e := enginetest.New("e", 1000)
	var asked atomic.Int32
	e.Built = func(*driver.Kernel) bool { asked.Add(1); return true }
	d, index, dst := autoOver(slowHost(t), e), numbers(n), make([]int32, n)
	q, indexes, dsts := volley.NewQueue(d), volley.ArrayOf(index), volley.ArrayOf(dst)
	eventually(t, "attempts on the engine", func() bool {
		check(gatherKernel.Run(t.Context(), volley.Over(n).On(d), index, index, dst))
		check(gatherKernel.Enqueue(q, volley.Over(n), indexes, indexes, dsts).Wait(t.Context()))
		return asked.Load() > 2
	})
	equal(t, read(dsts), dst)
}

func TestSmallLaunchesUnderAutoLoadNoDriverAndAllocateNothing(t *testing.T) {
	d := place.NewAuto(cpu.Best(), func() []driver.Engine { panic("drivers were loaded") })
	ctx, r, x := t.Context(), volley.Over(64).On(d), numbers(64)
	if allocations := testing.AllocsPerRun(10_000, func() { check(axpyKernel.Run(ctx, r, 1, x, x)) }); allocations != 0 {
		t.Errorf("a launch made %v allocations", allocations)
	}
}
