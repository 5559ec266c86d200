package devtest

import (
	"encoding/binary"
	"slices"
	"testing"
	"unsafe"

	"github.com/volley-hpc/volley/driver"
)

// Dialects lets one test kernel be both OpenCL C and CUDA.
const Dialects = `
#ifdef __OPENCL_VERSION__
#pragma OPENCL FP_CONTRACT OFF
#define KERNEL __kernel void
#define GLOBAL __global
#define SHARED __local
#define BARRIER barrier(CLK_LOCAL_MEM_FENCE)
#define ID(axis, name) ((int)get_global_id(axis))
#define LOCAL_X ((int)get_local_id(0))
#else
#define KERNEL extern "C" __global__ void
#define GLOBAL
#define SHARED __shared__
#define BARRIER __syncthreads()
#define ID(axis, name) ((int)(blockIdx.name * blockDim.name + threadIdx.name))
#define LOCAL_X ((int)threadIdx.x)
#endif
`

// Source has the suite's kernels.
var Source = driver.Source{Name: "example.com/suite.kernels", Text: Dialects + `
KERNEL add(GLOBAL int *x, int a) { x[ID(0, x)] += a; }

KERNEL place(GLOBAL int *out) {
	out[(ID(2, z) * 6 + ID(1, y)) * 8 + ID(0, x)] = ID(0, x) + 100 * ID(1, y) + 10000 * ID(2, z);
}

KERNEL reverse(GLOBAL int *x) {
	SHARED int tile[16];
	tile[LOCAL_X] = x[ID(0, x)];
	BARRIER;
	x[ID(0, x)] = tile[15 - LOCAL_X];
}

KERNEL arithmetic(GLOBAL float *out, GLOBAL const float *in) {
	int i = ID(0, x);
	out[2 * i] = in[i] * in[i] + -1.0f;
	out[2 * i + 1] = 3.0f / in[i];
}

KERNEL spin(GLOBAL int *out, GLOBAL volatile unsigned *flag) {
	while (*flag == 0) {}
	out[0] = 7;
}
`}

// A Rig is a session with a stream and the suite's program. Its methods panic on errors.
type Rig struct {
	driver.Session
	Info    *driver.AcceleratorInfo
	Stream  driver.Stream
	Program driver.Program
}

// NewRig opens a session, which is closed when t ends.
func NewRig(t *testing.T, a driver.Accelerator) *Rig {
	session := Must(a.Open(t.Context()))
	t.Cleanup(func() {
		if err := session.Close(); err != nil {
			t.Error(err)
		}
	})
	return &Rig{session, a.Info(), Must(session.NewStream()), Must(session.Build(Source))}
}

// Fork returns the rig with a new stream, for another goroutine.
func (r *Rig) Fork() *Rig { return &Rig{r.Session, r.Info, Must(r.NewStream()), r.Program} }

// Bytes returns a slice's memory.
func Bytes[T int32 | float32](s []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(s))), 4*len(s))
}

// Int is an argument of type int.
func Int(n int) driver.Arg {
	return driver.Arg{Value: binary.NativeEndian.AppendUint32(nil, uint32(n))}
}

// Put copies bytes to new memory, without waiting.
func (r *Rig) Put(data []byte) driver.Memory {
	m := Must(r.Alloc(len(data)))
	Check(r.Stream.Upload(m, 0, data))
	return m
}

// Ints waits, and returns the memory's contents.
func (r *Rig) Ints(m driver.Memory) []int32 {
	values := make([]int32, m.Size()/4)
	Check(r.Stream.Download(Bytes(values), m, 0))
	Check(r.Stream.Wait())
	return values
}

// Start launches n items in groups of at most 16.
func (r *Rig) Start(kernel string, n int, args ...driver.Arg) {
	width := min(n, 16)
	Check(r.Stream.Launch(Must(r.Program.Function(kernel)), [3]int{n / width, 1, 1}, [3]int{width, 1, 1}, args))
}

// Count returns n numbers, from first up.
func Count(first, n int) []int32 {
	values := make([]int32, n)
	for i := range values {
		values[i] = int32(first + i)
	}
	return values
}

// Equal fails t unless two slices are.
func Equal[T comparable](t *testing.T, got, want []T) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got[:min(len(got), 48)], want[:min(len(want), 48)])
	}
}

// Works fails t unless a kernel gives the right answer.
func (r *Rig) Works(t *testing.T) {
	t.Helper()
	m := r.Put(Bytes(Count(0, 32)))
	defer m.Free()
	r.Start("add", 32, driver.Arg{Memory: m}, Int(5))
	Equal(t, r.Ints(m), Count(5, 32))
}
