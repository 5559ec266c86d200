package volley

import (
	"cmp"
	"fmt"
	"os"
	"strings"
	"sync"

	"github.com/volley-hpc/volley/driver"
	_ "github.com/volley-hpc/volley/internal/cpu" // registers "cpu" and "go"
)

// A Device runs launches; give one to [Range.On]. Its Name is a selector that opens it.
type Device = driver.Device

// Open returns the device that a selector names:
//
//	auto        the fastest there is; so does an empty selector
//	cpu         vector code, as wide as this CPU runs; go if it runs none
//	cpu:avx2    vector code for that instruction set
//	cpu:avx512
//	cpu:neon
//	go          the kernel's own function, for debuggers, coverage and the race detector
//
// A device that this machine lacks is an error. The device uses at most as many
// threads as GOMAXPROCS allows, and as VOLLEY_THREADS does when it is opened.
func Open(selector string) (Device, error) {
	d, err := open(selector)
	if err != nil {
		return nil, fmt.Errorf("volley: %w", err)
	}
	return d, nil
}

func open(selector string) (Device, error) {
	if selector == "" || selector == "auto" {
		selector = "cpu"
	}
	name, which, _ := strings.Cut(selector, ":")
	for _, d := range driver.Drivers() {
		if d.Name() == name {
			return d.Open(which)
		}
	}
	selectors := []string{"auto", "cpu"}
	for _, d := range Devices() {
		selectors = append(selectors, d.Name())
	}
	return nil, fmt.Errorf("no device %q; this program has %s", selector, strings.Join(selectors, ", "))
}

// Devices lists the devices that this program can use on this machine.
func Devices() []Device {
	var devices []Device
	for _, d := range driver.Drivers() {
		devices = append(devices, d.Devices()...)
	}
	return devices
}

// Default returns the device of launches that name none: the one that the
// selector in VOLLEY_DEVICE opens, at first use. If that fails, so does every
// launch on the device returned.
func Default() Device { return defaultDevice() }

var defaultDevice = sync.OnceValue(func() Device {
	selector := os.Getenv("VOLLEY_DEVICE")
	d, err := open(selector)
	if err == nil {
		return d
	}
	if selector != "" {
		err = fmt.Errorf("VOLLEY_DEVICE=%s: %w", selector, err)
	}
	return &driver.Unusable{Selector: cmp.Or(selector, "auto"), Reason: err}
})
