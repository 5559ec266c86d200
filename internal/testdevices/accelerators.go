//go:build accelerators

package testdevices

import _ "github.com/volley-hpc/volley/opencl" // registers the driver
