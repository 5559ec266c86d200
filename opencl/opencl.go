// Package opencl makes OpenCL devices available to Volley.
package opencl

import (
	"github.com/volley-hpc/volley/driver"
	"github.com/volley-hpc/volley/internal/accel"
	"github.com/volley-hpc/volley/internal/ocl"
)

func init() { driver.Register(accel.NewDriver(ocl.API)) }
