package files

import "github.com/volley-hpc/volley"

//volley:kernel
func fine(volley.Item) {}
