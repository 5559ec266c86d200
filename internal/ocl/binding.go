// Package ocl implements driver.AcceleratorAPI with OpenCL 1.2.
package ocl

import (
	"encoding/binary"
	"fmt"
	"math"
	"sync"
	"unsafe"

	"github.com/volley-hpc/volley/internal/dynlib"
)

// An entry is a function of the API, numbered by its place in an ICD's dispatch table.
type entry int

const (
	getPlatformInfo           entry = 1
	getDeviceIDs              entry = 2
	getDeviceInfo             entry = 3
	createContext             entry = 4
	releaseContext            entry = 7
	createCommandQueue        entry = 9
	releaseCommandQueue       entry = 11
	createBuffer              entry = 14
	releaseMemObject          entry = 18
	createProgramWithSource   entry = 26
	createProgramWithBinary   entry = 27
	releaseProgram            entry = 29
	buildProgram              entry = 30
	getProgramInfo            entry = 32
	getProgramBuildInfo       entry = 33
	createKernel              entry = 34
	releaseKernel             entry = 37
	setKernelArg              entry = 38
	getKernelInfo             entry = 39
	getKernelWorkGroupInfo    entry = 40
	waitForEvents             entry = 41
	getEventInfo              entry = 42
	releaseEvent              entry = 44
	flush                     entry = 46
	finish                    entry = 47
	enqueueReadBuffer         entry = 48
	enqueueWriteBuffer        entry = 49
	enqueueCopyBuffer         entry = 50
	enqueueNDRangeKernel      entry = 59
	createSubDevices          entry = 93
	getKernelArgInfo          entry = 101
	enqueueFillBuffer         entry = 102
	enqueueMigrateMemObjects  entry = 104
	enqueueMarkerWithWaitList entry = 105
	entryCount                      = 106
)

var entryNames = [entryCount]string{
	getPlatformInfo:           "clGetPlatformInfo",
	getDeviceIDs:              "clGetDeviceIDs",
	getDeviceInfo:             "clGetDeviceInfo",
	createContext:             "clCreateContext",
	releaseContext:            "clReleaseContext",
	createCommandQueue:        "clCreateCommandQueue",
	releaseCommandQueue:       "clReleaseCommandQueue",
	createBuffer:              "clCreateBuffer",
	releaseMemObject:          "clReleaseMemObject",
	createProgramWithSource:   "clCreateProgramWithSource",
	createProgramWithBinary:   "clCreateProgramWithBinary",
	releaseProgram:            "clReleaseProgram",
	buildProgram:              "clBuildProgram",
	getProgramInfo:            "clGetProgramInfo",
	getProgramBuildInfo:       "clGetProgramBuildInfo",
	createKernel:              "clCreateKernel",
	releaseKernel:             "clReleaseKernel",
	setKernelArg:              "clSetKernelArg",
	getKernelInfo:             "clGetKernelInfo",
	getKernelWorkGroupInfo:    "clGetKernelWorkGroupInfo",
	waitForEvents:             "clWaitForEvents",
	getEventInfo:              "clGetEventInfo",
	releaseEvent:              "clReleaseEvent",
	flush:                     "clFlush",
	finish:                    "clFinish",
	enqueueReadBuffer:         "clEnqueueReadBuffer",
	enqueueWriteBuffer:        "clEnqueueWriteBuffer",
	enqueueCopyBuffer:         "clEnqueueCopyBuffer",
	enqueueNDRangeKernel:      "clEnqueueNDRangeKernel",
	createSubDevices:          "clCreateSubDevices",
	getKernelArgInfo:          "clGetKernelArgInfo",
	enqueueFillBuffer:         "clEnqueueFillBuffer",
	enqueueMigrateMemObjects:  "clEnqueueMigrateMemObjects",
	enqueueMarkerWithWaitList: "clEnqueueMarkerWithWaitList",
}

// A binding is the functions of one platform.
type binding struct {
	functions [entryCount]dynlib.Func
	// serial is held during every call, for a platform that is not safe for threads.
	serial *sync.Mutex
}

// exported binds the functions that a loader exports.
func exported(loader *dynlib.Library) *binding {
	b := new(binding)
	for e, name := range entryNames {
		if name != "" {
			b.functions[e], _ = loader.Func(name) // call reports those that are missing
		}
	}
	return b
}

// dispatched binds the table that the first word of an ICD's platform points to.
func dispatched(platform uintptr) *binding {
	table := *(*unsafe.Pointer)(dynlib.Pointer(platform))
	b := new(binding)
	// The table of a driver older than OpenCL 1.2 ends sooner.
	bind := func(count int) { copy(b.functions[:], unsafe.Slice((*dynlib.Func)(table), count)) }
	bind(int(createContext))
	if !olderThan12(b.text(getPlatformInfo, platform, platformVersion)) {
		bind(entryCount)
	}
	return b
}

// invoke calls a function and returns what it does.
//
//go:uintptrescapes
func (b *binding) invoke(e entry, args ...uintptr) uintptr {
	if b.serial != nil {
		b.serial.Lock()
		defer b.serial.Unlock()
	}
	return b.functions[e].Call(args...)
}

// call calls a function that returns a status.
//
//go:uintptrescapes
func (b *binding) call(e entry, args ...uintptr) error {
	if b.functions[e] == 0 {
		return fmt.Errorf("the OpenCL library lacks %s", entryNames[e])
	}
	return check(entryNames[e], status(b.invoke(e, args...)))
}

// create calls a function that returns an object, and takes last the place for a status.
//
//go:uintptrescapes
func (b *binding) create(e entry, args ...uintptr) (uintptr, error) {
	if b.functions[e] == 0 {
		return 0, fmt.Errorf("the OpenCL library lacks %s", entryNames[e])
	}
	result := new(status)
	object := b.invokeWith(e, args, uintptr(unsafe.Pointer(result)))
	return object, check(entryNames[e], *result)
}

//go:uintptrescapes
func (b *binding) invokeWith(e entry, args []uintptr, last uintptr) uintptr {
	return b.invoke(e, append(args, last)...)
}

// release gives up an object, which fails only if it is not one.
func (b *binding) release(e entry, object uintptr) { _ = b.call(e, object) }

// query calls one of the clGet...Info functions, whose own arguments come first.
func (b *binding) query(e entry, value []byte, subject ...uintptr) (size int, err error) {
	err = b.queryInto(e, subject, len(value), uintptr(unsafe.Pointer(unsafe.SliceData(value))), uintptr(unsafe.Pointer(&size)))
	return size, err
}

//go:uintptrescapes
func (b *binding) queryInto(e entry, subject []uintptr, room int, value, size uintptr) error {
	return b.call(e, append(subject, uintptr(room), value, size)...)
}

// bytes returns a property of any size, or nil if the object lacks it.
func (b *binding) bytes(e entry, subject ...uintptr) []byte {
	size, err := b.query(e, nil, subject...)
	if err != nil || size == 0 {
		return nil
	}
	value := make([]byte, size)
	if _, err := b.query(e, value, subject...); err != nil {
		return nil
	}
	return value
}

func (b *binding) text(e entry, subject ...uintptr) string {
	return dynlib.Text(b.bytes(e, subject...))
}

// shape returns the first three of a list of sizes.
func (b *binding) shape(e entry, subject ...uintptr) (shape [3]int) {
	sizes := b.bytes(e, subject...)
	for axis := range min(3, len(sizes)/8) {
		shape[axis] = int(min(binary.NativeEndian.Uint64(sizes[8*axis:]), math.MaxInt32))
	}
	return shape
}

// number returns a property of type T, or 0 if the object lacks it.
func number[T int32 | uint32 | uint64](b *binding, e entry, subject ...uintptr) T {
	var value T
	if _, err := b.query(e, unsafe.Slice((*byte)(unsafe.Pointer(&value)), unsafe.Sizeof(value)), subject...); err != nil {
		return 0
	}
	return value
}
