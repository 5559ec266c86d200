//go:build accelerators

package testdevices

import (
	_ "github.com/volley-hpc/volley/cuda"   // registers its driver
	_ "github.com/volley-hpc/volley/opencl" // likewise
)
