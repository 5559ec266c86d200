package kernels

import "github.com/volley-hpc/volley"

// Empty does nothing, so that only the launch is timed.
//
//volley:kernel
func Empty(volley.Item) {}
