// Package testdevices says which devices the tests of kernels run on.
//
// They are the built-in ones, unless VOLLEY_TEST_DEVICES lists selectors between commas.
// The build tag "accelerators" links the OpenCL and CUDA drivers:
//
//	VOLLEY_TEST_DEVICES=cpu,opencl,cpu+opencl go test -tags accelerators ./internal/conformance
package testdevices

import (
	"os"
	"slices"
	"strings"

	"github.com/volley-hpc/volley"
)

// Variable is the name of the environment variable.
const Variable = "VOLLEY_TEST_DEVICES"

// Selectors returns those of the devices to test.
func Selectors() (selectors []string) {
	if list := os.Getenv(Variable); list != "" {
		return strings.Split(list, ",")
	}
	for _, device := range volley.Devices() {
		if IsBuiltIn(device) {
			selectors = append(selectors, device.Name())
		}
	}
	return selectors
}

// All returns the devices to test. It panics if one is missing.
func All() (devices []volley.Device) {
	for _, selector := range Selectors() {
		device, err := volley.Open(selector)
		if err != nil {
			panic(err)
		}
		devices = append(devices, device)
	}
	return devices
}

// Compiled returns those of All that run compiled code, and so all give the same bits.
func Compiled() []volley.Device {
	return slices.DeleteFunc(All(), func(d volley.Device) bool { return d.Name() == "go" })
}

// IsBuiltIn reports whether a device is the host's CPU alone, without a driver.
func IsBuiltIn(d volley.Device) bool {
	name := d.Name()
	return name == "go" || strings.HasPrefix(name, "cpu") && !strings.Contains(name, "+")
}
