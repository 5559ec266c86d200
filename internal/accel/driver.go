// Package accel runs kernels on accelerators, in the same way for OpenCL and CUDA.
//
// It joins a kernel's generated C to the macros and entries in the folder c, builds
// that once for each device, and launches it. A job is cut into chunks that each end
// soon, so that it can be cancelled. The host finds the interior, where the compiler's
// guesses hold and checks are not needed; the device finds faults, and records the first.
package accel

import (
	"sync"

	"github.com/volley-hpc/volley/driver"
)

// NewDriver returns the driver of an API's accelerators. Each usable one is a [*Device].
func NewDriver(api driver.AcceleratorAPI) driver.Driver { return &apiDriver{api: api} }

type apiDriver struct {
	api     driver.AcceleratorAPI
	devices sync.Map // from driver.Accelerator to *Device
}

func (d *apiDriver) Name() string { return d.api.Name() }

func (d *apiDriver) Devices() (devices []driver.Device) {
	accelerators, _ := d.api.Accelerators() // Open says why there are none
	for _, a := range accelerators {
		if info := a.Info(); info.Unusable != "" {
			devices = append(devices, &driver.Unusable{Selector: info.Selector, Reason: unusable(info)})
		} else {
			devices = append(devices, d.device(a))
		}
	}
	return devices
}

func (d *apiDriver) Open(which string) (driver.Device, error) {
	a, err := d.api.Find(which)
	if err != nil {
		return nil, err
	}
	return d.device(a), nil
}

func (d *apiDriver) device(a driver.Accelerator) *Device {
	device, _ := d.devices.LoadOrStore(a, newDevice(a))
	return device.(*Device)
}
