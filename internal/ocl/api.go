package ocl

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/volley-hpc/volley/driver"
	"github.com/volley-hpc/volley/internal/devapi"
	"github.com/volley-hpc/volley/internal/dynlib"
)

// API is OpenCL on this machine. It loads nothing until it is asked for a device.
var API driver.AcceleratorAPI = api{}

type api struct{}

func (api) Name() string { return "opencl" }

func (api) Accelerators() ([]driver.Accelerator, error) {
	devices, err := present()
	return devapi.Accelerators(devices), err
}

// Find also takes a suffix such as "@1/4", for the second of four equal parts of the device.
func (api) Find(which string) (driver.Accelerator, error) {
	devices, err := present()
	if err != nil {
		return nil, err
	}
	whole, part, divided := cutPart(which)
	d, err := devapi.Select("opencl", devices, whole)
	if err == nil && divided {
		d, err = d.part(part)
	}
	if err != nil {
		return nil, err
	}
	return d, nil
}

// cutPart leaves alone the @ of a name such as "Xeon CPU @ 2.10GHz".
func cutPart(which string) (whole, part string, divided bool) {
	if at := strings.LastIndexByte(which, '@'); at >= 0 && strings.Contains(which[at:], "/") {
		return which[:at], which[at+1:], true
	}
	return which, "", false
}

// Problems lists the drivers that are installed and give no device.
func Problems() []error {
	_, problems := survey()
	return problems
}

func present() ([]*device, error) {
	devices, problems := survey()
	if len(devices) > 0 {
		return devices, nil
	}
	if len(problems) == 0 {
		return nil, errors.New("no OpenCL device: no driver is installed; install your GPU's, or PoCL for the CPU")
	}
	return nil, fmt.Errorf("no OpenCL device: %w", errors.Join(problems...))
}

var survey = sync.OnceValues(func() (devices []*device, problems []error) {
	dynlib.KeepSignals(func() {
		var platforms []*platform
		platforms, problems = findPlatforms()
		for _, p := range platforms {
			found, err := p.devices()
			if err != nil {
				problems = append(problems, fmt.Errorf("the platform %s has no device: %w", p.name, err))
			}
			devices = append(devices, found...)
		}
	})
	// Loaders list platforms in the order of a directory, which differs between nodes.
	slices.SortStableFunc(devices, func(a, b *device) int {
		return cmp.Or(cmp.Compare(a.rank(), b.rank()), cmp.Compare(a.info.Platform, b.info.Platform))
	})
	twins := map[string]int{}
	for i, d := range devices {
		d.info.Selector = "opencl:" + strconv.Itoa(i)
		if twins[d.identity]++; twins[d.identity] > 1 {
			d.identity += "#" + strconv.Itoa(twins[d.identity])
		}
	}
	return devices, problems
})

// rank is lower for the device that a user more likely wants.
func (d *device) rank() int {
	switch info := &d.info; {
	case info.Unusable != "":
		return 6
	case d.platform.simulated():
		return 5
	case strings.Contains(info.Name, "Emulation"):
		return 4
	case info.Kind == driver.KindCPU:
		return 3
	case info.Kind == driver.KindAccelerator:
		return 2
	case info.SharesHostMemory:
		return 1
	}
	return 0
}
