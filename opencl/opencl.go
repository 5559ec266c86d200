// Package opencl makes OpenCL devices available to Volley. Import it for its effect:
//
//	import _ "github.com/volley-hpc/volley/opencl"
//
// It needs no cgo, and takes any driver of OpenCL 1.2 or later. Without one there is no
// device, and the program still runs. Nothing is loaded until a device is asked for.
//
// The selectors are:
//
//	opencl          the best device
//	opencl:1        by the number that "volley devices" shows
//	opencl:gpu      by kind: gpu, accelerator or cpu
//	opencl:intel    by part of the platform's name, or else the device's or its vendor's
//	opencl:0@1/4    the second of four equal parts of a device
//
// [Build] takes hand-written OpenCL C, which runs on the same arrays and queues as Go kernels.
package opencl

import (
	"io/fs"

	"github.com/volley-hpc/volley/driver"
	"github.com/volley-hpc/volley/internal/accel"
	"github.com/volley-hpc/volley/internal/devbinary"
	"github.com/volley-hpc/volley/internal/ocl"
)

func init() { driver.Register(accel.NewDriver(ocl.API)) }

// UseBinaries makes devices look in files, such as an embed.FS, for what "volley build" wrote,
// as they do in the directories of VOLLEY_BINARIES. Call it before any device is used.
func UseBinaries(files fs.FS) { devbinary.Add(files) }
