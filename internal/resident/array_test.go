package resident

import (
	"context"
	"errors"
	"math"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/volley-hpc/volley"
	"github.com/volley-hpc/volley/internal/enginetest"
)

func TestAnArrayIsACopyAndItsSlicesShareIt(t *testing.T) {
	source := []int32{1, 2, 3, 4}
	a := volley.ArrayOf(source)
	source[0] = 9
	check(a.Slice(1, 4).Slice(1, 3).Write(t.Context(), []int32{7, 8}))
	equal(t, read(a), []int32{1, 2, 7, 8})
	equal(t, read(volley.NewArray[Pair](2)), []Pair{{}, {}})
	equal(t, read(volley.NewArray[struct{}](2)), []struct{}{{}, {}})
}

func TestTheHostUsesAnArraysOwnMemory(t *testing.T) {
	onEveryDevice(t, func(t *testing.T, q *volley.Queue) {
		a := volley.ArrayOf([]int32{1, 2, 3})
		axpyKernel.Enqueue(q, volley.Over(3), 1, a, a)
		var first *int32
		mine := errors.New("mine")
		wantIs(t, a.Update(t.Context(), func(elements []int32) error {
			first, elements[1] = &elements[0], 50
			return mine
		}), mine)
		axpyKernel.Enqueue(q, volley.Over(3), 1, a, a)
		check(a.View(t.Context(), func(elements []int32) error {
			equal(t, elements, []int32{4, 100, 12})
			if &elements[0] != first {
				t.Error("the elements were copied")
			}
			return nil
		}))
	})
}

func TestBadArraysFailWhenUsed(t *testing.T) {
	q, good := volley.NewQueue(nil), volley.ArrayOf([]int32{1, 2, 3})
	for reason, bad := range map[string]*volley.Array[int32]{
		"cannot have -1 elements": volley.NewArray[int32](-1),
		"too large":               volley.NewArray[int32](math.MaxInt),
		"[2:4] are out of range":  good.Slice(2, 4),
		"[2:1] are out of range":  good.Slice(2, 1).Slice(0, 0),
	} {
		wantError(t, bad.Read(t.Context(), make([]int32, 1)), reason)
		wantError(t, volley.Fill(q, bad, 1).Wait(t.Context()), reason)
		wantError(t, volley.Copy(q, good, bad).Wait(t.Context()), reason)
		wantError(t, axpyKernel.Enqueue(q, volley.Over(3), 1, bad, good).Wait(t.Context()), reason)
		wantError(t, rowSumsKernel.Enqueue(q, volley.Over(3), good, bad).Wait(t.Context()), reason)
	}
	wantError(t, volley.ArrayOf([]string{"a"}).Read(t.Context(), nil), "cannot hold string")
	wantError(t, good.Read(t.Context(), make([]int32, 2)), "the slice has 2 elements, but the array has 3")
	wantError(t, good.Write(t.Context(), make([]int32, 4)), "the slice has 4 elements")
	wantError(t, volley.Copy(q, good.Slice(0, 2), good).Wait(t.Context()), "dst has 2 elements, but src has 3")
	wantError(t, axpyKernel.Enqueue(q, volley.Over(-1), 1, good, good).Wait(t.Context()), "negative size")
	wantError(t, axpyKernel.Enqueue(nil, volley.Over(1), 1, good, good).Wait(t.Context()), "NewQueue")
	wantError(t, rowSumsKernel.Enqueue(q, volley.Over(1, 3), good, volley.NewArray[int32](2)).Wait(t.Context()), "dst has 2 elements")
	_, err := mirrorKernel.Enqueue(q, volley.Over(3), good, good).Wait(t.Context())
	wantError(t, err, "not a multiple of the work-group")
	equal(t, read(good), []int32{1, 2, 3})
}

func TestAClosedArrayIsAnErrorAndLosesNoOther(t *testing.T) {
	onEveryDevice(t, func(t *testing.T, q *volley.Queue) {
		const n = 50_000
		x, y := volley.ArrayOf(numbers(n)), volley.NewArray[int32](n)
		part := x.Slice(0, 5)
		check(y.Slice(0, 5).Close())
		axpyKernel.Enqueue(q, volley.Over(n), 1, x, y)
		check(errors.Join(x.Close(), x.Close()))
		wantIs(t, axpyKernel.Enqueue(q, volley.Over(n), 1, x, y).Wait(t.Context()), volley.ErrClosed)
		wantIs(t, volley.Copy(q, y, x).Wait(t.Context()), volley.ErrClosed)
		wantIs(t, part.Read(t.Context(), make([]int32, 5)), volley.ErrClosed)
		wantIs(t, q.Wait(t.Context()), volley.ErrClosed)
		equal(t, read(y), numbers(n))
	})
}

// eventually waits for something that is sure to happen, with collections meanwhile.
func eventually(t *testing.T, what string, happened func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !happened(); time.Sleep(time.Millisecond) {
		if runtime.GC(); time.Now().After(deadline) {
			t.Fatal("never happened: ", what)
		}
	}
}

func TestDeviceMemoryIsGivenBack(t *testing.T) {
	e := enginetest.New("e", plenty)
	q, closed := volley.NewQueue(e), volley.NewArray[int32](1000)
	check(volley.Fill(q, closed, 1).Wait(t.Context()))
	if check(closed.Close()); e.Held.Load() != 0 {
		t.Errorf("%d bytes are held after Close", e.Held.Load())
	}
	check(volley.Fill(q, volley.NewArray[int32](1000), 1).Wait(t.Context()))
	check(axpyKernel.Run(t.Context(), volley.Over(100).On(e), 1, numbers(100), numbers(100)))
	eventually(t, "the freeing of a dropped array and of a Run's buffers", func() bool { return e.Held.Load() == 0 })
}

func TestAHugeArrayTakesMemoryOnlyWhereItIsUsed(t *testing.T) {
	if runtime.GOOS != "linux" || math.MaxInt == math.MaxInt32 {
		t.Skip("it needs a terabyte of address space")
	}
	onEveryDevice(t, func(t *testing.T, q *volley.Queue) {
		length := 1 << 19
		length *= length
		huge := volley.NewArray[int32](length)
		far := huge.Slice(length-2000, length-1000)
		axpyKernel.Enqueue(q, volley.Over(1000), 1, volley.ArrayOf(numbers(1000)), far)
		equal(t, read(far), numbers(1000))
		equal(t, read(huge.Slice(5, 8)), []int32{0, 0, 0})
		check(huge.Close())
	})
}

func TestACancelledTransferLeavesBothSidesAlone(t *testing.T) {
	q, a := volley.NewQueue(nil), volley.ArrayOf([]int32{1, 2})
	ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
	defer cancel()
	dst := []int32{-1, -1}
	check(a.Update(t.Context(), func([]int32) error {
		wantIs(t, a.Write(ctx, []int32{5, 6}), context.DeadlineExceeded)
		wantIs(t, a.Read(ctx, dst), context.DeadlineExceeded)
		axpyKernel.Enqueue(q, volley.Over(2), 1, a, a)
		return nil
	}))
	equal(t, read(a), []int32{2, 4})
	if slices.Max(dst) != -1 {
		t.Errorf("a cancelled Read stored %v", dst)
	}
}

func TestALaunchMayTakeAnArrayAndTouchNoElement(t *testing.T) {
	onEveryDevice(t, func(t *testing.T, q *volley.Queue) {
		const n, length = 1000, 1 << 26
		x, dst := volley.NewArray[int32](length), volley.NewArray[int32](n)
		check(dst.Update(t.Context(), func([]int32) error {
			measureKernel.Enqueue(q, volley.Over(n), x, dst)
			return x.Close()
		}))
		equal(t, read(dst), slices.Repeat([]int32{length}, n))
	})
}
