// Package cu implements driver.AcceleratorAPI with CUDA's driver API and NVRTC.
package cu

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"runtime"
	"unsafe"

	"github.com/volley-hpc/volley/internal/dynlib"
)

// A function returns a CUresult.
type function struct {
	name    string
	address dynlib.Func
}

// libcuda holds the driver's functions, once load has succeeded.
var libcuda struct {
	init, driverGetVersion, getErrorName, getErrorString               function
	deviceGetCount, deviceGet, deviceGetName, deviceGetUUID            function
	deviceTotalMem, deviceGetAttribute                                 function
	primaryCtxRetain, primaryCtxRelease, ctxPushCurrent, ctxPopCurrent function
	memAlloc, memFree, memHostAlloc, memFreeHost, memHostDevicePointer function
	memcpyHtoD, memcpyDtoH, memcpyDtoD, memsetD8, memsetD16, memsetD32 function
	streamCreate, streamDestroy, launchKernel                          function
	eventCreate, eventRecord, eventQuery, eventSynchronize             function
	eventDestroy, moduleLoadData, moduleUnload, moduleGetFunction      function
	funcGetAttribute                                                   function
}

func load() error {
	name := "libcuda.so.1"
	if runtime.GOOS == "windows" {
		name = "nvcuda.dll"
	}
	library, err := dynlib.Open(cmp.Or(os.Getenv("VOLLEY_CUDA_LIBRARY"), name))
	switch {
	case errors.Is(err, dynlib.ErrUnsupported):
		return err
	case err != nil:
		return fmt.Errorf("NVIDIA's driver is not installed: %w", err)
	}
	// A name without its suffix is an older function, with 32-bit sizes or another meaning.
	for name, f := range map[string]*function{
		"cuInit":                       &libcuda.init,
		"cuDriverGetVersion":           &libcuda.driverGetVersion,
		"cuGetErrorName":               &libcuda.getErrorName,
		"cuGetErrorString":             &libcuda.getErrorString,
		"cuDeviceGetCount":             &libcuda.deviceGetCount,
		"cuDeviceGet":                  &libcuda.deviceGet,
		"cuDeviceGetName":              &libcuda.deviceGetName,
		"cuDeviceGetUuid_v2":           &libcuda.deviceGetUUID,
		"cuDeviceTotalMem_v2":          &libcuda.deviceTotalMem,
		"cuDeviceGetAttribute":         &libcuda.deviceGetAttribute,
		"cuDevicePrimaryCtxRetain":     &libcuda.primaryCtxRetain,
		"cuDevicePrimaryCtxRelease_v2": &libcuda.primaryCtxRelease,
		"cuCtxPushCurrent_v2":          &libcuda.ctxPushCurrent,
		"cuCtxPopCurrent_v2":           &libcuda.ctxPopCurrent,
		"cuMemAlloc_v2":                &libcuda.memAlloc,
		"cuMemFree_v2":                 &libcuda.memFree,
		"cuMemHostAlloc":               &libcuda.memHostAlloc,
		"cuMemFreeHost":                &libcuda.memFreeHost,
		"cuMemHostGetDevicePointer_v2": &libcuda.memHostDevicePointer,
		"cuMemcpyHtoDAsync_v2":         &libcuda.memcpyHtoD,
		"cuMemcpyDtoHAsync_v2":         &libcuda.memcpyDtoH,
		"cuMemcpyDtoDAsync_v2":         &libcuda.memcpyDtoD,
		"cuMemsetD8Async":              &libcuda.memsetD8,
		"cuMemsetD16Async":             &libcuda.memsetD16,
		"cuMemsetD32Async":             &libcuda.memsetD32,
		"cuStreamCreate":               &libcuda.streamCreate,
		"cuStreamDestroy_v2":           &libcuda.streamDestroy,
		"cuLaunchKernel":               &libcuda.launchKernel,
		"cuEventCreate":                &libcuda.eventCreate,
		"cuEventRecord":                &libcuda.eventRecord,
		"cuEventQuery":                 &libcuda.eventQuery,
		"cuEventSynchronize":           &libcuda.eventSynchronize,
		"cuEventDestroy_v2":            &libcuda.eventDestroy,
		"cuModuleLoadData":             &libcuda.moduleLoadData,
		"cuModuleUnload":               &libcuda.moduleUnload,
		"cuModuleGetFunction":          &libcuda.moduleGetFunction,
		"cuFuncGetAttribute":           &libcuda.funcGetAttribute,
	} {
		f.name = name
		if f.address, err = library.Func(name); err != nil {
			return fmt.Errorf("NVIDIA's driver is older than CUDA 11.4: %w", err)
		}
	}
	return nil
}

//go:uintptrescapes
func (f function) call(args ...uintptr) error {
	if r := f.result(args...); r != 0 {
		return fmt.Errorf("%s: %w", f.name, r)
	}
	return nil
}

//go:uintptrescapes
func (f function) result(args ...uintptr) result { return result(f.address.Call(args...)) }

// get calls a function whose first parameter receives a T, and whose others point to no Go memory.
func get[T int32 | uintptr](f function, args ...uintptr) (T, error) {
	var value T
	err := f.callAfter(uintptr(unsafe.Pointer(&value)), args)
	return value, err
}

//go:uintptrescapes
func (f function) callAfter(first uintptr, args []uintptr) error {
	return f.call(append([]uintptr{first}, args...)...)
}

// A result is a CUresult.
type result int32

const (
	outOfMemory result = 2
	unavailable result = 46
	notReady    result = 600
)

func (r result) Error() string {
	var name, text uintptr
	if libcuda.getErrorName.result(uintptr(r), uintptr(unsafe.Pointer(&name))) != 0 ||
		libcuda.getErrorString.result(uintptr(r), uintptr(unsafe.Pointer(&text))) != 0 {
		return fmt.Sprintf("CUDA error %d", int32(r))
	}
	return fmt.Sprintf("%s (%s)", dynlib.GoString(text), dynlib.GoString(name))
}
