// Package compile runs the passes that take a kernel from the front end's IR to assembly.
package compile

import (
	"fmt"

	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/opt"
	"github.com/volley-hpc/volley/internal/compile/race"
)

// Optimize returns a simplified copy of k, with its accumulations marked, for
// any back end. The tables keep their numbering. A provable race is an *ir.Error.
func Optimize(k *ir.Kernel) (*ir.Kernel, error) {
	out := *k
	out.Func = opt.Simplify(opt.Accumulations(k))
	if k.Reduction != nil {
		reduction := *k.Reduction
		reduction.Combine = opt.Simplify(reduction.Combine)
		out.Reduction = &reduction
	}
	if err := out.Verify(); err != nil {
		return nil, internalError(k, "optimising", err)
	}
	if err := race.Find(&out); err != nil {
		return nil, err
	}
	return &out, nil
}

func internalError(k *ir.Kernel, stage string, err error) error {
	return fmt.Errorf("internal error after %s %s: %w", stage, k.Name, err)
}
