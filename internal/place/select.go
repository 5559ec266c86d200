package place

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/volley-hpc/volley/driver"
	"github.com/volley-hpc/volley/internal/cpu"
)

// Open returns the device that a selector names.
func Open(selector string) (driver.Device, error) {
	selector = strings.TrimSpace(selector)
	if strings.Contains(selector, "+") && !strings.HasPrefix(selector, "cluster:") { // which passes the rest to its ranks
		return openSeveral(selector)
	}
	switch selector {
	case "", "auto":
		return openAuto()
	case "gpu":
		return openClass(selector, driver.ClassGPU)
	case "accelerator":
		return openClass(selector, driver.ClassAccelerator)
	}
	name, which, _ := strings.Cut(selector, ":")
	for _, d := range driver.Drivers() {
		if d.Name() == name {
			return d.Open(which)
		}
	}
	return nil, missing(selector, name)
}

// missing lists what there is instead of a device, and says how to link a driver that might have it.
func missing(selector, name string) error {
	selectors := []string{"auto", "cpu"}
	for _, d := range Devices() {
		if _, unusable := d.(*driver.Unusable); !unusable {
			selectors = append(selectors, d.Name())
		}
	}
	err := fmt.Errorf("no device %q; this program has %s", selector, strings.Join(selectors, ", "))
	if name == "gpu" || name == "accelerator" {
		name = "opencl"
	}
	linked := slices.ContainsFunc(driver.Drivers(), func(d driver.Driver) bool { return d.Name() == name })
	if !linked && slices.Contains([]string{"opencl", "cuda", "cluster"}, name) {
		return fmt.Errorf("%w (it does not import github.com/volley-hpc/volley/%s)", err, name)
	}
	return err
}

// Devices lists those of every driver.
func Devices() []driver.Device {
	var devices []driver.Device
	for _, d := range driver.Drivers() {
		devices = append(devices, d.Devices()...)
	}
	return devices
}

// engines returns the device that each driver prefers, since drivers spread the
// processes of a host over equal devices.
func engines() (found []driver.Engine) {
	for _, d := range driver.Drivers() {
		if isOwn(d) {
			continue
		}
		if device, err := d.Open(""); err == nil {
			if e, ok := device.(driver.Engine); ok && !e.Profile().Distributed {
				found = append(found, e)
			}
		}
	}
	return found
}

// isOwn reports whether a driver has nothing that auto could choose besides the host.
func isOwn(d driver.Driver) bool { return slices.Contains([]string{"cpu", "go", "cluster"}, d.Name()) }

// openAuto returns the CPU itself in a program that links no other driver.
func openAuto() (driver.Device, error) {
	host, err := Open("cpu")
	if err != nil || !slices.ContainsFunc(driver.Drivers(), func(d driver.Driver) bool { return !isOwn(d) }) {
		return host, err
	}
	return NewAuto(host.(cpu.Device), engines), nil
}

// openClass lets the first driver with such a device choose among its own, if it does so by class.
func openClass(selector string, class driver.Class) (driver.Device, error) {
	is := func(d driver.Device) bool {
		e, ok := d.(driver.Engine)
		return ok && e.Profile().Class == class && !e.Profile().Distributed
	}
	for _, d := range driver.Drivers() {
		devices := d.Devices()
		if i := slices.IndexFunc(devices, is); i >= 0 {
			if chosen, err := d.Open(selector); err == nil && is(chosen) {
				return chosen, nil
			}
			return devices[i], nil
		}
	}
	return nil, missing(selector, selector)
}

func openSeveral(selector string) (driver.Device, error) {
	var members []driver.Device
	for part := range strings.SplitSeq(selector, "+") {
		if part = strings.TrimSpace(part); part == "" || part == "auto" {
			return nil, fmt.Errorf("no device %q: each side of a + must name one device", selector)
		}
		member, err := Open(part)
		if err != nil {
			return nil, fmt.Errorf("in %q: %w", selector, err)
		}
		members = append(members, member)
	}
	return Join(members...)
}

// Join returns a device that shares each launch among some others. One that is given twice counts once.
func Join(members ...driver.Device) (driver.Device, error) {
	d := new(Device)
	var names []string
	for i, member := range members {
		e, isEngine := member.(driver.Engine)
		if _, isCPU := member.(cpu.Device); !isCPU && (!isEngine || e.Profile().Distributed) {
			return nil, fmt.Errorf("device %s cannot share a launch with others", member.Name())
		}
		if !slices.Contains(members[:i], member) {
			d.workers, names = append(d.workers, Of(member).workers[0]), append(names, member.Name())
		}
	}
	if len(names) == 1 {
		return members[0], nil
	}
	d.name = strings.Join(names, "+")
	return d, nil
}

var (
	defaultDevice atomic.Pointer[driver.Device]
	defaultOnce   sync.Once
)

// Default returns the device of launches that name none. Unless one has been set, it
// is what the selector in VOLLEY_DEVICE opens, or else a [*driver.Unusable].
func Default() driver.Device {
	if d := defaultDevice.Load(); d != nil {
		return *d
	}
	defaultOnce.Do(func() {
		selector := os.Getenv("VOLLEY_DEVICE")
		d, err := Open(selector)
		if err != nil {
			if selector != "" {
				err = fmt.Errorf("VOLLEY_DEVICE=%s: %w", selector, err)
			}
			d = &driver.Unusable{Selector: cmp.Or(selector, "auto"), Reason: err}
		}
		defaultDevice.CompareAndSwap(nil, &d)
	})
	return *defaultDevice.Load()
}

// SetDefault changes the default device.
func SetDefault(d driver.Device) { defaultDevice.Store(&d) }

// distributedDefault returns the default device if it has been opened and is distributed.
func distributedDefault() *memory {
	if d := defaultDevice.Load(); d != nil {
		if e, ok := (*d).(driver.Engine); ok && e.Profile().Distributed {
			return memoryOf(e)
		}
	}
	return nil
}
