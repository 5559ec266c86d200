package cgo

import "github.com/volley-hpc/volley"

//volley:kernel
func kernel(volley.Item) {}
