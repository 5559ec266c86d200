package volley

import (
	"fmt"

	"github.com/volley-hpc/volley/driver"
	"github.com/volley-hpc/volley/internal/place"
)

// A Device runs launches; give one to [Range.On] or [NewQueue]. Its Name is a selector that opens it.
type Device = driver.Device

// Open returns the device that a selector names:
//
//	auto         for each launch, where it will finish first; so does an empty selector
//	cpu          vector code, as wide as this CPU runs; go if it runs none
//	cpu:avx2     vector code for that instruction set
//	cpu:avx512
//	cpu:neon
//	go           the kernel's own function, for debuggers, coverage and the race detector
//	gpu          a GPU of any driver that the program imports
//	accelerator  likewise, an FPGA or the like
//	opencl       a device of that driver, if the program imports it; so are cuda and cluster
//	opencl:1     by its number, or by a part of its name
//	cpu+opencl   several devices, which share each launch
//
// A device that this machine lacks is an error. The device uses at most as many
// threads as GOMAXPROCS allows, and as VOLLEY_THREADS does when it is opened.
func Open(selector string) (Device, error) {
	d, err := place.Open(selector)
	if err != nil {
		return nil, fmt.Errorf("volley: %w", err)
	}
	return d, nil
}

// Devices lists the devices that this program can use on this machine.
func Devices() []Device { return place.Devices() }

// Default returns the device of launches that name none: the one that the
// selector in VOLLEY_DEVICE opens, at first use. If that fails, so does every
// launch on the device returned.
func Default() Device { return place.Default() }

// ErrOutOfMemory is wrapped by the error of a command for which a device or the host has no room.
var ErrOutOfMemory = driver.ErrOutOfMemory
