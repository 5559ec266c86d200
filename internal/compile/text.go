package compile

import (
	"github.com/volley-hpc/volley/driver"
	"github.com/volley-hpc/volley/internal/compile/cgen"
	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/vectorize"
)

// Text returns an optimised kernel as C, for OpenCL and CUDA.
func Text(k *ir.Kernel) (*driver.Text, error) {
	return cgen.Generate(k, vectorize.TreeLanes(k.Reduction))
}
