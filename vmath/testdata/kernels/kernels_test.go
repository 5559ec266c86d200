package kernels

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/volley-hpc/volley"
	"github.com/volley-hpc/volley/internal/testdevices"
	"github.com/volley-hpc/volley/vmath"
)

func onEachDevice(t *testing.T, test func(t *testing.T, device volley.Device)) {
	for _, device := range testdevices.All() {
		t.Run(device.Name(), func(t *testing.T) { test(t, device) })
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

type applier[T vmath.Float] func(ctx context.Context, r volley.Range, f Function, x, y, out []T) error

func compare[T vmath.Float](t *testing.T, device volley.Device, run applier[T], plain func(f Function, x, y T) T) {
	for f := range Functions {
		xs, ys := Specials[T]()
		moreXs, moreYs := Samples[T](f, 5001)
		xs, ys = append(xs, moreXs...), append(ys, moreYs...)
		out := make([]T, len(xs))
		must(t, run(t.Context(), volley.Over(len(out)).On(device), f, xs, ys, out))
		for i, got := range out {
			if want := plain(f, xs[i], ys[i]); !Same(got, want) {
				t.Errorf("%v(%T(%v), %v) is %v in a kernel and %v in Go", f, got, xs[i], ys[i], got, want)
				break
			}
		}
	}
}

func TestKernelsGiveTheBitsOfPlainGo(t *testing.T) {
	onEachDevice(t, func(t *testing.T, device volley.Device) {
		compare(t, device, applyFloat32Kernel.Run, Apply)
		compare(t, device, applyFloat64Kernel.Run, Apply)
	})
}

func TestPackageMathMeansVmath(t *testing.T) {
	onEachDevice(t, func(t *testing.T, device volley.Device) {
		if device.Name() == "go" {
			t.Skip("this device calls package math itself")
		}
		compare(t, device, applyMathFloat64Kernel.Run, Apply)
		compare(t, device, applyMathFloat32Kernel.Run, func(f Function, x, y float32) float32 {
			if f == SincosSin || f == SincosCos { // a call with two results cannot be converted
				return float32(Apply(f, float64(x), 0))
			}
			return Apply(f, x, y)
		})
	})
}

func TestTheRestOfPackageMathCompiles(t *testing.T) {
	onEachDevice(t, func(t *testing.T, device volley.Device) {
		xs := []float64{-7.5, -1.25, 1.001, 1.5, 2.5, 3, 7.75, 12, 40.5, 150}
		got, want := make([][4]float64, len(xs)), make([][4]float64, len(xs))
		must(t, rareFunctionsKernel.Run(t.Context(), volley.Over(len(xs)).On(device), xs, got))
		for i, x := range xs {
			rareFunctions(volley.Item{X: i}, xs, want)
			for j := range want[i] {
				if !(math.Abs(got[i][j]/want[i][j]-1) < 1e-13) {
					t.Errorf("at %v: got %v, want %v", x, got[i], want[i])
				}
			}
		}
	})
}

type converter[T vmath.Number] func(ctx context.Context, r volley.Range, mode vmath.Rounding, in []T, out []converted) error

func compareConversions[T vmath.Number](t *testing.T, device volley.Device, run converter[T]) {
	values, _ := Samples[float64](Exp, 1000)
	specials, _ := Specials[float64]()
	var in []T
	for i, v := range append(values, specials...) {
		in = append(in, vmath.Convert[T](v, vmath.ToZero), T(int64(i)*0x1E3779B97F4A7C15>>(i%64)))
	}
	got, want := make([]converted, len(in)), make([]converted, len(in))
	for mode := range vmath.ToPositiveInf + 1 {
		must(t, run(t.Context(), volley.Over(len(in)).On(device), mode, in, got))
		for i, x := range in {
			if convert(volley.Item{X: i}, mode, in, want); fmt.Sprint(got[i]) != fmt.Sprint(want[i]) {
				t.Fatalf("%T(%v) in mode %d: got %+v, want %+v", x, x, mode, got[i], want[i])
			}
		}
	}
}

func TestConversionsGiveTheBitsOfPlainGo(t *testing.T) {
	onEachDevice(t, func(t *testing.T, device volley.Device) {
		compareConversions(t, device, convertFloat32Kernel.Run)
		compareConversions(t, device, convertFloat64Kernel.Run)
		compareConversions(t, device, convertInt64Kernel.Run)
		compareConversions(t, device, convertUint32Kernel.Run)
	})
}

func TestAFaultNamesTheLineOfTheCall(t *testing.T) {
	source, err := os.ReadFile("kernels.go")
	must(t, err)
	before, _, _ := strings.Cut(string(source), "vmath.Convert")
	onEachDevice(t, func(t *testing.T, device volley.Device) {
		err := convertFloat32Kernel.Run(t.Context(), volley.Over(1).On(device), 99, []float32{1}, make([]converted, 1))
		fault, ok := errors.AsType[*volley.Fault](err)
		if !ok || !strings.Contains(fault.Error(), "unknown rounding mode") {
			t.Fatalf("got %v, want a fault about the mode", err)
		}
		if device.Name() != "go" && (filepath.Base(fault.File) != "kernels.go" || fault.Line != strings.Count(before, "\n")+1) {
			t.Errorf("the fault is at %s:%d, which is not the call", fault.File, fault.Line)
		}
	})
}

func TestRsqrtApproxHas21Bits(t *testing.T) {
	onEachDevice(t, func(t *testing.T, device volley.Device) {
		// The estimate repeats every two binades. The others are the ends of the range.
		for first, count := range map[float32]int{1: 1 << 24, 0x1p-126: 1 << 16, 0x1.ffp127: 1 << 15} {
			worst, err := rsqrtErrorKernel.Run(t.Context(), volley.Over(count).From(int(math.Float32bits(first))).On(device))
			if must(t, err); !(worst <= 0x1p-21) {
				t.Errorf("from %v, the relative error reaches %g", first, worst)
			}
		}
	})
}
