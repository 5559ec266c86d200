// Package driver is the contract between Volley and the devices that run its
// launches. Programs that only launch kernels do not need it.
package driver

import (
	"context"
	"slices"
	"sync"
)

// A Device runs launches. It is safe for use by many goroutines at once.
type Device interface {
	// Name is a selector that opens this device.
	Name() string
	// Run blocks until the launch is over and nothing touches its memory. If an
	// item faults the error is a *Fault, and if ctx ends first it is ctx.Err().
	Run(ctx context.Context, l *Launch) error
}

// Unusable stands for a device that could not be opened.
type Unusable struct {
	Selector string
	Reason   error
}

// Name returns the selector.
func (u *Unusable) Name() string { return u.Selector }

func (u *Unusable) String() string { return u.Selector }

// Run fails with the reason.
func (u *Unusable) Run(context.Context, *Launch) error { return u.Reason }

// A Driver finds the devices of one kind.
type Driver interface {
	// Name is the part of a selector before its colon.
	Name() string
	// Devices lists the driver's devices on this machine, best first.
	Devices() []Device
	// Open returns the device for the part of a selector after its colon, which
	// may be empty.
	Open(which string) (Device, error)
}

var registry struct {
	sync.Mutex
	drivers []Driver
}

// Register makes a driver's devices available. A driver's package calls it from init.
func Register(d Driver) {
	registry.Lock()
	defer registry.Unlock()
	registry.drivers = append(registry.drivers, d)
}

// Drivers returns the registered drivers, in order of registration.
func Drivers() []Driver {
	registry.Lock()
	defer registry.Unlock()
	return slices.Clone(registry.drivers)
}
