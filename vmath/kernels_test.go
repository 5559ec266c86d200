package vmath_test

import (
	"flag"
	"testing"

	"github.com/volley-hpc/volley/internal/kerneltest"
)

var sweep = flag.String("sweep", "", "measure the functions that match this pattern on every float32, which takes minutes")

func TestInKernels(t *testing.T) { kerneltest.Run(t, "testdata/kernels") }

func TestEveryFloat32(t *testing.T) {
	if *sweep == "" {
		t.Skip("run with -sweep=.")
	}
	kerneltest.Run(t, "testdata/sweep", "-v", "-timeout=0", "-run=/"+*sweep)
}
