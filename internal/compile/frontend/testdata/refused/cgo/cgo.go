package cgo

import "C" // want `uses cgo cannot hold Go assembly; move the kernels`
