package devapi_test

import (
	"fmt"
	"testing"

	"github.com/volley-hpc/volley/driver"
	"github.com/volley-hpc/volley/internal/devapi"
	"github.com/volley-hpc/volley/internal/devtest"
)

type described struct {
	driver.Accelerator
	info driver.AcceleratorInfo
}

func (d *described) Info() *driver.AcceleratorInfo { return &d.info }
func (d *described) Identity() string              { return d.info.Selector }

func TestSelectors(t *testing.T) {
	var devices []*described
	for i, info := range []driver.AcceleratorInfo{
		{Kind: driver.KindGPU, Name: "Old GPU", Platform: "Clover", Unusable: "it has OpenCL 1.1"},
		{Kind: driver.KindGPU, Name: "gfx90a", Vendor: "Advanced Micro Devices", Platform: "AMD Accelerated Parallel Processing"},
		{Kind: driver.KindCPU, Name: "pthread-Intel(R) Xeon(R)", Vendor: "GenuineIntel", Platform: "Portable Computing Language", Version: "3.1, OpenCL 3.0 PoCL"},
		{Kind: driver.KindCPU, Name: "Intel(R) Xeon(R)", Platform: "Intel(R) OpenCL"},
	} {
		info.Selector = fmt.Sprint("opencl:", i)
		devices = append(devices, &described{info: info})
	}
	for which, want := range map[string]int{"": 1, "2": 2, "gpu": 1, "CPU": 2, "amd": 1, "gfx90": 1, "intel": 3, "pocl": 2, "xeon": 2} {
		if got, err := devapi.Select("opencl", devices, which); got != devices[want] {
			t.Errorf("%q gave %v, %v; want device %d", which, got, err, want)
		}
	}
	for which, want := range map[string]string{
		"0":           "opencl:0 (Old GPU) is unusable: it has OpenCL 1.1",
		"clover":      "is unusable",
		"4":           `no device "opencl:4"; the machine has opencl:0 (Old GPU), opencl:1 (gfx90a)`,
		"-1":          "no device",
		"accelerator": "no device",
		"nvidia":      "no device",
	} {
		_, err := devapi.Select("opencl", devices, which)
		devtest.WantError(t, err, want)
	}
}
