package devtest_test

import (
	"flag"
	"testing"

	"github.com/volley-hpc/volley/driver"
	"github.com/volley-hpc/volley/internal/cu"
	"github.com/volley-hpc/volley/internal/devtest"
	"github.com/volley-hpc/volley/internal/ocl"
)

var gpus = flag.Bool("gpus", false, "run the suite on this machine's GPUs, and fail if there is none")

func TestThisMachinesGPUs(t *testing.T) {
	if !*gpus {
		t.Skip("give -gpus on a machine that has some")
	}
	ran := false
	for _, api := range []driver.AcceleratorAPI{cu.API, ocl.API} {
		accelerators, err := api.Accelerators()
		if err != nil {
			t.Log(err)
		}
		for _, a := range accelerators {
			if info := a.Info(); info.Kind == driver.KindGPU && info.Unusable == "" {
				ran = true
				t.Run(info.Selector, func(t *testing.T) { devtest.Suite(t, a) })
			}
		}
	}
	if !ran {
		t.Error("there is no usable GPU")
	}
}
