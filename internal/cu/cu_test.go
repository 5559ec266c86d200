package cu

import (
	"bytes"
	"context"
	"debug/elf"
	"errors"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/volley-hpc/volley/driver"
	"github.com/volley-hpc/volley/internal/devtest"
)

func newRig(t *testing.T) *devtest.Rig { return devtest.NewRig(t, devtest.Must(API.Find(""))) }

func TestStandIn(t *testing.T) {
	devtest.InChild(t, func(t *testing.T) { devtest.Suite(t, devtest.Must(API.Find(""))) }, devtest.CUDAStandIn)
}

func TestWhyThereIsNoDevice(t *testing.T) {
	for name, test := range map[string]struct{ setting, want string }{
		"NoDriver":     {"VOLLEY_CUDA_LIBRARY=/nonexistent/libcuda.so", "no CUDA device: NVIDIA's driver is not installed"},
		"OldDriver":    {"VOLLEY_CUDA_LIBRARY=libm.so.6", "older than CUDA 11.4"},
		"NoGPU":        {"STANDIN_DEVICES=0", "CUDA_ERROR_NO_DEVICE"},
		"Prohibited":   {"STANDIN_MODE=2", "cuda:0 (Stand-in GPU) is unusable: its compute mode is prohibited"},
		"OldGPU":       {"STANDIN_CAPABILITY=52", "sm_60 is needed"},
		"NewCompiler":  {"STANDIN_CAPABILITY=70", "NVRTC 13.0 cannot compile for sm_70"},
		"NoCompiler":   {"VOLLEY_NVRTC_LIBRARY=/nonexistent/libnvrtc.so", "NVRTC, the CUDA compiler, does not load"},
		"NotACompiler": {"VOLLEY_NVRTC_LIBRARY=libm.so.6", "NVRTC 11.2 or later is needed"},
	} {
		t.Run(name, func(t *testing.T) {
			devtest.InChild(t, func(t *testing.T) {
				_, err := API.Find("")
				devtest.WantError(t, err, test.want)
			}, devtest.CUDAStandIn, devtest.Env(test.setting))
		})
	}
}

func TestAFullDeviceRecovers(t *testing.T) {
	devtest.InChild(t, func(t *testing.T) {
		r := newRig(t)
		first := devtest.Must(r.Alloc(6000))
		_, err := r.Alloc(6000)
		if full, ok := errors.AsType[*driver.OutOfMemoryError](err); !ok || full.Size != 6000 {
			t.Errorf("got %v", err)
		}
		r.Works(t)
		first.Free()
		devtest.Must(r.Alloc(6000))
	}, devtest.CUDAStandIn, devtest.Env("STANDIN_MEMORY=10000"))
}

func TestCopiesOverlapAKernelInBoundedPinnedMemory(t *testing.T) {
	devtest.InChild(t, func(t *testing.T) {
		r := newRig(t)
		flag, out := devtest.Must(r.NewFlag()), devtest.Must(r.Alloc(4))
		r.Start("spin", 1, driver.Arg{Memory: out}, driver.Arg{Memory: flag})
		behind := make([]int32, 100)
		for i := range behind { // none of these may wait for the kernel
			devtest.Check(r.Stream.Download(devtest.Bytes(behind[i:i+1]), out, 0))
		}
		copier, want := r.Fork(), devtest.Count(0, 20*largestBlock/4)
		devtest.Equal(t, copier.Ints(copier.Put(devtest.Bytes(want))), want)
		if slabs := len(r.Session.(*session).pinned.slabs); slabs > stagesInFlight+1 {
			t.Errorf("%d slabs are pinned", slabs)
		}
		devtest.Check(flag.Set(true))
		devtest.Check(r.Stream.Wait())
		devtest.Equal(t, []int32{behind[0], behind[99]}, []int32{7, 7})
	}, devtest.CUDAStandIn)
}

func TestTwoDevicesOnOneGoroutine(t *testing.T) {
	devtest.InChild(t, func(t *testing.T) {
		first, second := devtest.NewRig(t, devtest.Must(API.Find("0"))), devtest.NewRig(t, devtest.Must(API.Find("1")))
		for _, r := range []*devtest.Rig{first, second, first} {
			r.Works(t)
		}
		if _, err := get[uintptr](libcuda.memAlloc, 1); err == nil {
			t.Error("a context was left on the thread")
		}
	}, devtest.CUDAStandIn, devtest.Env("STANDIN_DEVICES=2"))
}

// The stand-in, as the driver, refuses a second process's context.
func TestProcessesTakeTurnsOnAnExclusiveDevice(t *testing.T) {
	devtest.InChild(t, func(t *testing.T) {
		if os.Getenv("SECOND") != "" {
			newRig(t).Works(t)
			return
		}
		r := newRig(t)
		brief, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
		defer cancel()
		_, err := devtest.Must(API.Find("")).Open(brief)
		devtest.WantError(t, err, "cuda:0: waiting for another process")
		done := make(chan error, 1)
		go func() { done <- devtest.Command(t, "SECOND=1").Run() }()
		select {
		case err := <-done:
			t.Fatalf("the second process did not wait: %v", err)
		case <-time.After(200 * time.Millisecond):
		}
		devtest.Check(r.Close())
		devtest.Check(<-done)
	}, devtest.CUDAStandIn, devtest.Env("STANDIN_MODE=3"))
}

func TestNVRTC(t *testing.T) {
	devtest.InChild(t, func(t *testing.T) {
		cubin := devtest.Must(elf.NewFile(bytes.NewReader(devtest.Must(Compile(devtest.Source, 90)))))
		if cubin.Machine != elf.EM_CUDA || cubin.Section(".text.add") == nil {
			t.Errorf("the binary is for %v, or lacks a kernel", cubin.Machine)
		}
		n := devtest.Must(anyNVRTC())
		future := devtest.Must(n.targetFor(990))
		product := driver.Source{Text: devtest.Dialects + "KERNEL k(float *x) { x[0] = x[1] * x[2] + x[3] / x[4]; }"}
		ptx := string(devtest.Must(n.compile(product, future, "")))
		if !strings.Contains(ptx, "mul.rn.f32") || !strings.Contains(ptx, "div.rn.f32") || strings.Contains(ptx, "fma") {
			t.Errorf("the arithmetic is not as written:\n%s", ptx)
		}
		_, err := Compile(driver.Source{Text: "#line 41 \"saxpy.go\"\nint x = undeclared;"}, 90)
		devtest.WantError(t, err, "saxpy.go(41)", "undeclared")
		_, err = Compile(devtest.Source, 11)
		devtest.WantError(t, err, "does not know sm_11")
		devtest.SignalsReachGo(t)
	}, devtest.NVRTC)
}
