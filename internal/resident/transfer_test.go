package resident

import (
	"errors"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/volley-hpc/volley"
	"github.com/volley-hpc/volley/driver"
	"github.com/volley-hpc/volley/internal/cpu"
	"github.com/volley-hpc/volley/internal/enginetest"
	"github.com/volley-hpc/volley/internal/region"
)

func wantMoved(t *testing.T, e *enginetest.Engine, up, down int) {
	t.Helper()
	if gotUp, gotDown := e.Up.Swap(0), e.Down.Swap(0); gotUp != int64(up) || gotDown != int64(down) {
		t.Errorf("%d bytes went up and %d down, want %d and %d", gotUp, gotDown, up, down)
	}
}

// relax runs steps of smooth, and returns the last grid.
func relax(q *volley.Queue, side, steps int) []int32 {
	a, b := volley.ArrayOf(numbers(side*side)), volley.NewArray[int32](side*side)
	for range steps {
		smoothKernel.Enqueue(q, volley.Over(side, side), a, b)
		a, b = b, a
	}
	return read(a)
}

func TestAHundredStencilStepsTransferTheGridOnce(t *testing.T) {
	const side, corner = 128, 4
	e := enginetest.New("e", plenty)
	equal(t, relax(volley.NewQueue(e), side, 100), relax(volley.NewQueue(cpu.Best()), side, 100))
	wantMoved(t, e, 4*side*side-2*corner, 4*(side*side-2*(side+1)))
}

func TestSharedStepsExchangeOnlyHalos(t *testing.T) {
	const n, steps = 1 << 16, 10
	a, b := enginetest.New("a", plenty), enginetest.New("b", plenty)
	a.Built = func(*driver.Kernel) bool { return false } // so no speed is measured, and the cut stays
	q, x, y := volley.NewQueue(join(a, b)), volley.ArrayOf(numbers(n)), volley.NewArray[int32](n)
	want, spare := numbers(n), make([]int32, n)
	for range steps {
		rotateKernel.Enqueue(q, volley.Over(n), x, y)
		rotateKernel.Call(n, want, spare)
		x, y, want, spare = y, x, spare, want
	}
	check(q.Wait(t.Context()))
	for _, e := range []*enginetest.Engine{a, b} {
		wantMoved(t, e, 4*(n/2+2*steps), 4*2*(steps-1))
	}
	equal(t, read(x), want)
}

func TestAPlanFindsAPeriodicHalo(t *testing.T) {
	e, got := enginetest.New("e", plenty), ""
	e.Before = func(j *driver.Job) {
		survey := region.NewSurvey(&driver.Launch{Kernel: j.Kernel, Size: j.Size, Args: j.Args})
		parts := region.Cut(j.Kernel, j.Size, j.Part, j.Grain, []float64{1, 3})
		got = survey.Plan([]region.Operand{{Array: 0}, {Array: 1}}, 2, parts, region.Exact).String()
	}
	check(rotateKernel.Run(t.Context(), volley.Over(100).On(e), numbers(100), numbers(100)))
	const want = `array 0: apart
array 1: apart
items [0 0 0] to [25 1 1]
	array 0: reads [0:104 396:400], writes []
	array 1: reads [], writes [0:100]
items [25 0 0] to [100 1 1]
	array 0: reads [0:4 96:400], writes []
	array 1: reads [], writes [100:400]
`
	if got != want {
		t.Errorf("the plan is\n%s", got)
	}
}

func TestOnlyWhatIsStaleMoves(t *testing.T) {
	const n = 10_000
	e := enginetest.New("e", plenty)
	q, x, y := volley.NewQueue(e), volley.ArrayOf(numbers(n)), volley.ArrayOf(numbers(n))
	check(divideKernel.Enqueue(q, volley.Over(n/2), 3, x, y).Wait(t.Context()))
	wantMoved(t, e, 4*n/2, 0)
	check(x.Slice(7, 9).Write(t.Context(), []int32{1, 2}))
	check(divideKernel.Enqueue(q, volley.Over(n), 3, x, y).Wait(t.Context()))
	wantMoved(t, e, 4*(n/2+2), 0)
	read(y.Slice(0, 10))
	wantMoved(t, e, 0, 40)
	read(y)
	read(y)
	read(x)
	wantMoved(t, e, 0, 4*(n-10))
	volley.Fill(q, x, 4)
	check(volley.Copy(q, y, x).Wait(t.Context()))
	wantMoved(t, e, 0, 0)

	check(divideKernel.Run(t.Context(), volley.Over(100).From(50).On(e), 3, numbers(n), make([]int32, n)))
	wantMoved(t, e, 400, 400)
}

func TestADistributedEngineLeavesNoCopyOnTheHost(t *testing.T) {
	e := distributed()
	q, a := volley.NewQueue(e), volley.NewArray[int32](100)
	volley.Fill(q, a, 1)
	check(a.Slice(0, 10).Write(t.Context(), numbers(10)))
	read(a)
	equal(t, read(a.Slice(9, 11)), []int32{numbers(10)[9], 1})
	wantMoved(t, e, 40, 408)
}

func TestLaunchesDoNotWaitForTheOneBefore(t *testing.T) {
	const steps = 50
	e, gate := enginetest.New("e", plenty), make(chan struct{})
	e.Before = func(*driver.Job) { <-gate }
	q, x := volley.NewQueue(e), volley.ArrayOf([]int32{1})
	for range steps {
		axpyKernel.Enqueue(q, volley.Over(1), -2, x, x)
	}
	eventually(t, "the start of every launch", func() bool { return e.Started.Load() == steps })
	close(gate)
	equal(t, read(x), []int32{1})
}

// The host changes the elements that no item writes, while the launch runs.
func TestAnElementThatNoItemWritesIsNeverStoredTo(t *testing.T) {
	const side = 64
	const n = side * side
	for name, launch := range map[string]func(r volley.Range, src, dst []int32) error{
		"conditional": func(r volley.Range, src, dst []int32) error { return keepOddKernel.Run(t.Context(), r, src, dst) },
		"strided":     func(r volley.Range, src, dst []int32) error { return strideKernel.Run(t.Context(), r, 2, src, dst) },
		"scattered": func(r volley.Range, src, dst []int32) error {
			return scatterKernel.Run(t.Context(), r, 1<<30, src, dst)
		},
		"accumulated": func(r volley.Range, src, dst []int32) error { return histogramKernel.Run(t.Context(), r, src, dst) },
		"atomic": func(r volley.Range, _, dst []int32) error {
			_, err := ticketsKernel.Run(t.Context(), r, dst)
			return err
		},
	} {
		want := make([]int32, 2*n)
		check(launch(volley.Over(n).On(cpu.Best()), numbers(n), want))
		for shares := range 2 {
			a, b, dst := enginetest.New("a", plenty), enginetest.New("b", plenty), make([]int32, 2*n)
			meddle := sync.OnceFunc(func() {
				for i := range dst {
					if want[i] == 0 {
						dst[i] = -1
					}
				}
			})
			a.Before = func(*driver.Job) { meddle() }
			b.Before = a.Before
			check(launch(volley.Over(n).On([]volley.Device{a, join(a, b)}[shares]), numbers(n), dst))
			for i, got := range dst {
				if got != want[i] && (want[i] != 0 || got != -1) || got == 0 {
					t.Fatalf("%s on %d engines: element %d is %d, and the loop gives %d", name, shares+1, i, got, want[i])
				}
			}
		}
	}
}

func TestOneOfTheRacingWritesWinsWhole(t *testing.T) {
	dst := make([]complex64, 1)
	device := join(enginetest.New("a", plenty), enginetest.New("b", plenty))
	check(scatterComplexKernel.Run(t.Context(), volley.Over(2).On(device), []int32{0, 0}, dst))
	if dst[0] != 1 && dst[0] != 1i {
		t.Errorf("1 and i raced to give %v", dst[0])
	}
}

func TestAProblemLargerThanTheMemoryIsStreamed(t *testing.T) {
	const side, room = 180, 12_000
	const n = side * side
	liar := enginetest.New("liar", plenty)
	liar.Room = room
	for _, d := range []volley.Device{enginetest.New("small", room), liar, join(cpu.Best(), liar)} {
		equal(t, relax(volley.NewQueue(d), side, 3), relax(volley.NewQueue(cpu.Best()), side, 3))
		x, y, bins, want := numbers(n), numbers(n), make([]int32, 50), make([]int32, 50)
		check(axpyKernel.Run(t.Context(), volley.Over(n).On(d), -1, x, y))
		equal(t, y, make([]int32, n))
		check(histogramKernel.Run(t.Context(), volley.Over(n).On(d), x, bins))
		histogramKernel.Call(n, x, want)
		equal(t, bins, want)
		for _, r := range []volley.Range{volley.Over(n), volley.Over(side, side), volley.Over(n/3, 3), volley.Over(10, 60, 54)} {
			if got, want := must(rootsKernel.Run(t.Context(), r.On(d), x)), must(rootsKernel.Run(t.Context(), r.On(cpu.Best()), x)); got != want {
				t.Errorf("%s, %v: the total is %v, not %v", d.Name(), r.Size(), got, want)
			}
		}
	}
}

func TestRunningOutOfMemoryLosesNoArray(t *testing.T) {
	const n = 1000
	e := enginetest.New("e", 10*n)
	q, x, y := volley.NewQueue(e), volley.ArrayOf(numbers(n)), volley.NewArray[int32](n)
	axpyKernel.Enqueue(q, volley.Over(n), 1, x, y)
	err := gatherKernel.Enqueue(q, volley.Over(n), x, volley.NewArray[int32](5*n), y).Wait(t.Context())
	wantIs(t, err, volley.ErrOutOfMemory)
	wantError(t, err, "20000 bytes of table")
	z := volley.NewArray[int32](2 * n)
	volley.Fill(q, z, 3)
	equal(t, read(z), slices.Repeat([]int32{3}, 2*n))
	equal(t, read(y), numbers(n))
}

func noFloat64(k *driver.Kernel) error {
	if k.Buffers[0].ElemSize == 8 {
		return errors.New("it has no float64")
	}
	return nil
}

func TestAKernelThatADeviceLacksTheMeansFor(t *testing.T) {
	e := enginetest.New("e", plenty)
	e.Refuse = noFloat64
	x, y := []float64{2, 3}, make([]float64, 2)
	wantError(t, scaleFloat64Kernel.Run(t.Context(), volley.Over(2).On(e), x, x, y), "no float64")
	xs := volley.ArrayOf(x)
	wantError(t, scaleFloat64Kernel.Enqueue(volley.NewQueue(e), volley.Over(2), xs, xs, volley.ArrayOf(y)).Wait(t.Context()), "no float64")
	check(scaleFloat64Kernel.Run(t.Context(), volley.Over(2).On(join(e, cpu.Best())), x, x, y))
	equal(t, y, []float64{4, 6})
	if check(axpyKernel.Run(t.Context(), volley.Over(2).On(e), 1, numbers(2), numbers(2))); e.Started.Load() != 1 {
		t.Errorf("the device ran %d jobs", e.Started.Load())
	}
}

func TestSharesFollowSpeed(t *testing.T) {
	const n = 2048
	fast, slow := enginetest.New("fast", plenty), enginetest.New("slow", plenty)
	slow.Before = func(j *driver.Job) { time.Sleep(time.Duration(j.Part.Items()) * 50 * time.Microsecond) }
	r, x := volley.Over(n).On(join(fast, slow)), numbers(n)
	eventually(t, "a small share for the slow engine", func() bool {
		check(axpyKernel.Run(t.Context(), r, 1, x, x))
		share := slow.Items.Swap(0)
		return share > 0 && share < n/8
	})
}
