package opencl_test

import (
	"errors"
	"math"
	"strings"
	"testing"

	"github.com/volley-hpc/volley"
	"github.com/volley-hpc/volley/bench/kernels"
	"github.com/volley-hpc/volley/driver"
	"github.com/volley-hpc/volley/internal/devtest"
	"github.com/volley-hpc/volley/internal/ocl"
	"github.com/volley-hpc/volley/opencl"
)

const text = "\ufeff" + `
kernel void saxpy(float a, global const float *x, global float *y) { y[get_global_id(0)] += a * x[get_global_id(0)]; }

kernel void reverse(global float *x, local float *tile) {
	tile[get_local_id(0)] = x[get_global_id(0)];
	barrier(CLK_LOCAL_MEM_FENCE);
	x[get_global_id(0)] = tile[get_local_size(0) - 1 - get_local_id(0)];
}

typedef struct { int scale; float shift; } Line;

kernel __attribute__((reqd_work_group_size(2, 1, 1)))
void ramp(global float *x, Line line, float2 more, constant float *unused) {
	x[get_global_id(0)] = line.scale * get_global_id(0) + line.shift + more.y + EXTRA * get_local_size(0);
}`

type line struct {
	scale int32
	shift float32
}

type fixture struct {
	*testing.T
	device               volley.Device
	q                    *volley.Queue
	program              *opencl.Program
	saxpy, reverse, ramp *opencl.Kernel
}

func newFixture(t *testing.T) *fixture {
	device := devtest.Must(volley.Open("opencl"))
	p := devtest.Must(opencl.Build(t.Context(), device, text, "-DEXTRA=100"))
	return &fixture{t, device, volley.NewQueue(device), p, devtest.Must(p.Kernel("saxpy")), devtest.Must(p.Kernel("reverse")), devtest.Must(p.Kernel("ramp"))}
}

func (f *fixture) want(a *volley.Array[float32], want ...float32) {
	f.Helper()
	got := make([]float32, a.Len())
	devtest.Check(a.Read(f.Context(), got))
	devtest.Equal(f.T, got, want)
}

func floats(values ...float32) *volley.Array[float32] { return volley.ArrayOf(values) }

var two = opencl.Value[float32](2)

func TestHandWrittenKernels(t *testing.T) {
	for name, setup := range map[string]devtest.Setup{"PoCL": devtest.PoCL, "Oclgrind": devtest.Oclgrind, "Intel": devtest.Intel, "FPGAEmulator": devtest.FPGAEmulator} {
		t.Run(name, func(t *testing.T) {
			devtest.InChild(t, func(t *testing.T) {
				f := newFixture(t)
				f.betweenGoKernels()
				f.onSlices()
				f.withStructsAndAnOrigin()
				f.mistakes()
			}, setup)
		})
	}
}

func (f *fixture) betweenGoKernels() {
	x, y := floats(1, 2, 3, 4), volley.NewArray[float32](4)
	kernels.VAddKernel.Enqueue(f.q, volley.Over(4), x, x, y)
	f.saxpy.Enqueue(f.q, volley.Over(4), two, opencl.Buffer(x), opencl.Buffer(y))
	f.reverse.Group(2).Enqueue(f.q, volley.Over(4), opencl.Buffer(y), opencl.Local[float32](2))
	kernels.VAddKernel.Enqueue(f.q, volley.Over(4), x, y, x)
	f.saxpy.Enqueue(f.q, volley.Over(0), two, opencl.Buffer(x), opencl.Buffer(y))
	f.want(y, 8, 4, 16, 12)
	f.want(x, 9, 6, 19, 16)
}

func (f *fixture) onSlices() {
	a := floats(1, 2, 3, 4, 5, 6)
	f.saxpy.Enqueue(f.q, volley.Over(6), opencl.Value[float32](0), opencl.Buffer(a), opencl.Buffer(a))
	f.saxpy.Enqueue(f.q, volley.Over(2), two, opencl.Buffer(a.Slice(1, 3)), opencl.Buffer(a.Slice(3, 5)))
	f.saxpy.Enqueue(f.q, volley.Over(1), two, opencl.Buffer(a.Slice(5, 6)), opencl.Buffer(a.Slice(5, 6)))
	f.want(a, 1, 2, 3, 8, 11, 18)
	err := f.saxpy.Enqueue(volley.NewQueue(f.device), volley.Over(2), two, opencl.Buffer(a.Slice(0, 2)), opencl.Buffer(a.Slice(1, 3))).Wait(f.Context())
	if !errors.Is(err, volley.ErrOverlap) {
		f.Errorf("overlapping slices gave %v", err)
	}
}

func (f *fixture) withStructsAndAnOrigin() {
	a := floats(0, 0, 0, 0)
	f.ramp.Enqueue(f.q, volley.Over(2).From(1), opencl.Buffer(a), opencl.Value(line{10, 0.5}), opencl.Value([2]float32{7, 1}), opencl.Buffer(floats()))
	f.want(a, 0, 211.5, 221.5, 0)
}

func (f *fixture) mistakes() {
	a, closed := floats(1, 2, 3, 4), floats(1, 2, 3, 4)
	devtest.Check(closed.Close())
	x, four := opencl.Buffer(a), volley.Over(4)
	refused := func(want string, k *opencl.Kernel, r volley.Range, args ...opencl.Arg) {
		f.Helper()
		devtest.WantError(f.T, k.Enqueue(volley.NewQueue(f.device), r, args...).Wait(f.Context()), want)
	}
	refused("takes 3 arguments, not 2", f.saxpy, four, x, x)
	refused("argument 2, float* x: it needs opencl.Buffer", f.saxpy, four, two, opencl.Value(int64(8)), x)
	refused("it needs opencl.Value", f.saxpy, four, opencl.Arg{}, x, x)
	refused("cannot take Go's float64", f.saxpy, four, opencl.Value(2.0), x, x)
	refused("cannot take Go's int32", f.saxpy, four, two, opencl.Buffer(volley.NewArray[int32](4)), x)
	refused("string is not made of numbers", f.saxpy, four, opencl.Value("2"), x, x)
	refused("closed", f.saxpy, four, two, x, opencl.Buffer(closed))
	refused("nil", f.saxpy, four, two, x, opencl.Buffer[float32](nil))
	refused("negative size", f.saxpy, volley.Over(-1), two, x, x)
	refused("negative origins", f.saxpy, four.From(-1), two, x, x)
	refused("not a multiple", f.saxpy.Group(3), four, two, x, x)
	refused("positive sizes", f.saxpy.Group(), four, two, x, x)
	refused("requires work-groups of [2 1 1]", f.ramp.Group(4), four)
	refused("at least one byte", f.reverse, four, x, opencl.Local[float32](-1))
	refused("local memory", f.reverse, four, x, opencl.Local[float32](math.MaxInt))
	f.want(a, 1, 2, 3, 4)

	cpu := devtest.Must(volley.Open("cpu"))
	if f.saxpy.Enqueue(volley.NewQueue(cpu), four, two, x, opencl.Buffer(floats(1, 2, 3, 4))).Wait(f.Context()) == nil {
		f.Error("OpenCL C was accepted on the CPU")
	}
	_, err := opencl.Build(f.Context(), cpu, text)
	devtest.WantError(f.T, err, "not one OpenCL device")
	_, err = opencl.Build(f.Context(), f.device, "k\x00e\x00")
	devtest.WantError(f.T, err, "UTF-16")
	_, err = f.program.Kernel("sapxy")
	devtest.WantError(f.T, err, "ramp, reverse, saxpy")
	_, err = opencl.Build(f.Context(), f.device, text)
	if _, ok := errors.AsType[*driver.BuildError](err); !ok {
		f.Errorf("got %v, want a BuildError", err)
	}
	devtest.WantError(f.T, err, "EXTRA")
}

func TestAProgramOutlivesItsTurn(t *testing.T) {
	devtest.InChild(t, func(t *testing.T) {
		f := newFixture(t)
		for range 2 {
			a := floats(1, 2)
			f.saxpy.Enqueue(f.q, volley.Over(2), two, opencl.Buffer(a), opencl.Buffer(a))
			f.want(a, 3, 6)
			devtest.Check(a.Close())
			// This is granted only when the device's own session has ended.
			devtest.Check(devtest.Must(devtest.Must(ocl.API.Find("")).Open(t.Context())).Close())
		}
	}, devtest.PoCL, devtest.Env("VOLLEY_EXCLUSIVE=1"))
}

// The example has no Output line, since a machine may have no device.
func TestTheExample(t *testing.T) {
	if devtest.IsChild(t) {
		ExampleBuild()
		return
	}
	if out, err := devtest.Command(t, devtest.PoCL(t)...).CombinedOutput(); err != nil || !strings.Contains(string(out), "[12 24 36]") {
		t.Errorf("%v:\n%s", err, out)
	}
}
