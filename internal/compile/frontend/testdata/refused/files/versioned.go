//go:build go1.24

package files

import "github.com/volley-hpc/volley"

//volley:kernel
func versioned(volley.Item) {}
