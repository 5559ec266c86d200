package resident

import (
	"context"
	"image"
	"runtime"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/volley-hpc/volley"
	"github.com/volley-hpc/volley/internal/cpu"
)

func TestChangesOnTheHostReachTheNextLaunch(t *testing.T) {
	onEveryDevice(t, func(t *testing.T, q *volley.Queue) {
		const n = 1000
		r, x, y := volley.Over(n), numbers(n), make([]int32, n)
		xs, ys := volley.ArrayOf(x), volley.ArrayOf(y)
		want := numbers(n)
		for round := range 2 {
			check(axpyKernel.Run(t.Context(), r.On(q.Device()), 1, x, y))
			axpyKernel.Enqueue(q, r, 1, xs, ys)
			if round == 0 {
				x[700] = 5
				check(xs.Slice(700, 701).Write(t.Context(), []int32{5}))
			}
		}
		axpyKernel.Call(n, 1, x, want)
		equal(t, y, want)
		equal(t, read(ys), want)
	})
}

func TestOverlappingArguments(t *testing.T) {
	onEveryDevice(t, func(t *testing.T, q *volley.Queue) {
		const n = 1000
		x, a, r := numbers(n+1), volley.ArrayOf(numbers(n+1)), volley.Over(n).On(q.Device())
		wantIs(t, axpyKernel.Enqueue(q, r, 1, a.Slice(1, n+1), a).Wait(t.Context()), volley.ErrOverlap)
		wantIs(t, axpyKernel.Enqueue(q, r, 1, a, a.Slice(1, n+1)).Wait(t.Context()), volley.ErrOverlap)
		wantIs(t, rowSumsKernel.Enqueue(q, volley.Over(10, 10), a, a.Slice(99, 200)).Wait(t.Context()), volley.ErrOverlap)
		wantIs(t, axpyKernel.Run(t.Context(), r, 1, x[1:], x), volley.ErrOverlap)
		wantIs(t, axpyKernel.Run(t.Context(), r, 1, x, x[1:]), volley.ErrOverlap)

		want, half := numbers(n+1), volley.Over(n/2).On(q.Device())
		axpyKernel.Call(n, 1, want, want)
		axpyKernel.Call(n/2, 3, want[n/2:], want)
		rowSumsKernel.Call(100, want, want[100:])
		axpyKernel.Enqueue(q, r, 1, a, a)
		axpyKernel.Enqueue(q, half, 3, a.Slice(n/2, n), a)
		rowSumsKernel.Enqueue(q, volley.Over(100), a, a.Slice(100, 101))
		check(axpyKernel.Run(t.Context(), r, 1, x, x))
		check(axpyKernel.Run(t.Context(), half, 3, x[n/2:], x))
		check(rowSumsKernel.Run(t.Context(), volley.Over(100).On(q.Device()), x, x[100:]))
		equal(t, read(a), want)
		equal(t, x, want)
	})
}

func TestNothingToDo(t *testing.T) {
	onEveryDevice(t, func(t *testing.T, q *volley.Queue) {
		empty, sums := volley.NewArray[int32](0), volley.ArrayOf([]int32{5, 5, 5})
		axpyKernel.Enqueue(q, volley.Over(0), 1, nil, empty)
		smoothKernel.Enqueue(q, volley.Over(1, 0), nil, nil)
		smoothKernel.Enqueue(q, volley.Over(2, 2), nil, empty)
		volley.Fill(q, empty, 1)
		volley.Copy(q, empty, nil)
		rowSumsKernel.Enqueue(q, volley.Over(0, 2), nil, sums)
		total := checksumKernel.Enqueue(q, volley.Over(0), nil)
		check(q.Wait(t.Context()))
		equal(t, append(read(total.Array()), read(sums)...), []int32{0, 0, 0, 5})
		wantFault(t, axpyKernel.Enqueue(q, volley.Over(1), 1, nil, empty).Wait(t.Context()), "axpy")
		if got := must(checksumKernel.Enqueue(q, volley.Over(1), sums.Slice(2, 3)).Wait(t.Context())); got != 5 {
			t.Errorf("one item gave %d", got)
		}
	})
}

func TestAFailureSpreadsToReadersUntilItIsOverwritten(t *testing.T) {
	onEveryDevice(t, func(t *testing.T, q *volley.Queue) {
		const n = 100
		x, y, z := volley.ArrayOf(numbers(n)), volley.ArrayOf(numbers(n)), volley.NewArray[int32](n)
		divideKernel.Enqueue(q, volley.Over(n/2), 0, x, y)
		total := checksumKernel.Enqueue(q, volley.Over(n), y)
		scaled := scaleInt32Kernel.Enqueue(q, volley.Over(n), total.Array(), x, z)
		axpyKernel.Enqueue(q, volley.Over(n+1), 0, x, volley.NewArray[int32](n))
		wantFault(t, scaled.Wait(t.Context()), "divide")
		for range 2 {
			wantFault(t, q.Wait(t.Context()), "divide")
		}
		wantFault(t, z.Read(t.Context(), make([]int32, n)), "divide")
		equal(t, read(x), numbers(n))
		equal(t, read(y.Slice(n/2, n)), numbers(n)[n/2:])

		divideKernel.Enqueue(q, volley.Over(n), 1, x, y)
		check(q.Wait(t.Context()))
		equal(t, read(y), numbers(n))

		padded := volley.NewArray[Pair](2)
		pairsKernel.Enqueue(q, volley.Over(2), 0, padded)
		copied := volley.NewArray[Pair](2)
		wantFault(t, volley.Copy(q, copied, padded).Wait(t.Context()), "pairs")
		pairsKernel.Enqueue(q, volley.Over(2), 1, copied)
		equal(t, read(copied), []Pair{{0, 1}, {1, 1}})
	})
}

func TestIndependentCommandsOverlapUnlessTheQueueIsInOrder(t *testing.T) {
	needVectorCode(t)
	for _, inOrder := range []bool{false, true} {
		q := volley.NewQueue(cpu.Best())
		if inOrder {
			q = volley.NewQueue(cpu.Best(), volley.InOrder())
		}
		a := volley.ArrayOf([]int32{1, 1})
		endless := spinKernel.Enqueue(q, volley.Over(1), a)
		other := axpyKernel.Enqueue(q, volley.Over(1).From(1), 1, a, a)
		if inOrder {
			ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
			wantIs(t, other.Wait(ctx), context.DeadlineExceeded)
			cancel()
		} else {
			equal(t, read(a.Slice(1, 2)), []int32{2})
		}
		q.Cancel()
		wantIs(t, endless.Wait(t.Context()), context.Canceled)
	}
}

func TestCancelStopsAnEndlessLoop(t *testing.T) {
	onEveryDevice(t, func(t *testing.T, q *volley.Queue) {
		a, b := volley.ArrayOf([]int32{1, 1, 1, 1}), volley.NewArray[int32](4)
		spinKernel.Enqueue(q, volley.Over(4), a)
		later := volley.Copy(q, b, a)
		ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
		defer cancel()
		wantIs(t, q.Wait(ctx), context.DeadlineExceeded)
		q.Cancel()
		wantIs(t, later.Wait(t.Context()), context.Canceled)
		wantIs(t, b.Read(t.Context(), make([]int32, 4)), context.Canceled)
		volley.Fill(q, a, 6)
		spinKernel.Enqueue(q, volley.Over(4), a)
		equal(t, read(a), []int32{3, 3, 3, 3})
	}, "spin")
}

func TestStructsOfArrays(t *testing.T) {
	onEveryDevice(t, func(t *testing.T, q *volley.Queue) {
		m := CSRArrays{
			Starts: volley.ArrayOf([]int32{0, 2, 3}), Columns: volley.ArrayOf([]int32{0, 1, 1}),
			Values: VectorArrays[float32]{Data: volley.ArrayOf([]float32{1, 0, 2, 0, 3}), Step: 2},
		}
		y := volley.NewArray[float32](2)
		spmvKernel.Enqueue(q, volley.Over(2), m, volley.ArrayOf([]float32{10, 100}), y)
		equal(t, read(y), []float32{210, 300})

		pixels := volley.ArrayOf([]uint8{1, 2, 3, 4, 5, 6})
		picture := &GrayArrays{Pix: pixels, Stride: 3, Rect: image.Rect(5, 5, 7, 7)}
		check(pixels.Update(t.Context(), func([]uint8) error {
			invertKernel.Enqueue(q, volley.Over(2, 2).From(5, 5), picture)
			*picture = GrayArrays{}
			return nil
		}))
		wantFault(t, invertKernel.Enqueue(q, volley.Over(1), nil).Wait(t.Context()), "invert")
		equal(t, read(pixels), []uint8{254, 253, 3, 251, 250, 6})
	})
}

func TestVariablesAreTakenAtTheCall(t *testing.T) {
	needVectorCode(t)
	onEveryDevice(t, func(t *testing.T, q *volley.Queue) {
		const rounds, n = 20, 20_000
		text, extra := string(slices.Repeat([]byte("ab"), n/2)), new([2]int32)
		dst, want := volley.NewArray[int32](rounds*n), make([]int32, rounds*n)
		for i := range int32(rounds) {
			bias, weights['a'], extra[1] = i, 100*(i/2), 10_000*i
			weighKernel.Enqueue(q, volley.Over(n), text, extra, dst.Slice(int(i)*n, rounds*n))
			weighKernel.Call(n, text, extra, want[i*n:])
		}
		equal(t, read(dst), want)

		clear(tally)
		countKernel.Enqueue(q, volley.Over(5), volley.ArrayOf([]int32{0, 1, 1, 3, 7}))
		equal(t, tally, []int32{1, 2, 0, 2})

		levels[0] = 0
		equal(t, read(raiseKernel.Enqueue(q, volley.Over(1)).Array()), []int32{7})
	})
}

func TestManyGoroutinesShareQueuesAndArrays(t *testing.T) {
	onEveryDevice(t, func(t *testing.T, q *volley.Queue) {
		const goroutines, rounds, n = 8, 10, 3000
		ones, shared := volley.ArrayOf(slices.Repeat([]int32{1}, n)), volley.NewArray[int32](n)
		var running sync.WaitGroup
		for g := range int32(goroutines) {
			running.Go(func() {
				own, y := volley.NewQueue(q.Device()), make([]int32, n)
				for i := range int32(rounds) {
					axpyKernel.Enqueue([]*volley.Queue{q, own}[i%2], volley.Over(n), 1, ones, shared)
					runtime.Gosched()
					check(scatterKernel.Run(t.Context(), volley.Over(1).On(q.Device()), g, []int32{i}, y))
					if y[i] != i^g {
						t.Errorf("goroutine %d got %d in round %d", g, y[i], i)
					}
					if i == g {
						runtime.GC()
					}
				}
			})
		}
		running.Wait()
		equal(t, read(shared), slices.Repeat([]int32{goroutines * rounds}, n))
	})
}

func TestALongBacklogTakesLinearTime(t *testing.T) {
	const n = 100_000 // at which comparing each command with every other would take minutes
	q, x, y := volley.NewQueue(cpu.Best()), volley.ArrayOf(numbers(n)), volley.NewArray[int32](n)
	check(x.Update(t.Context(), func([]int32) error {
		for i := range n {
			axpyKernel.Enqueue(q, volley.Over(1).From(i), 1, x, y)
		}
		return nil
	}))
	equal(t, read(y), numbers(n))
}

func TestALongBacklogFailsAndHealsInLinearTime(t *testing.T) {
	const n = 60_000 // at which comparing each failure with every other would take minutes
	for _, step := range []int{1, 2} {
		q, x, y := volley.NewQueue(cpu.Best()), volley.ArrayOf(numbers(n)), volley.NewArray[int32](n)
		check(x.Update(t.Context(), func([]int32) error {
			for i := 0; i < n; i += step {
				axpyKernel.Enqueue(q, volley.Over(1).From(i), 1, x, y)
			}
			q.Cancel()
			return nil
		}))
		wantIs(t, q.Wait(t.Context()), context.Canceled)
		volley.Fill(q, y.Slice(10, 20), 7)
		equal(t, read(y.Slice(10, 20)), slices.Repeat([]int32{7}, 10))
		for _, i := range []int{0, 8, 20, n - 2} {
			wantIs(t, y.Slice(i, i+1).Read(t.Context(), make([]int32, 1)), context.Canceled)
		}
		if err := y.Slice(21, 22).Read(t.Context(), make([]int32, 1)); (err != nil) != (step == 1) {
			t.Errorf("with a step of %d, reading an odd element gave %v", step, err)
		}
	}
}

func TestNeighbouringFailuresKeepTheirCauses(t *testing.T) {
	q, a := volley.NewQueue(cpu.Best()), volley.NewArray[int32](8)
	divideKernel.Enqueue(q, volley.Over(8), 0, a, a)
	strideKernel.Enqueue(q, volley.Over(2), 1, nil, a.Slice(3, 5))
	for i, kernel := range []string{2: "divide", "stride", "stride", "divide"} {
		if kernel != "" {
			wantFault(t, a.Slice(i, i+1).Read(t.Context(), make([]int32, 1)), kernel)
		}
	}
}
