package conformance

import (
	"errors"
	"fmt"
	"math"
	"path"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/volley-hpc/volley"
)

// A goPanic is what Go says when a kernel's function is called directly.
type goPanic struct {
	message, file string
	line          int
}

func goPanicOf(f func()) (p goPanic) {
	defer func() {
		p.message = fmt.Sprint(recover())
		for skip := 1; ; skip++ {
			pc, file, line, ok := runtime.Caller(skip)
			if !ok || !strings.HasPrefix(runtime.FuncForPC(pc).Name(), "runtime.") {
				p.file, p.line = path.Base(file), line
				return
			}
		}
	}()
	f()
	return p
}

func panicOf(f func()) (err error) {
	defer func() { err, _ = recover().(error) }()
	f()
	return nil
}

func checkFault(t testing.TB, err error, kernel string, item volley.Index, want goPanic) {
	t.Helper()
	var fault *volley.Fault
	if !errors.As(err, &fault) {
		t.Fatalf("got %v, want the fault %+v", err, want)
	}
	if !strings.HasPrefix(fault.Kernel, kernel) || fault.Item != item || path.Base(fault.File) != want.file || fault.Line != want.line ||
		!strings.Contains(err.Error(), want.message) {
		t.Errorf("got %q, want %+v in item %v of %s", err, want, item, kernel)
	}
}

func TestFaultsSayWhatGoSays(t *testing.T) {
	const width, height, depth = 131, 7, 2
	const n = width * height * depth
	outside := []int{-1, n, math.MinInt, math.MaxInt, math.MaxInt/2 + 2, math.MaxInt>>31 + 2}
	if math.MaxInt == math.MaxInt32 {
		outside = outside[:5]
	}
	onEveryDevice(t, func(t target) {
		r, table, out := t.over(width, height, depth), make([]int32, n), make([]int32, n)
		for op, bad := range map[operation][]int{
			load: outside, loadUnsigned: outside, loadInHelper: outside, store: outside,
			quotient: {0}, remainder: {0}, shift: {-1, math.MinInt},
		} {
			for i, operand := range bad {
				for _, item := range []volley.Index{{}, {X: 70 + i, Y: 3}, {X: width - 1, Y: height - 1, Z: 1}} {
					it := r.Item(item.X, item.Y, item.Z)
					operands := tabulate(n, func(i int) int { return max(i, 1) })
					if op == store {
						operands[0] = 0
					}
					t.must(riskKernel.Run(t.Context(), r, op, operands, table, out))
					operands[cell(it)] = operand
					want := goPanicOf(func() { risk(it, op, operands, table, out) })
					checkFault(t, riskKernel.Run(t.Context(), r, op, operands, table, out), "risk", item, want)
				}
			}
		}
	})
}

func TestOneItemPastEitherEndFaults(t *testing.T) {
	onEveryDevice(t, func(t target) {
		for _, n := range []int{0, 1, 63, 64, 257, scaled(1<<20, 1<<12)} {
			// Spare capacity does not count.
			padded := slices.Repeat([]uint8{sentinel}, n+128)
			bytes := padded[64:][:n]
			for origin, bad := range map[int]int{-1: -1, 0: n} {
				r := t.over(n + 1).From(origin)
				want := goPanicOf(func() { addBytes(r.Item(bad), 1, bytes) })
				checkFault(t, addBytesKernel.Run(t.Context(), r, 1, bytes), "addBytes", volley.Index{X: bad}, want)
			}
			checkSame(t, slices.Concat(padded[:64], padded[64+n:]), slices.Repeat([]uint8{sentinel}, 128), "around %d bytes", n)
		}
	})
}

func TestFaultEndsAReductionOrAnAccumulation(t *testing.T) {
	n := scaled(200_000, 2000)
	values, bytes, bins := make([]float32, n), make([]uint8, n), make([]uint32, 200)
	bytes[n/2] = 200
	onEveryDevice(t, func(t target) {
		r := t.over(n + 1)
		_, err := sumFloat32Kernel.Run(t.Context(), r, values)
		checkFault(t, err, "sum", volley.Index{X: n}, goPanicOf(func() { sum(r.Item(n), values) }))
		err = histogramKernel.Run(t.Context(), t.over(n), bytes, bins)
		checkFault(t, err, "histogram", volley.Index{X: n / 2}, goPanicOf(func() { histogram(r.Item(n/2), bytes, bins) }))
	})
}

func TestPanicIsAFaultAndEndsAHugeLaunch(t *testing.T) {
	onEveryDevice(t, func(t target) {
		r := t.over(volley.MaxIndex)
		want := goPanicOf(func() { refuse(r.Item(5), 5) })
		checkFault(t, refuseKernel.Run(t.Context(), r, 5), "refuse", volley.Index{X: 5}, want)
	})
}

func TestCallPanicsWithTheFault(t *testing.T) {
	bytes := make([]uint8, 100)
	want := goPanicOf(func() { addBytes(volley.Over(101).Item(100), 1, bytes) })
	checkFault(t, panicOf(func() { addBytesKernel.Call(101, 1, bytes) }), "addBytes", volley.Index{X: 100}, want)
}
